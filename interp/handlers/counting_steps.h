// The steps that count: for a change of tier, for the compiler's profile, and for choosing the
// fused steps.

#pragma once

#include <atomic>

#include "interp/handlers/registers.h"

namespace backstop::interp {

BACKSTOP_INLINE ProfileField read_profile_field(Registers& registers) {
  return ProfileField{registers.pc++};
}

// Counts a run, and charges its cost to the current function unless that is more than it has left.
BACKSTOP_INLINE bool spend_budget(Registers& registers) {
  read_profile_field(registers).increase();
  std::atomic<int32_t>& budget = code_of(*registers.machine->at.function).budget;
  const int32_t left = budget.load(std::memory_order_relaxed);
  const auto cost = read_field<int32_t>(registers);
  if (rarely(left < cost)) {
    return false;
  }
  budget.store(left - cost, std::memory_order_relaxed);
  return true;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::count_call>) {
  return spend_budget(registers) ? proceed : leave(registers, Request::hot_call);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::count_loop>) {
  if (!spend_budget(registers)) {
    return leave(registers, Request::hot_loop);
  }
  registers.pc += word_count<rt::CodeOffset> + word_count<Word>;
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::count_step>) {
  StepCounter& counter = *read_field<StepCounter*>(registers);
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::count_runs>) {
  read_profile_field(registers).increase();
  return proceed;
}

// Boyer and Moore's majority vote. A function of another instance is no candidate.
template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::count_callee>) {
  const rt::Reference reference{read_operand<shape.sources[0]>(registers)};
  const auto* const callee = rt::pointer_from<const rt::FunctionInstance>(reference);
  const ProfileField lead = read_profile_field(registers);
  const ProfileField candidate = read_profile_field(registers);
  const bool is_own = callee != nullptr && callee->instance == registers.machine->instance;
  const Word votes = lead.get();
  if (is_own && (votes == 0 || candidate.get() == rt::raw(callee->index))) {
    candidate.set(rt::raw(callee->index));
    lead.increase();
  } else if (votes != 0) {
    lead.set(votes - 1);
  }
  return proceed;
}

}  // namespace backstop::interp
