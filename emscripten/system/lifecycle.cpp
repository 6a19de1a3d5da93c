#include "emscripten/system/lifecycle.h"

#include <fmt/format.h>

#include <algorithm>

#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

void call_if_exported(const Instance& instance, std::string_view name) {
  if (const auto function = find_function(instance, {name}, "v")) {
    function->call();
  }
}

// For -sSTACK_OVERFLOW_CHECK=2, whose checks pass everything until they are told the bounds.
void set_stack_limits(const Instance& instance) {
  const auto set_limits = find_function(instance, {"__set_stack_limits"}, "vii");
  const auto base = find_function(instance, {"emscripten_stack_get_base"}, "i");
  const auto end = find_function(instance, {"emscripten_stack_get_end"}, "i");
  if (set_limits && base && end) {
    set_limits->call({base->call().front(), end->call().front()});
  }
}

// The bytes between the stack pointer and the data below it. An optimised module does not say where
// its stack ends, so this counts any zero-initialised data in between too.
uint64_t room_below(const rt::Module& module, Address stack_pointer) {
  uint64_t data_end = 0;
  for (const rt::DataSegment& segment : module.data) {
    if (segment.offset.size() == 1) {
      const uint64_t end = segment.offset.front().bits[0] + segment.bytes.size();
      data_end = end <= stack_pointer ? std::max(data_end, end) : data_end;
    }
  }
  return stack_pointer - data_end;
}

// Returns argv.
Address push_arguments(const Instance& instance, const Func& stack_alloc,
                       std::span<const std::string> arguments) {
  const uint64_t pointers_size = (arguments.size() + 1) * sizeof(Address);
  uint64_t size = pointers_size;
  for (const std::string& argument : arguments) {
    size += argument.size() + 1;
  }
  const auto allocate = stack_alloc.typed<Address(Address)>();
  if (size > room_below(module_of(instance), allocate(0))) {
    throw ResourceError{fmt::format(
        "the arguments take {} bytes, more than the guest's C stack has; link it with a larger "
        "-sSTACK_SIZE",
        size)};
  }

  const Address argv = allocate(size);
  const GuestMemory memory = memory_of(instance);
  std::ranges::fill(memory.bytes(argv, size), 0);
  Address pointer = argv;
  Address text = argv + pointers_size;
  for (const std::string& argument : arguments) {
    memory.write(pointer, text);
    std::ranges::copy(argument, memory.bytes(text, argument.size()).begin());
    pointer += sizeof(Address);
    text += argument.size() + 1;
  }
  return argv;
}

}  // namespace

void run_constructors(const Instance& instance) {
  call_if_exported(instance, "emscripten_stack_init");
  set_stack_limits(instance);
  call_if_exported(instance, "__wasm_call_ctors");
}

int run_main(const Instance& instance, std::span<const std::string> arguments) {
  const auto main = find_function(instance, {"__main_argc_argv", "main"}, "iii");
  if (!main || !is_wasm32(module_of(instance))) {
    throw LinkError{"the module is not a program: it exports neither _start nor main(argc, argv)"};
  }
  run_constructors(instance);
  // The allocator is not exported when main ignores its parameters.
  const auto stack_alloc = find_function(instance, {"_emscripten_stack_alloc", "stackAlloc"}, "ii");
  const Address argv = stack_alloc ? push_arguments(instance, *stack_alloc, arguments) : 0;
  return main->typed<int32_t(uint32_t, Address)>()(stack_alloc ? arguments.size() : 0, argv);
}

void run_exit_handlers(const Instance& instance) {
  call_if_exported(instance, "__funcs_on_exit");
  if (const auto flush = find_function(instance, {"fflush"}, "ii")) {
    flush->call({Value{0}});
  }
}

}  // namespace backstop::emscripten
