// Exit and abort, the heap, clocks and the console.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "emscripten/program/abi.h"
#include "emscripten/program/c_stack.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using posix::Fd;
using wasi::bind;
using wasi::Buffer;
using wasi::NoResult;
using wasi::Pointer;
using wasi::Size;

// One page short of 4 GiB, so that every size fits the guest's size_t.
constexpr uint64_t max_heap_pages = 65535;

NoResult exit_program(SystemCall& call, int32_t status) {
  run_exit_handlers(call.main_instance());
  throw Exit{status};
}

NoResult abort_program(SystemCall& /*call*/) {
  throw Trap{std::string{abort_prefix}};
}

NoResult fail_assertion(SystemCall& call, Pointer condition, Pointer file, int32_t line,
                        Pointer function) {
  const auto text = [&call](Pointer address) {
    return address == Pointer::null ? "?" : printable(call.c_string(address));
  };
  throw aborted(fmt::format("assertion failed: {} ({}:{}, in {})", text(condition), text(file),
                            line, text(function)));
}

NoResult report_stack_overflow(SystemCall& /*call*/, Pointer /*requested*/) {
  throw aborted(stack_overflow_cause);
}

NoResult report_unexpected(SystemCall& /*call*/, Pointer /*exception*/) {
  throw aborted("a C++ exception broke a function's exception specification");
}

NoResult report_bad_access(SystemCall& /*call*/) {
  throw aborted("-sSAFE_HEAP found an access to an invalid address");
}

NoResult report_misaligned_access(SystemCall& /*call*/) {
  throw aborted("-sSAFE_HEAP found a misaligned access");
}

uint64_t heap_page_limit(const Memory& memory) {
  return std::min(memory.type().max.value_or(max_heap_pages), max_heap_pages);
}

Size get_heap_max(SystemCall& call) {
  return Size{heap_page_limit(call.caller().memory()) * page_size};
}

// Growing is cheap here, so there is no need to reserve more than was asked for. Another thread may
// do it at the same time.
bool grow_heap(const Memory& memory, uint64_t size) {
  const uint64_t pages = size / page_size + (size % page_size != 0 ? 1 : 0);
  for (uint64_t present = memory.pages(); present < pages; present = memory.pages()) {
    if (pages > heap_page_limit(memory) ||
        (!memory.grow(pages - present) && memory.pages() == present)) {
      return false;
    }
  }
  return true;
}

bool resize_heap(SystemCall& call, Size size) {
  const Memory memory = call.caller().memory();
  const bool grown = grow_heap(memory, rt::raw(size));
  if (!grown && call.system().aborts_without_memory) {
    throw aborted(
        fmt::format("out of memory: the heap cannot grow from {} to {} bytes; link with "
                    "-sALLOW_MEMORY_GROWTH or a larger -sINITIAL_MEMORY",
                    memory.bytes().size(), rt::raw(size)));
  }
  return grown;
}

double clock_resolution_in_nanoseconds(SystemCall& /*call*/) {
  return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::duration{1}}.count();
}

template <Fd Stream>
NoResult print_sized_line(SystemCall& call, Buffer text) {
  call.process().write_text(Stream, text.text(), call);
  call.process().write_text(Stream, "\n", call);
  return {};
}

template <Fd Stream>
NoResult print_line(SystemCall& call, Pointer text) {
  return print_sized_line<Stream>(call, {call, text, call.length_of(text)});
}

NoResult get_program_name(SystemCall& call, Pointer address, uint32_t size) {
  const std::vector<std::string>& arguments = call.process().arguments();
  const std::string name = arguments.empty() ? "" : arguments.front();
  if (size != 0) {
    call.write(address, name.substr(0, size - 1) + '\0');
  }
  return {};
}

// There is no shell, which is what the answer to a null command says.
void run_shell(SystemCall& /*call*/, Pointer command) {
  posix::require(command == Pointer::null, ENOSYS);
}

// Before the C library wrapped it, this set errno itself.
int32_t run_shell_with_errno(SystemCall& call, Pointer command) {
  if (command == Pointer::null) {
    return 0;
  }
  if (const auto locate = find_function(call.main_instance(), {"__errno_location"}, "i")) {
    const Pointer address{static_cast<uint32_t>(locate->call().front().i32())};
    call.store<int32_t>(address, wasi::guest_errno({ENOSYS}));
  }
  return -1;
}

void fill_randomly(SystemCall& call, Buffer buffer) {
  constexpr size_t most_entropy = 256;
  for (std::span<char> rest = buffer; !rest.empty();) {
    const size_t size = std::min(rest.size(), most_entropy);
    posix::checked(::getentropy(rest.data(), size));
    rest = rest.subspan(size);
    call.check_interruption();
  }
}

// The guest is user and group 0 of a machine of its own.
int32_t own_id(SystemCall& /*call*/) {
  return 0;
}

}  // namespace

std::span<const wasi::Binding> process_calls() {
  static constexpr std::array calls = {
      bind<exit_program>("exit"),
      bind<exit_program>("emscripten_force_exit"),
      bind<abort_program>("_abort_js"),
      bind<abort_program>("abort"),
      bind<fail_assertion>("__assert_fail"),
      bind<report_stack_overflow>("__handle_stack_overflow"),
      bind<report_unexpected>("__cxa_call_unexpected"),
      bind<report_bad_access>("segfault"),
      bind<report_misaligned_access>("alignfault"),

      bind<resize_heap>("emscripten_resize_heap"),
      bind<get_heap_max>("emscripten_get_heap_max"),
      // Only JavaScript has views of the memory to renew.
      bind<do_nothing<Size>>("emscripten_notify_memory_growth"),

      bind<clock_resolution_in_nanoseconds>("emscripten_get_now_res"),
      bind<always<true>>("_emscripten_get_now_is_monotonic"),
      bind<always<true>>("emscripten_get_now_is_monotonic"),
      bind<fill_randomly>("getentropy"),

      bind<print_line<Fd::output>>("emscripten_out"),
      bind<print_line<Fd::output>>("emscripten_console_log"),
      bind<print_line<Fd::error>>("emscripten_err"),
      bind<print_line<Fd::error>>("emscripten_dbg"),
      bind<print_line<Fd::error>>("emscripten_console_warn"),
      bind<print_line<Fd::error>>("emscripten_console_error"),
      bind<print_sized_line<Fd::output>>("emscripten_outn"),
      bind<print_sized_line<Fd::error>>("emscripten_errn"),
      bind<print_sized_line<Fd::error>>("emscripten_dbgn"),
      bind<get_program_name>("_emscripten_get_progname"),
      bind<print_line<Fd::output>>("_emscripten_out"),
      bind<print_line<Fd::error>>("_emscripten_err"),

      bind<run_shell>("_emscripten_system"),
      bind<run_shell_with_errno>("system"),
      bind<own_id>("__syscall_getuid32"),
      bind<own_id>("__syscall_geteuid32"),
      bind<own_id>("__syscall_getgid32"),
      bind<own_id>("__syscall_getegid32"),

      bind<always<false>>("emscripten_has_asyncify"),
      // Any handle that dlopen did not make stands for the main module.
      bind<do_nothing<Pointer>>("_dlinit"),
  };
  return calls;
}

}  // namespace backstop::emscripten
