#include "emscripten/system/lifecycle.h"

#include <fmt/format.h>

#include <algorithm>

#include "emscripten/program/c_stack.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

bool has_exit_handlers(const Instance& instance) {
  return find_function(instance, {"__funcs_on_exit"}, "v").has_value();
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

int call_main(const Instance& instance, rt::FunctionIndex index, const wasi::Process& process) {
  const auto main = handle_of<Func>(instance, &internal::runtime_of(instance).function(index));
  // The allocator is not exported when main ignores its parameters.
  const auto stack_alloc = find_stack_allocator(instance);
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

}  // namespace

void run_constructors(const Instance& instance, const Cookies& cookies) {
  call_if_exported(instance, "emscripten_stack_init");
  arm_stack_checks(instance);
  cookies.write(instance);
  call_if_exported(instance, "__wasm_call_ctors");
}

uint64_t initialize_tls(const Instance& instance) {
  const auto initialize =
      find_function(instance, {"_emscripten_tls_init", "emscripten_tls_init"}, "p");
  if (!initialize) {
    call_if_exported(instance, "emscripten_tls_init");
    return 0;
  }
  return memory_of(instance).from_value(initialize->call().front());
}

int run_main(const Instance& instance, const wasi::Process& process, EventLoop* events) {
  if (const auto proxy = find_proxy_main(module_of(instance)); proxy && events != nullptr) {
    events->keep_alive();
    if (call_main(instance, *proxy, process) != 0) {
      throw ResourceError{
          "the program runs main on a thread of its own (-sPROXY_TO_PTHREAD), and --max-threads, "
          "--max-memory or the system has refused that"};
    }
    return 0;
  }
  const std::optional<rt::FunctionIndex> main = find_main(module_of(instance));
  return main ? call_main(instance, *main, process) : 0;
}

bool run_events(GuestThread& thread, const Instance& instance, bool has_unwound) {
  EventLoop& events = *thread.events;
  const Activity& activity = events.activity();
  const Task raise_timers = [&](const Instance& own) { raise_due_timers(thread, own); };
  // Without -sEXIT_RUNTIME the script never shuts down, and Node goes on while anything is queued.
  const bool may_shut_down = has_exit_handlers(instance);
  for (;;) {
    const bool stays = has_unwound || events.is_kept_alive();
    if (may_shut_down && !stays) {
      return true;
    }
    if (const std::optional<Task> task = events.take_due_task()) {
      has_unwound = !run_task(instance, *task) || (has_unwound && !may_shut_down);
    } else if (!stays && !activity.is_main_detained()) {
      return true;
    } else if (activity.has_ceased() && next_due(thread) == Timers::never) {
      return false;
    } else {
      events.sleep(next_due(thread));
      run_task(instance, raise_timers);
    }
  }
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
