#include "jit/arm64/emitter.h"

#include <array>
#include <bit>

namespace backstop::jit::arm64 {
namespace {

using regalloc::Move;

// An integer always moves whole, so a slot keeps an i32 zero-extended too.
Shape moved_shape(ir::Type type) {
  if (is_integer(type)) {
    return Shape::x;
  }
  return type == ir::Type::v128 ? Shape::q : Shape::d;
}

uint32_t moved_size(ir::Type type) {
  return type == ir::Type::v128 ? vector_bytes : word_size;
}

a64::Gp zero_operand(Shape shape) {
  return shape == Shape::w ? a64::Gp{a64::wzr} : a64::Gp{a64::xzr};
}

// asmjit lists a condition as a number, and of a modifier only the count.
const char* note_on(const Argument& argument) {
  static constexpr std::array conditions{"al", "nv", "eq", "ne", "hs", "lo", "mi", "pl",
                                         "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"};
  static constexpr std::array modifiers{"lsl",  "lsr",  "asr",  "ror",  "rrx",  "msl",  "uxtb",
                                        "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"};
  if (argument.kind == Argument::Kind::condition) {
    return conditions[argument.number];
  }
  return argument.kind == Argument::Kind::modifier ? modifiers[raw(argument.modifier)] : nullptr;
}

}  // namespace

bool Emitter::throws_to(ir::BlockId from, ir::BlockId to) const {
  const ir::Block& block = graph_.blocks[from];
  return graph_.nodes[block.terminator()].op == ir::Op::on_throw && block.successors.front() == to;
}

void Emitter::emit_block(ir::BlockId id) {
  // A block that is copied has several exits, each with pointers of its own.
  const List<ir::BlockId>& predecessors = graph_.blocks[id].predecessors;
  const bool has_one_way_in =
      predecessors.size() == 1 && layout_.copies[predecessors.front()] == ir::no_block;
  pointers_ = has_one_way_in ? pointers_at_exit_[predecessors.front()] : PointerCache{};
  holds_trail_ = predecessors.size() == 1 && throws_to(predecessors.front(), id);
  EmitterBase::emit_block(id);
}

asmjit::Operand Emitter::result_operand(const Instruction& instruction, Location location) {
  return location.is_slot()
             ? Operand{}
             : register_operand(location.reg(), instruction.result_shape, instruction.result_lane);
}

// An address may take instructions to compute. A slot's may be out of reach.
asmjit::Operand Emitter::operand_of(const Argument& argument, Location base, Location index) {
  switch (argument.kind) {
    case Argument::Kind::value:
      if (base.is_slot()) {
        return address_at(a64::sp, base.offset());
      }
      return register_operand(base.reg(), argument.shape, argument.lane);
    case Argument::Kind::zero:
      return zero_operand(argument.shape);
    case Argument::Kind::memory:
      return address_of(argument, base.reg(), index);
    case Argument::Kind::pointer:
      if (index.is_register()) {
        a_.add(helper, gp(base.reg()), gp(index.reg()), a64::lsl(argument.shift));
      }
      a_.add_offset(helper, index.is_register() ? helper : gp(base.reg()), argument.number);
      return a64::ptr(helper);
    case Argument::Kind::modifier:
      return asmjit::Imm{
          asmjit::arm::Shift{argument.modifier, static_cast<uint32_t>(argument.number)}};
    default:
      return asmjit::Imm{argument.number};
  }
}

// An i32 is held zero-extended, so an index is always added whole.
a64::Mem Emitter::address_of(const Argument& access, Register base, Location index) {
  const auto offset = static_cast<uint32_t>(access.number);
  if (!index.is_register()) {
    return a_.reach(gp(base), offset, access.size);
  }
  if (offset == 0 && (access.shift == 0 || access.shift == std::countr_zero(access.size))) {
    return a64::ptr(gp(base), gp(index.reg()), a64::lsl(access.shift));
  }
  if (base != reg::memory_base || access.shift != 0) {
    a_.add(helper, gp(base), gp(index.reg()), a64::lsl(access.shift));
    return a_.reach(helper, offset, access.size);
  }
  const auto [pointer, is_ready] = pointers_.look_up(index.reg());
  if (!is_ready) {
    a_.add(gp(pointer), memory_base, gp(index.reg()));
  }
  return a_.reach(gp(pointer), offset, access.size);
}

void Emitter::emit_instruction(const Placed& placed) {
  const Instruction& instruction = *placed.instruction;
  holds_trail_ =
      holds_trail_ && (instruction.form == Form::leave_frame || instruction.op == ir::Op::unwind);
  switch (instruction.form) {
    case Form::plain:
      emit_plain(placed, 0);
      break;
    case Form::probed_store:
      emit_probe(placed.arguments.back(), placed.operands[1]);
      emit_plain(placed, 0);
      break;
    case Form::accumulate:
      emit_move({placed.locations[0], placed.result_location, result_type(placed)});
      emit_plain(placed, 1);
      break;
    case Form::constant:
      emit_constant(placed.result_location, instruction.immediate);
      break;
    case Form::literal:
      emit_literal(placed);
      break;
    case Form::type_address:
      emit_type_address(placed);
      break;
    case Form::atomic:
      emit_atomic(placed);
      break;
    case Form::fence:
      a_.dmb(asmjit::Imm{a64::Predicate::DB::kISH});
      break;
    case Form::trap_if:
      emit_trap_test(placed);
      break;
    case Form::call:
      emit_common(placed);
      pointers_ = {};
      break;
    case Form::exit:
      pointers_at_exit_[block_] = pointers_;
      emit_common(placed);
      return;  // Copies of other blocks may have been placed since.
    default:
      emit_common(placed);
  }
  if (instruction.has_result) {
    pointers_.forget(placed.result_location);
  }
}

void Emitter::emit_plain(const Placed& placed, size_t first_argument) {
  std::array<Operand, asmjit::Globals::kMaxOpCount> operands{placed.result};
  size_t count = placed.instruction->has_result ? 1 : 0;
  for (size_t position = first_argument; position < placed.arguments.size(); ++position) {
    operands[count++] = placed.operands[position];
    record_point(offset() + 1, placed.arguments[position].site);
  }
  if (wants_listing_) {
    a_.setInlineComment(note_on(placed.arguments.back()));
  }
  a_.emitOpArray(placed.instruction->mnemonic, operands.data(), count);
}

void Emitter::emit_probe(const Argument& access, const Operand& address) {
  record_point(offset() + 1, access.site);
  if (access.size == vector_bytes) {
    a_.emit(Inst::kIdLdr_v, register_operand(reg::vector_helper, Shape::q), address);
  } else {
    a_.emit(unsigned_loads.of(access.size), zero_operand(general_shape(access.size)), address);
  }
}

// To a register.
void Emitter::emit_constant(Location to, uint64_t bits) {
  if (reg::is_vector(to.reg())) {
    a_.emit(Inst::kIdMovi_v, register_operand(to.reg(), Shape::d2), 0);
  } else {
    a_.emit(Inst::kIdMov, register_operand(to.reg(), bits <= UINT32_MAX ? Shape::w : Shape::x),
            bits);
  }
}

void Emitter::emit_moves(std::span<const Move> moves) {
  for (size_t position = 0; position < moves.size(); ++position) {
    if (position + 1 < moves.size() && emit_as_pair(moves[position], moves[position + 1])) {
      ++position;
    } else {
      emit_move(moves[position]);
    }
  }
}

// If they load, or store, two neighbouring slots.
bool Emitter::emit_as_pair(const Move& first, const Move& second) {
  constexpr uint32_t largest_scaled_offset = 63;
  const bool loads = first.from.is_slot();
  const auto slot = [&](const Move& move) { return loads ? move.from : move.to; };
  const auto held = [&](const Move& move) { return loads ? move.to : move.from; };
  const auto is_access = [&](const Move& move) {
    return slot(move).is_slot() && held(move).is_register();
  };
  const Shape shape = moved_shape(first.type);
  if (!is_access(first) || !is_access(second) || moved_shape(second.type) != shape ||
      first.to == second.to) {
    return false;
  }

  const bool is_ascending = slot(first) < slot(second);
  const Move& low = is_ascending ? first : second;
  const Move& high = is_ascending ? second : first;
  const uint32_t start = slot(low).offset();
  const uint32_t size = moved_size(first.type);
  if (slot(high).offset() != start + size || start % size != 0 ||
      start / size > largest_scaled_offset) {
    return false;
  }
  const Mnemonic general = loads ? Inst::kIdLdp : Inst::kIdStp;
  const Mnemonic vector = loads ? Inst::kIdLdp_v : Inst::kIdStp_v;
  a_.emit(shape == Shape::x ? general : vector, register_operand(held(low).reg(), shape),
          register_operand(held(high).reg(), shape), address_at(a64::sp, start));
  pointers_.forget(first.to);
  pointers_.forget(second.to);
  return true;
}

void Emitter::emit_move(const Move& move) {
  if (move.from == move.to) {
    return;
  }
  if (move.is_swap) {
    emit_move({move.to, reg::helper, move.type});
    emit_move({move.from, move.to, move.type});
    emit_move({reg::helper, move.from, move.type});
    return;
  }
  if (move.from.is_slot() && move.to.is_slot()) {
    const ir::Type type = move.type == ir::Type::v128 ? move.type : ir::Type::f64;
    emit_move({move.from, reg::vector_helper, type});
    emit_move({reg::vector_helper, move.to, type});
    return;
  }

  const bool is_general = is_integer(move.type);
  const auto access = [&](Mnemonic mnemonic, Location held, Location slot) {
    a_.emit(mnemonic, register_operand(held.reg(), moved_shape(move.type)),
            a_.reach(a64::sp, slot.offset(), moved_size(move.type)));
  };
  if (move.from.is_slot()) {
    access(is_general ? Inst::kIdLdr : Inst::kIdLdr_v, move.to, move.from);
  } else if (move.to.is_slot()) {
    access(is_general ? Inst::kIdStr : Inst::kIdStr_v, move.from, move.to);
  } else {
    a_.emit(is_general ? Inst::kIdMov : Inst::kIdMov_v, register_operand(move.to.reg(), Shape::b16),
            register_operand(move.from.reg(), Shape::b16));
  }
  pointers_.forget(move.to);
}

// From an immediate, a register or a slot.
void Emitter::load_integer(const a64::Gp& to, const Operand& source) {
  if (source.isMem()) {
    a_.ldr(to, a_.reach(a64::sp, source.as<a64::Mem>().offsetLo32(), word_size));
  } else if (source.isReg()) {
    a_.mov(to, source.as<a64::Gp>().x());
  } else {
    a_.emit(Inst::kIdMov, to, source);
  }
}

}  // namespace backstop::jit::arm64
