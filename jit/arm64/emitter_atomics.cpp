// Atomic updates. The result is in a register that none of the arguments is in.
//
// These, and ldar, stlr and `dmb ish` for loads, stores and fences, are the sequentially consistent
// mappings of Arm's "C/C++ Atomics ABI for the Arm 64-bit Architecture". So they combine with the
// interpreter's std::atomic_ref. As that document requires, no update loads into the zero register.

#include "jit/arm64/emitter.h"

namespace backstop::jit::arm64 {
namespace {

using rt::Atomic;

constexpr BySize single_instruction(Atomic what) {
  switch (what) {
    case Atomic::add:
    case Atomic::sub:
      return {Inst::kIdLdaddalb, Inst::kIdLdaddalh, Inst::kIdLdaddal};
    case Atomic::and_:
      return {Inst::kIdLdclralb, Inst::kIdLdclralh, Inst::kIdLdclral};
    case Atomic::or_:
      return {Inst::kIdLdsetalb, Inst::kIdLdsetalh, Inst::kIdLdsetal};
    case Atomic::xor_:
      return {Inst::kIdLdeoralb, Inst::kIdLdeoralh, Inst::kIdLdeoral};
    case Atomic::exchange:
      return {Inst::kIdSwpalb, Inst::kIdSwpalh, Inst::kIdSwpal};
    default:
      return {Inst::kIdCasalb, Inst::kIdCasalh, Inst::kIdCasal};
  }
}

constexpr Mnemonic combination(Atomic what) {
  switch (what) {
    case Atomic::add:
      return Inst::kIdAdd;
    case Atomic::sub:
      return Inst::kIdSub;
    case Atomic::and_:
      return Inst::kIdAnd;
    case Atomic::or_:
      return Inst::kIdOrr;
    default:
      return Inst::kIdEor;
  }
}

}  // namespace

void Emitter::emit_atomic(const Placed& placed) {
  if (has_lse()) {
    emit_single_atomic(placed);
  } else {
    emit_exclusive_loop(placed);
  }
}

void Emitter::emit_single_atomic(const Placed& placed) {
  const auto what = static_cast<Atomic>(placed.instruction->immediate);
  const Argument& access = placed.arguments.front();
  Operand first = placed.operands[1];
  Operand second = placed.result;
  if (what == Atomic::compare_exchange) {
    a_.emit(Inst::kIdMov, placed.result, first);
    first = placed.result;
    second = placed.operands[2];
  } else if (what == Atomic::sub || what == Atomic::and_) {
    // The processor adds, and clears bits.
    first = register_operand(reg::scratch, general_shape(access.size));
    a_.emit(what == Atomic::sub ? Inst::kIdNeg : Inst::kIdMvn, first, placed.operands[1]);
  }
  record_point(offset() + 1, access.site);
  a_.emit(single_instruction(what).of(access.size), first, second, placed.operands[0]);
}

void Emitter::emit_exclusive_loop(const Placed& placed) {
  constexpr BySize load{Inst::kIdLdaxrb, Inst::kIdLdaxrh, Inst::kIdLdaxr};
  const auto what = static_cast<Atomic>(placed.instruction->immediate);
  const Argument& access = placed.arguments.front();
  const a64::Gp has_failed = gp(reg::pointers.front()).w();
  pointers_ = {};

  const Label retry = a_.newLabel();
  const Label done = a_.newLabel();
  a_.bind(retry);
  record_point(offset() + 1, access.site);
  a_.emit(load.of(access.size), placed.result, placed.operands[0]);
  Operand stored = placed.operands[placed.arguments.size() - 1];
  if (what == Atomic::compare_exchange) {
    a_.emit(Inst::kIdCmp, placed.result, placed.operands[1]);
    a_.b_ne(done);
  } else if (what != Atomic::exchange) {
    stored = register_operand(reg::scratch, general_shape(access.size));
    a_.emit(combination(what), stored, placed.result, placed.operands[1]);
  }
  a_.store_exclusive(access.size, has_failed, stored.as<a64::Gp>(),
                     placed.operands[0].as<a64::Mem>());
  a_.cbnz(has_failed, retry);
  a_.bind(done);
}

}  // namespace backstop::jit::arm64
