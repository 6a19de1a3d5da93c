// Entering compiled code, walking its frames, and turning its faults into traps.

#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <mutex>

#include "jit/code/code_space.h"
#include "jit/code/frame_registry.h"
#include "jit/target.h"
#include "jit/x64/stubs.h"
#include "runtime/store/store.h"

namespace backstop::jit::target {
namespace {

using x64::CompiledActivation;
using x64::Stub;

using EnterStub = rt::Outcome (*)(rt::Context&, rt::FunctionInstance&, CompiledActivation&);

// Set once by `initialize`, so that a call and the signal handler read plain variables.
struct Process {
  EnterStub enter = nullptr;
  EnterStub enter_with_floats = nullptr;
  const CodeSpace* code_space = nullptr;
  const uint8_t* out_of_bounds = nullptr;
  struct sigaction previous_handler {};
};
constinit Process process;

bool is_at(uintptr_t address, Stub stub) {
  return address == reinterpret_cast<uintptr_t>(address_of(stub));
}

EnterStub callable(Stub stub) {
  return reinterpret_cast<EnterStub>(reinterpret_cast<uintptr_t>(address_of(stub)));
}

void walk(const rt::Activation& link, std::vector<rt::Site>& sites) {
  const auto& activation = reinterpret_cast<const CompiledActivation&>(link);
  const rt::Instance* instance = activation.exit_instance;
  for (const uintptr_t* stack = activation.exit_stack + x64::stub_frame_words;
       !is_at(*stack, Stub::enter_return);) {
    const uintptr_t return_address = *stack++;
    if (is_at(return_address, Stub::switch_return)) {
      instance = reinterpret_cast<const rt::Instance*>(*stack++);
      continue;
    }
    const auto [frames, offset] = FrameRegistry::instance().find(return_address);
    ir::SiteId site =
        std::ranges::lower_bound(frames->points, offset, {}, &FrameMap::Point::offset)->site;
    for (; site != ir::no_site; site = frames->sites[site].inlined_at) {
      sites.push_back(instance->site(frames->sites[site].offset));
    }
    stack += frames->frame_size / sizeof(uintptr_t);
  }
}

void pass_on(int signal, siginfo_t* info, void* machine) {
  const struct sigaction& previous = process.previous_handler;
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // A fault happens again on return, but a signal that was sent must be sent again.
    const bool was_sent = info->si_code <= 0;
    if (!was_sent || previous.sa_handler == SIG_DFL) {
      sigaction(signal, &previous, nullptr);
    }
    if (was_sent && previous.sa_handler == SIG_DFL) {
      static_cast<void>(raise(signal));
    }
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, machine);
  } else {
    previous.sa_handler(signal);
  }
}

// A fault is ours only if compiled code touched one of its own store's guards. The access then
// becomes a call to the trap stub, which runs outside the handler.
void handle_fault(int signal, siginfo_t* info, void* machine) {
  greg_t* registers = static_cast<ucontext_t*>(machine)->uc_mcontext.gregs;
  const auto* instance = reinterpret_cast<const rt::Instance*>(registers[REG_R14]);
  if (info->si_code <= 0 || !process.code_space->contains(registers[REG_RIP]) ||
      !instance->context->store->is_guarded(info->si_addr)) {
    pass_on(signal, info, machine);
    return;
  }
  registers[REG_RSP] -= sizeof(greg_t);
  *reinterpret_cast<greg_t*>(registers[REG_RSP]) = registers[REG_RIP] + 1;
  registers[REG_RIP] = reinterpret_cast<greg_t>(process.out_of_bounds);
}

rt::Outcome run(EnterStub enter, rt::Context& context, rt::FunctionInstance& callee,
                CompiledActivation& activation) {
  activation.link = {walk, context.activation};
  context.activation = &activation.link;
  const rt::Outcome outcome = enter(context, callee, activation);
  context.activation = activation.link.previous;
  return outcome;
}

// Out of line, so that other calls save no registers for it.
[[gnu::noinline]] rt::Outcome run_with_floats(rt::Context& context, rt::FunctionInstance& callee) {
  // `callee` may be Context::loop_entry, which a nested call reuses.
  const std::vector<rt::ValueType>& results = callee.type().results;
  CompiledActivation activation{};
  const rt::Outcome outcome = run(process.enter_with_floats, context, callee, activation);
  const ir::Type first =
      results.empty() ? ir::Type::i32 : ir::type_of(results.front().representation());
  if (!is_integer(first)) {
    context.transfer[0] =
        activation.float_result & (first == ir::Type::f32 ? UINT32_MAX : UINT64_MAX);
  }
  return outcome;
}

}  // namespace

void initialize() {
  static std::once_flag once;
  std::call_once(once, [] {
    process.enter = callable(Stub::enter);
    process.enter_with_floats = callable(Stub::enter_with_floats);
    process.code_space = &CodeSpace::instance();
    process.out_of_bounds = address_of(x64::trap_stub(rt::TrapKind::memory_out_of_bounds));
    struct sigaction action {};
    action.sa_sigaction = handle_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, &process.previous_handler);
  });
}

rt::Outcome invoke(rt::Context& context, rt::FunctionInstance& callee,
                   rt::Instance* /*caller*/) noexcept {
  if (callee.type().has_floats) [[unlikely]] {
    return run_with_floats(context, callee);
  }
  CompiledActivation activation;  // NOLINT(*-member-init): the stubs fill it in.
  return run(process.enter, context, callee, activation);
}

}  // namespace backstop::jit::target
