#include <backstop/library.h>

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "emscripten/library/files.h"
#include "emscripten/library/state.h"
#include "emscripten/program/c_stack.h"
#include "emscripten/program/guest.h"
#include "emscripten/program/stack_pointer.h"

namespace backstop {
namespace {

using detail::Argument;
using detail::LibraryState;

// The copies of one call's strings and spans.
class Copies {
 public:
  explicit Copies(LibraryState& library) : library_(library) {}
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies() {
    while (!on_stack_.empty()) {
      on_stack_.pop_back();
    }
  }

  Value value_of(const Argument& argument, const ValueType& type) {
    return std::visit([&](const auto& value) { return convert(value, type); }, argument.value);
  }

  void copy_back() const {
    for (const auto& [address, target] : outputs_) {
      std::ranges::copy(std::as_bytes(library_.memory().bytes(address, target.size())),
                        target.begin());
    }
  }

 private:
  static Value convert(int64_t number, const ValueType& type) {
    return detail::integer_as(number, type);
  }

  static Value convert(double number, const ValueType& type) {
    return type == ValueType::f32 ? Value{static_cast<float>(number)} : Value{number};
  }

  Value convert(std::string_view text, const ValueType& /*type*/) {
    return library_.memory().to_value(copy_in(std::as_bytes(std::span{text})));
  }

  Value convert(std::span<const std::byte> data, const ValueType& /*type*/) {
    return library_.memory().to_value(copy_in(data));
  }

  Value convert(std::span<std::byte> data, const ValueType& /*type*/) {
    return library_.memory().to_value(outputs_.emplace_back(copy_in(data), data).first);
  }

  // With a zero after it.
  uint64_t copy_in(std::span<const std::byte> data) {
    const uint64_t address = make_room(data.size() + 1);
    const auto target = std::as_writable_bytes(library_.memory().bytes(address, data.size() + 1));
    *std::ranges::copy(data, target.begin()).out = std::byte{0};
    return address;
  }

  // A library that does not export malloc can still take a few short strings.
  uint64_t make_room(uint64_t size) {
    constexpr uint64_t most_on_stack = 4096;
    std::optional<GuestBuffer> buffer = library_.try_allocate(size);
    if (!buffer && size <= most_on_stack && emscripten::stack_pointer_of(library_.instance())) {
      return on_stack_.emplace_back(library_.instance(), size).address();
    }
    on_heap_.push_back(buffer ? std::move(*buffer) : library_.allocate(size));
    return rt::raw(on_heap_.back().address());
  }

  LibraryState& library_;
  std::vector<GuestBuffer> on_heap_;
  std::list<emscripten::StackSpace> on_stack_;
  std::vector<std::pair<uint64_t, std::span<std::byte>>> outputs_;
};

uint64_t require_pointer(Address address) {
  if (address == Address::null) {
    throw UsageError{"the string is a null pointer; take it as a std::optional<std::string>"};
  }
  return rt::raw(address);
}

}  // namespace

Library::Library(Store& store, const Module& module, const LibraryImports& imports,
                 WasiOptions options)
    : state_(std::make_shared<LibraryState>(store, module, imports)) {
  state_->link(std::move(options), nullptr);
}

Library::Library(Store& store, const LibrarySnapshot& snapshot, WasiOptions options)
    : state_(std::make_shared<LibraryState>(store, snapshot.image_->module,
                                            snapshot.image_->imports)) {
  state_->link(std::move(options), snapshot.image_.get());
}

void Library::call_with(const Func& callee, std::span<const Argument> arguments,
                        const std::function<void(const Value&)>& take_result) const {
  const FuncType type = callee.type();
  if (type.params.size() != arguments.size() || (take_result && type.results.empty())) {
    throw UsageError{fmt::format("a function of type {} was called with {} arguments{}",
                                 to_string(type), arguments.size(),
                                 take_result ? ", for a result" : "")};
  }
  Copies copies{*state_};
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    values.push_back(copies.value_of(argument, type.params[values.size()]));
  }
  const std::vector<Value> results = callee.call(values);
  copies.copy_back();
  if (take_result) {
    take_result(results.front());
  }
}

Address Library::add_callback(detail::CFunction function) const {
  return state_->add_callback(std::move(function));
}

GuestBuffer Library::allocate(uint64_t size) const {
  GuestBuffer buffer = state_->allocate(size);
  std::ranges::fill(buffer.bytes(), 0);
  return buffer;
}

GuestBuffer Library::copy(std::string_view text) const {
  GuestBuffer buffer = state_->allocate(text.size() + 1);
  *std::ranges::copy(text, buffer.bytes().begin()).out = 0;
  return buffer;
}

std::string Library::string(Address address) const {
  return std::string{memory().c_string(require_pointer(address))};
}

std::string Library::string(Address address, uint64_t size) const {
  return std::string{memory().string(rt::raw(address), size)};
}

std::string Library::take_string(Address address) const {
  std::string text = string(address);
  state_->free(address);
  return text;
}

Address Library::pointer_at(Address address) const {
  return Address{state_->memory().word(rt::raw(address))};
}

void Library::write_file(std::string_view path, std::string_view contents) const {
  emscripten::write_guest_file(state_->system(), path, contents);
}

std::string Library::read_file(std::string_view path) const {
  return emscripten::read_guest_file(state_->system(), path);
}

TaskOptions Library::task_options(uint64_t c_stack_size) const {
  const std::optional<rt::GlobalIndex> global =
      emscripten::find_stack_pointer(emscripten::module_of(instance()));
  if (!global) {
    return {};
  }
  struct OwnStack {
    GuestBuffer memory;
    rt::Slot pointer;
  };
  GuestBuffer memory = state_->allocate(c_stack_size);
  const uint64_t top =
      (rt::raw(memory.address()) + c_stack_size) & ~(emscripten::stack_alignment - 1);
  const auto stack = std::make_shared<OwnStack>(OwnStack{std::move(memory), top});
  // The store keeps its globals for as long as any of its tasks can run.
  rt::Slot* const pointer = internal::runtime_of(instance()).global(*global).value;
  return {.on_switch = [stack, pointer] { std::swap(*pointer, stack->pointer); }};
}

LibrarySnapshot Library::snapshot() const {
  return LibrarySnapshot{state_->take_image()};
}

Store& Library::store() const {
  return internal::store_of(instance());
}

const Instance& Library::instance() const {
  return state_->instance();
}

Memory Library::memory() const {
  return Memory{state_->memory()};
}

const Emscripten& Library::host() const {
  return state_->host();
}

Func Library::function(std::string_view name) const {
  const std::optional<Extern> found = instance().find(name);
  if (!found || !std::holds_alternative<Func>(*found)) {
    throw UsageError{fmt::format(
        "the library exports no function {0}; add _{0} to -sEXPORTED_FUNCTIONS", printable(name))};
  }
  return std::get<Func>(*found);
}

Func Library::function(Address pointer) const {
  const Ref entry = emscripten::table_of(instance()).get(rt::raw(pointer));
  if (entry.is_null()) {
    throw Trap{TrapKind::uninitialized_element};
  }
  return entry.as_func();
}

}  // namespace backstop
