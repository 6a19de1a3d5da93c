#include "emscripten/process_imports.h"

#include <backstop/backstop.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <utility>
#include <vector>

#include "api/access.h"
#include "api/internal.h"
#include "emscripten/abi.h"
#include "emscripten/lifecycle.h"
#include "wasi/call.h"
#include "wasi/process.h"

namespace backstop::emscripten {
namespace {

constexpr uint32_t standard_output = 1;
constexpr uint32_t standard_error = 2;

// One page short of 4 GiB, so that every size fits the guest's size_t.
constexpr uint64_t max_heap_pages = 65535;

struct Host {
  Store& store;
  const Wasi& wasi;
  HeapPolicy heap;
  bool is_wasm64;
};

Trap aborted(std::string_view cause) {
  return Trap{fmt::format("{}: {}", abort_prefix, cause)};
}

Func make_exit(const Host& host) {
  return {host.store, [](Caller& caller, int32_t status) -> Result<> {
            run_exit_handlers(caller.instance());
            return Exit{status};
          }};
}

Func make_abort(const Host& host) {
  return {host.store, []() -> Result<> { return Trap{std::string{abort_prefix}}; }};
}

Result<> fail_assertion(Caller& caller, Address condition, Address file, int32_t line,
                        Address function) {
  const auto text = [memory = caller.memory()](Address address) {
    return address == 0 ? "?" : printable(memory.c_string(address));
  };
  return aborted(fmt::format("assertion failed: {} ({}:{}, in {})", text(condition), text(file),
                             line, text(function)));
}

Result<> report_stack_overflow(Address /*requested*/) {
  return aborted("the C stack overflowed; link with a larger -sSTACK_SIZE");
}

Result<> report_unexpected(Address /*exception*/) {
  return aborted("a C++ exception broke a function's exception specification");
}

Result<> report_bad_access() {
  return aborted("-sSAFE_HEAP found an access to an invalid address");
}

Result<> report_misaligned_access() {
  return aborted("-sSAFE_HEAP found a misaligned access");
}

uint64_t heap_page_limit(const Memory& memory) {
  return std::min(memory.type().max.value_or(max_heap_pages), max_heap_pages);
}

uint32_t get_heap_max(Caller& caller) {
  return heap_page_limit(caller.memory()) * page_size;
}

// Growing is cheap here, so there is no need to reserve more than was asked for.
bool grow_heap(const Memory& memory, uint64_t size) {
  const uint64_t pages = (size + page_size - 1) / page_size;
  return pages <= memory.pages() ||
         (pages <= heap_page_limit(memory) && memory.grow(pages - memory.pages()));
}

Func make_resize_heap(const Host& host) {
  return {host.store, [heap = host.heap](Caller& caller, uint32_t size) -> Result<int32_t> {
            const bool grown = grow_heap(caller.memory(), size);
            if (!grown && heap.aborts_without_memory) {
              return aborted(
                  fmt::format("out of memory: the heap cannot grow from {} to {} bytes; link with "
                              "-sALLOW_MEMORY_GROWTH or a larger -sINITIAL_MEMORY",
                              caller.memory().bytes().size(), size));
            }
            return grown ? 1 : 0;
          }};
}

template <typename Clock>
double milliseconds_now() {
  return std::chrono::duration<double, std::milli>{Clock::now().time_since_epoch()}.count();
}

double clock_resolution_in_nanoseconds() {
  return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::duration{1}}.count();
}

Func make_random(const Host& host) {
  return {host.store, [engine = std::minstd_rand{std::random_device{}()}]() mutable {
            return std::uniform_real_distribution<float>{}(engine);
          }};
}

void print_line(wasi::Process& process, Caller& caller, uint32_t fd, std::string_view text) {
  wasi::Call call{process, caller, wasi::Width::bits32};
  process.write_text(fd, fmt::format("{}\n", text), call);
}

template <uint32_t Descriptor>
Func make_print_line(const Host& host) {
  return {host.store, [process = detail::Access::state(host.wasi)](Caller& caller, Address text) {
            print_line(*process, caller, Descriptor, caller.memory().c_string(text));
          }};
}

template <uint32_t Descriptor>
Func make_print_sized_line(const Host& host) {
  return {host.store, [process = detail::Access::state(host.wasi)](Caller& caller, Address text,
                                                                   uint32_t size) {
            print_line(*process, caller, Descriptor, caller.memory().string(text, size));
          }};
}

Func make_get_program_name(const Host& host) {
  const std::vector<std::string>& arguments = detail::Access::state(host.wasi)->arguments();
  const std::string name = arguments.empty() ? "" : arguments.front();
  return {host.store, [name](Caller& caller, Address address, uint32_t size) {
            const std::span<uint8_t> buffer = caller.memory().bytes(address, size);
            if (!buffer.empty()) {
              *std::copy_n(name.begin(), std::min(name.size(), buffer.size() - 1), buffer.begin()) =
                  0;
            }
          }};
}

template <typename... Params>
void do_nothing(Params... /*ignored*/) {}

template <int32_t Answer>
int32_t always() {
  return Answer;
}

template <auto Function>
Func plain(const Host& host) {
  return {host.store, Function};
}

// Only JavaScript has views of the memory to renew.
Func make_growth_listener(const Host& host) {
  return host.is_wasm64 ? plain<do_nothing<uint64_t>>(host) : plain<do_nothing<uint32_t>>(host);
}

struct Definition {
  std::string_view name;
  Func (*make)(const Host& host);
};

constexpr auto definitions = std::to_array<Definition>({
    {"exit", make_exit},
    {"emscripten_force_exit", make_exit},
    {"_abort_js", make_abort},
    {"abort", make_abort},
    {"__assert_fail", plain<fail_assertion>},
    {"__handle_stack_overflow", plain<report_stack_overflow>},
    {"__cxa_call_unexpected", plain<report_unexpected>},
    {"segfault", plain<report_bad_access>},
    {"alignfault", plain<report_misaligned_access>},

    {"emscripten_resize_heap", make_resize_heap},
    {"emscripten_get_heap_max", plain<get_heap_max>},
    {"emscripten_notify_memory_growth", make_growth_listener},

    {"emscripten_date_now", plain<milliseconds_now<std::chrono::system_clock>>},
    {"emscripten_get_now", plain<milliseconds_now<std::chrono::steady_clock>>},
    {"emscripten_performance_now", plain<milliseconds_now<std::chrono::steady_clock>>},
    {"emscripten_get_now_res", plain<clock_resolution_in_nanoseconds>},
    {"_emscripten_get_now_is_monotonic", plain<always<1>>},
    {"emscripten_random", make_random},

    {"emscripten_out", make_print_line<standard_output>},
    {"emscripten_console_log", make_print_line<standard_output>},
    {"emscripten_err", make_print_line<standard_error>},
    {"emscripten_dbg", make_print_line<standard_error>},
    {"emscripten_console_warn", make_print_line<standard_error>},
    {"emscripten_console_error", make_print_line<standard_error>},
    {"emscripten_outn", make_print_sized_line<standard_output>},
    {"emscripten_errn", make_print_sized_line<standard_error>},
    {"emscripten_dbgn", make_print_sized_line<standard_error>},
    {"_emscripten_get_progname", make_get_program_name},

    // Without an event loop, nothing keeps a program alive past main.
    {"_emscripten_runtime_keepalive_clear", plain<do_nothing<>>},
    {"emscripten_runtime_keepalive_push", plain<do_nothing<>>},
    {"emscripten_runtime_keepalive_pop", plain<do_nothing<>>},
    {"emscripten_runtime_keepalive_check", plain<always<0>>},
    {"emscripten_has_asyncify", plain<always<0>>},
});

std::optional<Extern> resolve_process_import(const Host& host, const Import& import) {
  // -sIMPORTED_MEMORY
  if (const auto* type = std::get_if<MemoryType>(&import.type); type && import.name == "memory") {
    return Memory{host.store, *type};
  }
  const auto* definition = std::ranges::find(definitions, import.name, &Definition::name);
  if (definition == definitions.end()) {
    return std::nullopt;
  }
  return definition->make(host);
}

// The objects of the running handlers that enclose the innermost, by depth.
class EnclosingHandlers {
 public:
  Result<Address> operator()(uint32_t depth, Address object) {
    if (depth >= max_depth) {
      return aborted("catch handlers are unbalanced or nested too deeply");
    }
    if (depth >= objects_.size()) {
      objects_.resize(depth + 1);
    }
    return std::exchange(objects_[depth], object);
  }

 private:
  static constexpr uint32_t max_depth = 1U << 22;

  std::vector<Address> objects_;
};

Result<> rethrow_nothing() {
  return aborted("`throw;` with no exception being handled");
}

std::optional<Extern> resolve_unwinding_import(Store& store, const Import& import) {
  if (import.module == env_module && std::holds_alternative<TagType>(import.type) &&
      (import.name == cpp_tag_name || import.name == longjmp_tag_name)) {
    return AnyTag{store, std::get<TagType>(import.type)};
  }
  if (import.module == private_import::module && import.name == private_import::exchange_caught) {
    return Func{store, EnclosingHandlers{}};
  }
  if (import.module == private_import::module && import.name == private_import::rethrow_nothing) {
    return Func{store, rethrow_nothing};
  }
  return std::nullopt;
}

}  // namespace

void add_process_imports(Linker& linker, const Wasi& wasi, HeapPolicy heap) {
  Store& store = linker.store();
  linker.add_resolver([&store, wasi, heap](const Module& module, const Import& import) {
    const Host host{store, wasi, heap, is_wasm64(internal::runtime_of(module))};
    return import.module == env_module ? resolve_process_import(host, import) : std::nullopt;
  });
}

void add_unwinding_imports(Linker& linker) {
  linker.add_resolver([&store = linker.store()](const Module& /*module*/, const Import& import) {
    return resolve_unwinding_import(store, import);
  });
}

}  // namespace backstop::emscripten
