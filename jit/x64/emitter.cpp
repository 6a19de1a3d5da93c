#include "jit/x64/emitter.h"

#include <algorithm>
#include <utility>

namespace backstop::jit::x64 {
namespace {

constexpr uint8_t loop_alignment = 32;

x86::Gp sized(Register reg, uint8_t size) {
  switch (size) {
    case sizeof(uint8_t):
      return gp(reg).r8();
    case sizeof(uint16_t):
      return gp(reg).r16();
    case sizeof(uint32_t):
      return gp(reg).r32();
    default:
      return gp(reg);
  }
}

bool mentions(const asmjit::Operand& operand, const asmjit::Operand& reg) {
  if (operand.isMem()) {
    const auto& address = operand.as<x86::Mem>();
    return (address.hasBaseReg() && address.baseId() == reg.id()) ||
           (address.hasIndexReg() && address.indexId() == reg.id());
  }
  return operand.isReg() && operand.id() == reg.id();
}

bool is_pooled(const asmjit::Operand& operand) {
  return operand.isMem() && operand.as<x86::Mem>().hasBaseLabel();
}

}  // namespace

void Emitter::emit_block(ir::BlockId id) {
  if (layout_.loop_tops[graph_.blocks[id].loop] == id) {
    relaxation_.align(loop_alignment);
  }
  EmitterBase::emit_block(id);
}

asmjit::Operand Emitter::operand_at(Location location, uint8_t size) {
  if (location.is_slot()) {
    return x86::ptr(x86::rsp, static_cast<int32_t>(location.offset()), size);
  }
  if (reg::is_vector(location.reg())) {
    return xmm(location.reg());
  }
  return sized(location.reg(), size);
}

asmjit::Operand Emitter::operand_of(const Argument& argument, Location base, Location index) const {
  const auto number = static_cast<int32_t>(argument.number);
  switch (argument.kind) {
    case Argument::Kind::value:
      return operand_at(base, argument.size);
    case Argument::Kind::immediate:
      return asmjit::Imm{argument.number};
    case Argument::Kind::constant:
      return x86::ptr(constants_, number * static_cast<int32_t>(sizeof(ir::VectorBits)),
                      argument.size);
    case Argument::Kind::memory:
      break;
  }
  x86::Mem address = base.is_register()
                         ? x86::ptr(gp(base.reg()), number, argument.size)
                         : x86::ptr_abs(static_cast<uint64_t>(argument.number), argument.size);
  if (index.is_register()) {
    address.setIndex(gp(index.reg()), argument.shift);
  }
  return address;
}

void Emitter::emit_instruction(Placed& placed) {
  const Instruction& instruction = *placed.instruction;
  switch (instruction.form) {
    case Form::plain:
      emit_plain(placed);
      break;
    case Form::destructive:
    case Form::commutative:
      emit_destructive(placed);
      break;
    case Form::constant:
      if (placed.result_location.is_slot() && result_type(placed) == ir::Type::v128) {
        emit_constant(reg::vector_scratch, 0);
        emit_move({reg::vector_scratch, placed.result_location, ir::Type::v128});
      } else {
        emit_constant(placed.result_location, instruction.immediate);
      }
      break;
    case Form::type_address:
      a_.movabs(placed.result.as<x86::Gp>(), 0);
      code_.relocations.push_back({Relocation::Kind::type,
                                   static_cast<uint32_t>(a_.offset() - word_size),
                                   instruction.immediate});
      break;
    case Form::set_condition:
      a_.set(instruction.condition, placed.result.as<x86::Gp>().r8());
      a_.movzx(placed.result.as<x86::Gp>(), placed.result.as<x86::Gp>().r8());
      break;
    case Form::set_byte:
      a_.set(instruction.condition, placed.result.as<x86::Gp>().r8());
      break;
    case Form::select:
      emit_select(placed);
      break;
    case Form::widening:
      emit_widening(placed);
      break;
    case Form::truncate: {
      // Out of range it gives the least integer, the only one from which subtracting 1 overflows.
      emit_plain(placed);
      a_.cmp(placed.result.as<x86::Gp>(), 1);
      detours_.push_back(
          {a_.newLabel(), &instruction, a_.newLabel(), placed.result, placed.operands[0]});
      jump_if(Condition::kOverflow, detours_.back().entry);
      a_.bind(detours_.back().resume);
      break;
    }
    case Form::atomic:
      emit_atomic(placed);
      break;
    case Form::fence:
      // Any locked instruction is a fence, and a cheaper one than mfence.
      a_.lock().or_(x86::dword_ptr(x86::rsp), 0);
      break;
    case Form::trap_if:
      jump_if(instruction.condition, add_detour(instruction));
      if (!placed.arguments.empty()) {
        detours_.back().source = placed.operands[0];
      }
      break;
    default:
      emit_common(placed);
  }
}

void Emitter::emit(Mnemonic mnemonic, std::span<const Operand> operands, ir::SiteId site) {
  record_point(a_.offset() + 1, site);
  a_.emitOpArray(mnemonic, operands.data(), operands.size());
  if (!selection_.constants.empty() && std::ranges::any_of(operands, is_pooled)) {
    // Whatever follows a pooled constant is one more byte: an immediate, or the mask of a blend.
    const bool has_byte = !is_pooled(operands.back());
    relaxation_.refer_to_data(offset() - displacement_size - (has_byte ? 1 : 0));
  }
}

void Emitter::emit_plain(const Placed& placed) {
  const Mnemonic mnemonic = placed.instruction->mnemonic;
  if (mnemonic == Inst::kIdCmp && placed.operands[0].isReg() &&
      placed.operands[1] == asmjit::Imm{0}) {
    a_.emit(Inst::kIdTest, placed.operands[0], placed.operands[0]);
    return;
  }
  std::array<Operand, asmjit::Globals::kMaxOpCount> operands{placed.result};
  size_t count = placed.result.isNone() ? 0 : 1;
  ir::SiteId site = ir::no_site;
  for (size_t position = 0; position < placed.arguments.size(); ++position) {
    operands[count++] = placed.operands[position];
    site = std::min(site, placed.arguments[position].site);
  }
  emit(mnemonic, {operands.data(), count}, site);
}

void Emitter::emit_destructive(Placed& placed) {
  const Mnemonic mnemonic = placed.instruction->mnemonic;
  std::array<Operand, most_arguments>& operands = placed.operands;
  ir::SiteId first_site = ir::no_site;
  ir::SiteId last_site = placed.arguments.back().site;
  if (placed.instruction->form == Form::commutative && !mentions(operands[0], placed.result) &&
      mentions(operands[1], placed.result)) {
    std::swap(operands[0], operands[1]);
    std::swap(first_site, last_site);
  }

  if (operands[0] != placed.result) {
    if (mnemonic == Inst::kIdAdd && operands[0].isReg() && !operands[1].isMem()) {
      const x86::Gp base = operands[0].as<x86::Gp>().r64();
      a_.lea(placed.result.as<x86::Gp>(),
             operands[1].isReg()
                 ? x86::ptr(base, operands[1].as<x86::Gp>().r64())
                 : x86::ptr(base, operands[1].as<asmjit::Imm>().valueAs<int32_t>()));
      return;
    }
    const bool is_vector = reg::is_vector(placed.result_location.reg());
    emit(is_vector ? Inst::kIdVmovups : Inst::kIdMov, std::array{placed.result, operands[0]},
         first_site);
  }
  operands[0] = placed.result;
  emit(mnemonic, {operands.data(), placed.arguments.size()}, last_site);
}

void Emitter::emit_select(Placed& placed) {
  Condition condition = placed.instruction->condition;
  if (placed.locations[1] == placed.result_location) {
    std::swap(placed.locations[0], placed.locations[1]);
    std::swap(placed.operands[0], placed.operands[1]);
    condition = x86::negateCond(condition);
  }
  const ir::Type type = result_type(placed);
  emit_move({placed.locations[0], placed.result_location, type});
  if (is_integer(type)) {
    a_.emit(Inst::cmovccFromCond(condition), placed.result, placed.operands[1]);
    return;
  }
  const Label done = a_.newLabel();
  jump_if(x86::negateCond(condition), done);
  emit_move({placed.locations[1], placed.result_location, type});
  a_.bind(done);
}

void Emitter::emit_widening(const Placed& placed) {
  const Instruction& instruction = *placed.instruction;
  const x86::Gp low = sized(reg::rax, instruction.result_size);
  const x86::Gp high = sized(reg::rdx, instruction.result_size);
  emit_move({placed.locations[0], reg::rax, ir::Type::i64});
  if (instruction.mnemonic == Inst::kIdIdiv) {
    a_.emit(instruction.result_size == word_size ? Inst::kIdCqo : Inst::kIdCdq, high, low);
  } else if (instruction.mnemonic == Inst::kIdDiv) {
    a_.xor_(x86::edx, x86::edx);
  }
  a_.emit(instruction.mnemonic, high, low, placed.operands[1]);
  emit_move({static_cast<Register>(instruction.immediate), placed.result_location, ir::Type::i64});
}

void Emitter::emit_detour(const Detour& detour) {
  if (detour.instruction->form == Form::truncate) {
    emit_saturation(detour);
  } else {
    EmitterBase::emit_detour(detour);
  }
}

// The result is the least integer, which is right unless the source is positive or a NaN.
void Emitter::emit_saturation(const Detour& detour) {
  const auto& result = detour.result.as<x86::Gp>();
  const bool is_single = detour.instruction->mnemonic == Inst::kIdVcvttss2si;
  const Label is_nan = a_.newLabel();
  emit_constant(reg::vector_scratch, 0);
  a_.emit(is_single ? Inst::kIdVucomiss : Inst::kIdVucomisd, detour.source,
          xmm(reg::vector_scratch));
  jump_if(Condition::kParityEven, is_nan);
  jump_if(Condition::kUnsignedLT, detour.resume);
  a_.not_(result);
  jump(detour.resume);
  a_.bind(is_nan);
  a_.xor_(result.r32(), result.r32());
  jump(detour.resume);
}

// May change the flags.
void Emitter::emit_constant(Location to, uint64_t bits) {
  const auto number = static_cast<int64_t>(bits);
  if (to.is_slot() && !std::in_range<int32_t>(number)) {
    a_.mov(scratch, number);
    emit_move({reg::scratch, to, ir::Type::i64});
  } else if (to.is_slot()) {
    a_.emit(Inst::kIdMov, operand_at(to, word_size), number);
  } else if (reg::is_vector(to.reg())) {
    a_.vxorps(xmm(to.reg()), xmm(to.reg()), xmm(to.reg()));
  } else if (bits == 0) {
    a_.xor_(gp(to.reg()).r32(), gp(to.reg()).r32());
  } else {
    a_.mov(sized(to.reg(), bits <= UINT32_MAX ? sizeof(uint32_t) : word_size), number);
  }
}

// An integer is always stored whole, so a slot keeps an i32 zero-extended too.
void Emitter::emit_move(const regalloc::Move& move) {
  if (move.from == move.to) {
    return;
  }
  const bool is_wide = move.type == ir::Type::v128;
  if (move.from.is_slot() && move.to.is_slot()) {
    const Register temporary = is_integer(move.type) ? reg::vector_scratch : reg::scratch;
    const ir::Type type = is_integer(move.type) ? ir::Type::f64 : ir::Type::i64;
    for (uint32_t offset = 0; offset < (is_wide ? 2U : 1U) * word_size; offset += word_size) {
      emit_move({Location::slot(move.from.offset() + offset), temporary, type});
      emit_move({temporary, Location::slot(move.to.offset() + offset), type});
    }
    return;
  }

  Mnemonic mnemonic = move.is_swap ? Inst::kIdXchg : Inst::kIdMov;
  if (!is_integer(move.type)) {
    const bool has_slot = move.from.is_slot() || move.to.is_slot();
    const Mnemonic to_memory = is_wide ? Inst::kIdVmovups : Inst::kIdVmovsd;
    mnemonic = has_slot ? to_memory : Inst::kIdVmovaps;
  }
  const bool is_narrow = move.type == ir::Type::i32 && move.to.is_register() && !move.is_swap;
  const uint8_t scalar_size = is_narrow ? sizeof(uint32_t) : word_size;
  const uint8_t size = is_wide ? sizeof(ir::VectorBits) : scalar_size;
  a_.emit(mnemonic, operand_at(move.to, size), operand_at(move.from, size));
}

void Emitter::emit_data() {
  if (!selection_.constants.empty()) {
    relaxation_.align(sizeof(ir::VectorBits));
    a_.bind(constants_);
    a_.embed(selection_.constants.data(), selection_.constants.size() * sizeof(ir::VectorBits));
  } else if (!jump_tables_.empty()) {
    relaxation_.align(word_size);
  }
  for (const auto& [id, label] : jump_tables_) {
    a_.bind(label);
    for_each_case(id, [this](ir::BlockId block) {
      const uint32_t target = assembly_.offset_of(label_of(block));
      code_.relocations.push_back({Relocation::Kind::own_code, offset(), target});
      a_.embedUInt64(0);
    });
  }
}

std::vector<uint8_t> Emitter::finish() {
  std::vector<uint8_t> bytes = relaxation_.finish();
  for (SitePoint& point : points_) {
    point.offset = relaxation_.moved(point.offset);
  }
  for (Relocation& relocation : code_.relocations) {
    relocation.offset = relaxation_.moved(relocation.offset);
    if (relocation.kind == Relocation::Kind::own_code) {
      relocation.value = relaxation_.moved(static_cast<uint32_t>(relocation.value));
    }
  }
  return bytes;
}

}  // namespace backstop::jit::x64
