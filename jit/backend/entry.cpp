// Entering compiled code, and turning its faults into traps.

#include <unistd.h>

#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string>

#include "jit/backend/processor.h"
#include "jit/code/code_space.h"
#include "jit/code/target.h"
#include "runtime/exec/trap.h"
#include "runtime/store/store.h"

namespace backstop::jit::target {
namespace {

using backend::FaultedThread;
using backend::FloatOutcome;
using backend::Stub;

using FloatInvoker = FloatOutcome (*)(rt::Context&, rt::FunctionInstance&) noexcept;

// Set once by `initialize`, so that a call and the signal handler read plain variables.
struct Process {
  rt::Invoker enter = nullptr;
  FloatInvoker enter_with_floats = nullptr;
  const CodeSpace* code_space = nullptr;
  const uint8_t* out_of_bounds = nullptr;
  struct sigaction previous_handler {};
  std::atomic<bool> previous_handler_has_run = false;
  std::mutex handler_mutex;
  std::atomic<bool> has_handler = false;
  std::atomic<uint64_t> users = 0;
};
constinit Process process;

template <typename Function>
Function callable(Stub stub) {
  return reinterpret_cast<Function>(reinterpret_cast<uintptr_t>(address_of(stub)));
}

// What the kernel would do next, had our handler not been set.
struct sigaction take_previous_action() {
  struct sigaction action = process.previous_handler;
  const bool runs_once = (action.sa_flags & SA_RESETHAND) != 0;
  if (runs_once && process.previous_handler_has_run.exchange(true)) {
    action.sa_handler = SIG_DFL;
  }
  return action;
}

void call_handler(const struct sigaction& action, int signal, siginfo_t* info, void* machine) {
  // The return from our own handler restores the mask.
  sigset_t blocked = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0) {
    sigaddset(&blocked, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, machine);
  } else {
    action.sa_handler(signal);
  }
}

void pass_on(int signal, siginfo_t* info, void* machine) {
  const struct sigaction previous = take_previous_action();
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // A fault happens again on return, but a signal that was sent must be sent again.
    const bool was_sent = info->si_code <= 0;
    if (!was_sent || previous.sa_handler == SIG_DFL) {
      sigaction(signal, &previous, nullptr);
    }
    if (was_sent && previous.sa_handler == SIG_DFL) {
      static_cast<void>(raise(signal));
    }
  } else {
    call_handler(previous, signal, info, machine);
  }
}

constexpr std::string_view lost_code =
    "the system refused this child of fork the memory for its copy of the compiled code";

rt::Outcome refuse_lost_code(rt::Context& context) noexcept {
  return rt::raise_host_trap(context, std::string{lost_code});
}

// A call that enters lost code (code_space.h) becomes a trap. A return into it cannot go on.
void leave_lost_code(FaultedThread& thread) {
  if (thread.position() == reinterpret_cast<uintptr_t>(process.enter) ||
      thread.position() == reinterpret_cast<uintptr_t>(process.enter_with_floats)) {
    thread.jump(reinterpret_cast<uintptr_t>(refuse_lost_code));
    return;
  }
  for (const std::string_view part : {std::string_view{"backstop: "}, lost_code, {"\n"}}) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, part.data(), part.size());
  }
  std::abort();
}

// A fault is ours only if compiled code touched one of its own store's guards. The access then
// becomes a call to the trap stub, which runs outside the handler.
void handle_fault(int signal, siginfo_t* info, void* machine) {
  FaultedThread thread{machine};
  const bool is_in_code = info->si_code > 0 && process.code_space->contains(thread.position());
  if (is_in_code && process.code_space->is_lost()) {
    return leave_lost_code(thread);
  }
  const rt::MemoryInstance* memory =
      is_in_code ? thread.instance().context->store->memory_around(info->si_addr) : nullptr;
  if (memory == nullptr) {
    pass_on(signal, info, machine);
    return;
  }
  thread.call_trap(process.out_of_bounds,
                   static_cast<const uint8_t*>(info->si_addr) - memory->base);
}

// When the library is unloaded, and also at exit, when other threads may still be running guests.
[[gnu::destructor]] void give_back_faults() {
  // A child of `fork` may have inherited it locked.
  const std::unique_lock lock{process.handler_mutex, std::try_to_lock};
  if (!lock || !process.has_handler.exchange(false)) {
    return;
  }
  struct sigaction current {};
  sigaction(SIGSEGV, nullptr, &current);
  if (process.users == 0 && current.sa_sigaction == handle_fault) {
    sigaction(SIGSEGV, &process.previous_handler, nullptr);
  } else {
    process.has_handler = true;
  }
}

rt::Outcome invoke_with_floats(rt::Context& context, rt::FunctionInstance& callee,
                               rt::Instance* /*caller*/) noexcept {
  // `callee` may be Context::loop_entry, which a nested call reuses.
  const std::vector<rt::ValueType>& results = callee.type().results;
  const FloatOutcome returned = process.enter_with_floats(context, callee);
  const ir::Type first =
      results.empty() ? ir::Type::i32 : ir::type_of(results.front().representation());
  if (!is_integer(first)) {
    context.transfer[0] = std::bit_cast<rt::Slot>(returned.first_result) &
                          (first == ir::Type::f32 ? UINT32_MAX : UINT64_MAX);
  }
  return returned.outcome;
}

}  // namespace

void initialize() {
  static std::once_flag once;
  std::call_once(once, [] {
    process.enter = callable<rt::Invoker>(Stub::enter);
    process.enter_with_floats = callable<FloatInvoker>(Stub::enter_with_floats);
    process.code_space = &CodeSpace::instance();
    process.out_of_bounds = address_of(backend::trap_stub(rt::TrapKind::memory_out_of_bounds));
    const FaultHandling from_now_on;
  });
}

FaultHandling::FaultHandling() {
  ++process.users;
  if (process.has_handler) {
    return;
  }
  const std::scoped_lock lock{process.handler_mutex};
  if (!process.has_handler) {
    struct sigaction action {};
    action.sa_sigaction = handle_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, &process.previous_handler);
    process.has_handler = true;
  }
}

FaultHandling::~FaultHandling() {
  --process.users;
}

rt::Invoker invoker(const rt::DefinedType& type) {
  return type.has_floats ? invoke_with_floats : process.enter;
}

}  // namespace backstop::jit::target
