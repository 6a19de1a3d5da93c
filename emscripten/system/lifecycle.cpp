#include "emscripten/system/lifecycle.h"

#include <fmt/format.h>

#include <algorithm>

#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

// For -sSTACK_OVERFLOW_CHECK=2, whose checks pass everything until they are told the bounds.
void set_stack_limits(const Instance& instance) {
  const auto set_limits = find_function(instance, {"__set_stack_limits"}, "vpp");
  const auto base = find_function(instance, {"emscripten_stack_get_base"}, "p");
  const auto end = find_function(instance, {"emscripten_stack_get_end"}, "p");
  if (set_limits && base && end) {
    set_limits->call({base->call().front(), end->call().front()});
  }
}

// The bytes between the stack pointer and the data below it. An optimised module does not say where
// its stack ends, so this counts any zero-initialised data in between too.
uint64_t room_below(const rt::Module& module, uint64_t stack_pointer) {
  uint64_t data_end = 0;
  for (const rt::DataSegment& segment : module.data) {
    if (segment.offset.size() == 1) {
      const uint64_t end = segment.offset.front().bits[0] + segment.bytes.size();
      data_end = end <= stack_pointer ? std::max(data_end, end) : data_end;
    }
  }
  return stack_pointer - data_end;
}

// Puts a null-terminated array of strings on the C stack, and returns its address.
uint64_t push_strings(const Instance& instance, const Func& stack_alloc,
                      std::span<const std::string> strings) {
  const GuestMemory memory = memory_of(instance);
  const uint64_t pointers_size = memory.words(strings.size() + 1);
  uint64_t size = pointers_size;
  for (const std::string& string : strings) {
    size += string.size() + 1;
  }
  const auto allocate = [&](uint64_t bytes) {
    return memory.from_value(stack_alloc.call({memory.to_value(bytes)}).front());
  };
  if (size > room_below(module_of(instance), allocate(0))) {
    throw ResourceError{fmt::format(
        "the arguments take {} bytes, more than the guest's C stack has; link it with a larger "
        "-sSTACK_SIZE",
        size)};
  }

  const uint64_t array = allocate(size);
  std::ranges::fill(memory.bytes(array, size), 0);
  uint64_t pointer = array;
  uint64_t text = array + pointers_size;
  for (const std::string& string : strings) {
    memory.set_word(pointer, text);
    memory.write(text, std::string_view{string});
    pointer += memory.words(1);
    text += string.size() + 1;
  }
  return array;
}

}  // namespace

void run_constructors(const Instance& instance) {
  call_if_exported(instance, "emscripten_stack_init");
  set_stack_limits(instance);
  call_if_exported(instance, "__wasm_call_ctors");
}

int run_main(const Instance& instance, const wasi::Process& process) {
  const std::optional<rt::FunctionIndex> index = find_main(module_of(instance));
  if (!index) {
    return 0;
  }
  const auto main = handle_of<Func>(instance, &internal::runtime_of(instance).function(*index));
  // The allocator is not exported when main ignores its parameters.
  const auto stack_alloc = find_function(instance, {"_emscripten_stack_alloc", "stackAlloc"}, "pp");
  const auto push = [&](std::span<const std::string> strings) {
    return memory_of(instance).to_value(stack_alloc ? push_strings(instance, *stack_alloc, strings)
                                                    : 0);
  };
  const size_t parameter_count = main.type().params.size();
  std::vector<Value> arguments;
  if (parameter_count > 0) {
    arguments.emplace_back(static_cast<int32_t>(stack_alloc ? process.arguments().size() : 0));
    arguments.push_back(push(process.arguments()));
  }
  if (parameter_count > arguments.size()) {
    arguments.push_back(push(process.environment()));
  }
  const std::vector<Value> results = main.call(arguments);
  return results.empty() ? 0 : results.front().i32();
}

void run_exit_handlers(const Instance& instance) {
  call_if_exported(instance, "__funcs_on_exit");
  if (const auto flush = find_function(instance, {"fflush"}, "ip")) {
    flush->call({memory_of(instance).to_value(0)});
  } else {
    call_if_exported(instance, "__stdio_exit");
  }
}

}  // namespace backstop::emscripten
