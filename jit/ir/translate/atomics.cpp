// The accesses of the threads proposal.

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {

Value Translator::wait_or_notify(const Instruction& instruction, Value index,
                                 const Values& values) {
  const Value memory = builder_.i32(instruction.first_index);
  const Value offset = builder_.i64(instruction.memory_offset());
  if (instruction.opcode == rt::Opcode::memory_atomic_notify) {
    return builder_.call_operation(Operation::memory_notify, Type::i64,
                                   {memory, index, offset, values[0]});
  }
  const bool is_wide = instruction.opcode == rt::Opcode::memory_atomic_wait64;
  return builder_.call_operation(is_wide ? Operation::memory_wait64 : Operation::memory_wait32,
                                 Type::i64, {memory, index, offset, values[0], values[1]});
}

void Translator::access_atomically(const Instruction& instruction) {
  const rt::OpcodeInfo& info = rt::info(instruction.opcode);
  const Values values = pop(info.param_count - 1);
  const Value index = pop();
  if (info.atomic == rt::Atomic::wait || info.atomic == rt::Atomic::notify) {
    push(narrow(wait_or_notify(instruction, index, values), rt::i32_type));
    return;
  }

  if (const uint64_t mask = info.access_size - 1; mask != 0) {
    const Value low_bits = builder_.integer(rt::Opcode::i32_and, index, mask);
    builder_.trap_if(
        builder_.integer(rt::Opcode::i32_ne, low_bits, -instruction.memory_offset() & mask),
        rt::TrapKind::unaligned_atomic);
  }
  const Value result =
      builder_.atomic(instruction.opcode, memory_address(instruction, index), values);
  if (info.result) {
    push(result);
  }
}

}  // namespace backstop::jit::ir
