#include "emscripten/thrown_object.h"

#include <algorithm>

#include "api/access.h"
#include "emscripten/guest.h"
#include "emscripten/type_info.h"

namespace backstop {
namespace emscripten {
namespace {

// With Wasm exceptions the payload points to libc++abi's _Unwind_Exception, which ends the header
// of a thrown object. std::rethrow_exception makes a dependent header, which has no object behind
// it but points to the primary one's.
namespace unwind_header {
constexpr uint64_t primary_class = 0x434C4E47432B2B00;  // "CLNGC++\0"
constexpr uint64_t dependent_class = primary_class + 1;
constexpr Address size = 32;
constexpr Address type_info_distance = 48;
// A primary header has its reference count here, and a dependent one the object.
constexpr Address last_field_distance = 4;
}  // namespace unwind_header

// In the vtable of std::exception, after the two destructors.
constexpr Address what_slot = 8;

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
  return is_wasm32(module_of(instance)) && signature_of(*tag.type) == "vi" && owns(instance, tag);
}

std::optional<Address> pointer_in(const Instance& instance, const Exception& exception) {
  if (!carries_pointer(instance, internal::runtime_of(exception.tag()))) {
    return std::nullopt;
  }
  const Address pointer = exception.payload().front().i32();
  return pointer == 0 ? std::nullopt : std::optional{pointer};
}

bool is_javascript_style(const Instance& instance, const Exception& exception) {
  return is_called(instance, internal::runtime_of(exception.tag()), private_export::cpp_tag);
}

std::optional<ThrownObject> from_object(const Memory& memory, Address object) {
  return ThrownObject{
      object, memory.read<Address>(object - thrown_header::size + thrown_header::type_info)};
}

std::optional<ThrownObject> from_unwind_header(const Memory& memory, Address header) {
  using namespace unwind_header;
  const auto exception_class = memory.read<uint64_t>(header);
  if (exception_class != primary_class && exception_class != dependent_class) {
    return std::nullopt;
  }
  const Address object = exception_class == primary_class
                             ? header + size
                             : memory.read<Address>(header - last_field_distance);
  if (memory.read<uint32_t>(object - size - last_field_distance) == 0) {
    return std::nullopt;  // The last reference is gone.
  }
  return ThrownObject{object, memory.read<Address>(header - type_info_distance)};
}

std::optional<std::string> call_what(const Instance& instance, const ThrownObject& object) {
  const Memory memory = memory_of(instance);
  const auto base = find_base(memory, object.address, object.type_info, "St9exception");
  if (!base || module_of(instance).tables.empty()) {
    return std::nullopt;
  }
  const auto table =
      handle_of<Table>(instance, &internal::runtime_of(instance).table(rt::TableIndex{0}));
  const Func what =
      table.get(memory.read<Address>(memory.read<Address>(*base) + what_slot)).as_func();
  return std::string{memory.c_string(what.typed<Address(Address)>()(*base))};
}

// Copies of an Exception share its box, so none of them can reach the object after this.
void forget_object(const Exception& exception) {
  using detail::Access;
  const rt::Reference box{Access::word(Access::box(exception))};
  if (rt::Exception* record = rt::pointer_from<rt::Exception>(box)) {
    *record->payload() = 0;
  }
}

bool release_wasm_style(const Instance& instance, Address header, const ThrownObject& object) {
  const auto begin_catch = find_function(instance, {"__cxa_begin_catch"}, "ii");
  const auto end_catch = find_function(instance, {"__cxa_end_catch"}, "v");
  if (begin_catch && end_catch) {
    begin_catch->call({Value{header}});
    end_catch->call();
    return true;
  }
  // This frees the object, but leaves it counted in std::uncaught_exceptions().
  const auto drop = find_function(instance, {"__cxa_decrement_exception_refcount"}, "vi");
  if (drop) {
    drop->call({Value{object.address}});
  }
  return drop.has_value();
}

bool release_javascript_style(const Instance& instance, const ThrownObject& object) {
  const auto release = find_function(instance, {private_export::release}, "vi");
  if (release) {
    release->call({Value{object.address}});
  }
  return release.has_value();
}

}  // namespace

std::optional<ThrownObject> find_thrown_object(const Instance& instance,
                                               const Exception& exception) {
  const std::optional<Address> pointer = pointer_in(instance, exception);
  if (!pointer) {
    return std::nullopt;
  }
  const auto find = is_javascript_style(instance, exception) ? from_object : from_unwind_header;
  return guarded([&] { return find(memory_of(instance), *pointer); });
}

std::optional<ThrownObject> find_live_object(const Instance& instance) {
  return guarded([&]() -> std::optional<ThrownObject> {
    if (instance.find(private_export::caught) && is_wasm32(module_of(instance))) {
      const Address object = instance.global(private_export::caught).get().i32();
      return object == 0 ? std::nullopt : from_object(memory_of(instance), object);
    }
    const rt::Exception* last = internal::runtime_of(instance).context->pending;
    if (last == nullptr || !carries_pointer(instance, *last->tag)) {
      return std::nullopt;
    }
    return from_unwind_header(memory_of(instance), static_cast<Address>(*last->payload()));
  });
}

std::optional<CppException> inspect(const Instance& instance, const ThrownObject& object) {
  return guarded([&]() -> std::optional<CppException> {
    return CppException{type_name(memory_of(instance), object.type_info),
                        guarded([&] { return call_what(instance, object); })};
  });
}

bool is_longjmp(const Instance& instance, const Exception& exception) {
  const rt::TagInstance& tag = internal::runtime_of(exception.tag());
  if (is_called(instance, tag, private_export::longjmp_tag) ||
      is_called(instance, tag, longjmp_tag_name)) {
    return true;
  }
  // The payload lies within the jmp_buf, and begins with the address of that.
  const std::optional<Address> payload = pointer_in(instance, exception);
  return payload && *payload > jump_buffer::target &&
         guarded([&] { return std::optional{memory_of(instance).read<Address>(*payload)}; }) ==
             *payload - jump_buffer::target;
}

}  // namespace emscripten

std::optional<CppException> cpp_exception(const Instance& instance, const Exception& exception) {
  const auto object = emscripten::find_thrown_object(instance, exception);
  return object ? emscripten::inspect(instance, *object) : std::nullopt;
}

bool release_cpp_exception(const Instance& instance, const Exception& exception) {
  using namespace emscripten;
  const std::optional<ThrownObject> object = find_thrown_object(instance, exception);
  if (!object) {
    return false;
  }
  const bool released =
      is_javascript_style(instance, exception)
          ? release_javascript_style(instance, *object)
          : release_wasm_style(instance, *pointer_in(instance, exception), *object);
  if (released) {
    forget_object(exception);
  }
  return released;
}

}  // namespace backstop
