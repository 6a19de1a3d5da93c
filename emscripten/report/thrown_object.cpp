#include "emscripten/report/thrown_object.h"

#include "api/access.h"
#include "api/threads.h"
#include "emscripten/program/guest.h"

namespace backstop {
namespace emscripten {
namespace {

// With Wasm exceptions the payload points to libc++abi's _Unwind_Exception, which ends the header
// of a thrown object. std::rethrow_exception makes a dependent header, which has no object behind
// it but points to the primary one's.
namespace unwind_header {
constexpr uint64_t primary_class = 0x434C4E47432B2B00;  // "CLNGC++\0"
constexpr uint64_t dependent_class = primary_class + 1;
constexpr uint64_t size = 32;

// How far before it the other fields of the header lie.
struct Distances {
  uint64_t type_info;
  // A primary header has its reference count here, and a dependent one the object.
  uint64_t count_or_object;
};
constexpr Distances in_wasm32{48, 4};
constexpr Distances in_wasm64{80, 88};
}  // namespace unwind_header

// In the vtable of std::exception, after the two destructors.
constexpr uint64_t what_slot = 2;

// The result of `read`, or nothing if it strays out of bounds or the guest fails in it.
template <typename Read>
auto guarded(const Read& read) -> decltype(read()) {
  const Result<decltype(read())> result = attempt(read);
  return result ? result.value() : std::nullopt;
}

bool owns(const Instance& instance, const rt::TagInstance& tag) {
  const rt::Instance& owner = internal::runtime_of(instance);
  for (const rt::TagIndex index : owner.module->tags.indices()) {
    if (&owner.tag(index) == &tag) {
      return true;
    }
  }
  return false;
}

bool is_called(const Instance& instance, const rt::TagInstance& tag, std::string_view name) {
  const rt::Instance& owner = internal::runtime_of(instance);
  const std::optional<rt::TagIndex> index = find_tag(*owner.module, name);
  return index && &owner.tag(*index) == &tag;
}

// Whether an exception with this tag carries one pointer into the instance's memory.
bool carries_pointer(const Instance& instance, const rt::TagInstance& tag) {
  const rt::Module& module = module_of(instance);
  return !module.memories.empty() && signature_of(*tag.type) == with_pointers(module, "vp") &&
         owns(instance, tag);
}

std::optional<uint64_t> pointer_in(const Instance& instance, const Exception& exception) {
  if (!carries_pointer(instance, internal::runtime_of(exception.tag()))) {
    return std::nullopt;
  }
  const uint64_t pointer = memory_of(instance).from_value(exception.payload().front());
  return pointer == 0 ? std::nullopt : std::optional{pointer};
}

bool is_javascript_style(const Instance& instance, const Exception& exception) {
  return is_called(instance, internal::runtime_of(exception.tag()), private_export::cpp_tag);
}

bool has_javascript_style(const Instance& instance) {
  return find_tag(module_of(instance), private_export::cpp_tag).has_value();
}

std::optional<TypedObject> from_object(const GuestMemory& memory, uint64_t object) {
  return TypedObject{
      object, memory.word(object - memory.words(thrown_header::size - thrown_header::type_info))};
}

std::optional<TypedObject> from_unwind_header(const GuestMemory& memory, uint64_t header) {
  using namespace unwind_header;
  const Distances distances = memory.is_64_bit() ? in_wasm64 : in_wasm32;
  const auto exception_class = memory.read<uint64_t>(header);
  if (exception_class != primary_class && exception_class != dependent_class) {
    return std::nullopt;
  }
  const uint64_t object = exception_class == primary_class
                              ? header + size
                              : memory.word(header - distances.count_or_object);
  if (memory.word(object - size - distances.count_or_object) == 0) {
    return std::nullopt;  // The last reference is gone.
  }
  return TypedObject{object, memory.word(header - distances.type_info)};
}

std::optional<std::string> call_what(const Instance& instance, const TypedObject& object) {
  const GuestMemory memory = memory_of(instance);
  const std::optional<uint64_t> base = find_base(memory, object, "St9exception");
  if (!base || module_of(instance).tables.empty()) {
    return std::nullopt;
  }
  const Table table = table_of(instance);
  const Func what = table.get(memory.word(memory.word(*base) + memory.words(what_slot))).as_func();
  const Value text = what.call({memory.to_value(*base)}).at(0);
  return std::string{memory.c_string(memory.from_value(text))};
}

// Copies of an Exception share its box, so none of them can reach the object after this.
void forget_object(const Exception& exception) {
  using detail::Access;
  const rt::Reference box{Access::word(Access::box(exception))};
  if (rt::Exception* record = rt::pointer_from<rt::Exception>(box)) {
    *record->payload() = 0;
  }
}

// Whether the module exports the function, which takes `pointer`.
bool call_if_exported(const Instance& instance, std::string_view name, std::string_view signature,
                      uint64_t pointer) {
  const auto function = find_function(instance, {name}, signature);
  if (function) {
    function->call({memory_of(instance).to_value(pointer)});
  }
  return function.has_value();
}

bool release_wasm_style(const Instance& instance, uint64_t header, const TypedObject& object) {
  const auto end_catch = find_function(instance, {"__cxa_end_catch"}, "v");
  if (end_catch && call_if_exported(instance, "__cxa_begin_catch", "pp", header)) {
    end_catch->call();
    return true;
  }
  // This frees the object, but leaves it counted in std::uncaught_exceptions().
  return call_if_exported(instance, "__cxa_decrement_exception_refcount", "vp", object.address);
}

}  // namespace

std::optional<TypedObject> find_thrown_object(const Instance& instance,
                                              const Exception& exception) {
  return find_thrown_object(instance, internal::runtime_of(exception.tag()),
                            pointer_in(instance, exception).value_or(0));
}

std::optional<TypedObject> find_thrown_object(const Instance& instance, const rt::TagInstance& tag,
                                              uint64_t payload) {
  if (payload == 0 || !carries_pointer(instance, tag)) {
    return std::nullopt;
  }
  const auto find =
      is_called(instance, tag, private_export::cpp_tag) ? from_object : from_unwind_header;
  return guarded([&] { return find(memory_of(instance), payload); });
}

bool is_payload_of(const Instance& instance, uint64_t payload, const TypedObject& object) {
  if (has_javascript_style(instance)) {
    return payload == object.address;
  }
  const auto found = guarded([&] { return from_unwind_header(memory_of(instance), payload); });
  return found && found->address == object.address;
}

bool is_dependent_payload(const Instance& instance, uint64_t payload) {
  const auto read_class = [&] {
    return std::optional{memory_of(instance).read<uint64_t>(payload)};
  };
  return guarded(read_class) == unwind_header::dependent_class;
}

std::optional<uint64_t> count_rethrows(const Instance& instance, const TypedObject& object) {
  if (!has_javascript_style(instance)) {
    return std::nullopt;
  }
  const GuestMemory memory = memory_of(instance);
  const uint64_t field =
      object.address - memory.words(thrown_header::size - thrown_header::rethrows);
  return guarded([&] { return std::optional{memory.word(field) / thrown_header::one_rethrow}; });
}

// A std::nested_exception is a vtable pointer and a std::exception_ptr, which is the object's
// address.
std::optional<TypedObject> find_nested_object(const Instance& instance, const TypedObject& object) {
  return guarded([&]() -> std::optional<TypedObject> {
    const GuestMemory memory = memory_of(instance);
    const std::optional<uint64_t> base = find_base(memory, object, "St16nested_exception");
    const uint64_t nested = base ? memory.word(*base + memory.words(1)) : 0;
    if (nested == 0) {
      return std::nullopt;
    }
    return has_javascript_style(instance)
               ? from_object(memory, nested)
               : from_unwind_header(memory, nested - unwind_header::size);
  });
}

std::optional<TypedObject> find_live_object(const Instance& instance) {
  return guarded([&]() -> std::optional<TypedObject> {
    if (instance.find(private_export::caught) && !module_of(instance).memories.empty()) {
      const uint64_t object =
          memory_of(instance).from_value(instance.global(private_export::caught).get());
      return object == 0 ? std::nullopt : from_object(memory_of(instance), object);
    }
    const rt::Exception* last = internal::runtime_of(instance).context->pending;
    if (last == nullptr || !carries_pointer(instance, *last->tag)) {
      return std::nullopt;
    }
    const GuestMemory memory = memory_of(instance);
    return from_unwind_header(memory, memory.from_value(memory.to_value(*last->payload())));
  });
}

std::optional<CppException> inspect(const Instance& instance, const TypedObject& object) {
  return guarded([&]() -> std::optional<CppException> {
    return CppException{type_name(memory_of(instance), object.type_info),
                        guarded([&] { return call_what(instance, object); })};
  });
}

bool is_longjmp(const Instance& instance, const Exception& exception) {
  return is_longjmp(instance, internal::runtime_of(exception.tag()),
                    pointer_in(instance, exception).value_or(0));
}

bool is_longjmp(const Instance& instance, const rt::TagInstance& tag, uint64_t payload) {
  if (is_called(instance, tag, private_export::longjmp_tag) ||
      is_called(instance, tag, longjmp_tag_name)) {
    return true;
  }
  if (!carries_pointer(instance, tag)) {
    return false;
  }
  // The payload lies two words into the jmp_buf, and begins with the address of that.
  const GuestMemory memory = memory_of(instance);
  const auto read_first = [&] { return std::optional{memory.word(payload)}; };
  return payload > memory.words(2) && guarded(read_first) == payload - memory.words(2);
}

}  // namespace emscripten

std::optional<CppException> cpp_exception(const Instance& instance, const Exception& exception) {
  const Instance thrower = internal::twin_that_failed(instance, exception);
  const auto object = emscripten::find_thrown_object(thrower, exception);
  return object ? emscripten::inspect(thrower, *object) : std::nullopt;
}

bool release_cpp_exception(const Instance& instance, const Exception& exception) {
  using namespace emscripten;
  const std::optional<TypedObject> object = find_thrown_object(instance, exception);
  if (!object) {
    return false;
  }
  const bool released =
      is_javascript_style(instance, exception)
          ? call_if_exported(instance, private_export::release, "vp", object->address)
          : release_wasm_style(instance, *pointer_in(instance, exception), *object);
  if (released) {
    forget_object(exception);
  }
  return released;
}

}  // namespace backstop
