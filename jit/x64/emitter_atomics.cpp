// Atomic writes. Each leaves the old value in rax, which none of its arguments is in.

#include "jit/x64/emitter.h"

namespace backstop::jit::x64 {

void Emitter::emit_locked(Mnemonic mnemonic, const Placed& placed, const Operand& value) {
  const Argument& address = placed.arguments.front();
  if (mnemonic != Inst::kIdXchg) {
    a_.lock();
  }
  if (mnemonic == Inst::kIdCmpxchg) {
    const Operand expected = operand_at(reg::rax, address.size);
    emit(mnemonic, std::array{placed.operands[0], value, expected}, address.site);
  } else {
    emit(mnemonic, std::array{placed.operands[0], value}, address.site);
  }
}

// No instruction both combines bits and gives the old ones.
void Emitter::emit_update_loop(const Placed& placed) {
  const Argument& address = placed.arguments.front();
  const Operand updated = operand_at(reg::scratch, address.size);
  const Label retry = a_.newLabel();
  emit(Inst::kIdMov, std::array{operand_at(reg::rax, address.size), placed.operands[0]},
       address.site);
  a_.bind(retry);
  a_.mov(scratch, x86::rax);
  a_.emit(placed.instruction->mnemonic, updated, placed.operands[1]);
  emit_locked(Inst::kIdCmpxchg, placed, updated);
  a_.jne(retry);
}

void Emitter::emit_atomic(const Placed& placed) {
  const Instruction& instruction = *placed.instruction;
  const auto what = static_cast<rt::Atomic>(instruction.immediate);
  const uint8_t size = placed.arguments.front().size;
  const Operand old_value = operand_at(reg::rax, size);
  const bool combines = instruction.mnemonic != Inst::kIdNone;
  const bool is_used = instruction.has_result;
  if (combines && !is_used) {
    emit_locked(instruction.mnemonic, placed, placed.operands[1]);
  } else if (combines && what != rt::Atomic::add && what != rt::Atomic::sub) {
    emit_update_loop(placed);
  } else {
    emit_move({placed.locations[1], reg::rax, ir::Type::i64});
    if (what == rt::Atomic::sub) {
      a_.neg(x86::rax);
    }
    if (what == rt::Atomic::compare_exchange) {
      emit_locked(Inst::kIdCmpxchg, placed, placed.operands[2]);
    } else {
      emit_locked(combines ? Inst::kIdXadd : Inst::kIdXchg, placed, old_value);
    }
  }
  if (!is_used) {
    return;
  }
  if (size < word_size) {
    a_.emit(size == sizeof(uint32_t) ? Inst::kIdMov : Inst::kIdMovzx, x86::eax, old_value);
  }
  emit_move({reg::rax, placed.result_location, ir::Type::i64});
}

}  // namespace backstop::jit::x64
