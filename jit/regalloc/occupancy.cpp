#include "jit/regalloc/occupancy.h"

#include <bit>

namespace backstop::jit::regalloc {
namespace {

constexpr Position word_bits = 64;

constexpr uint64_t bits_from(Position position) {
  return UINT64_MAX << (position % word_bits);
}
constexpr uint64_t bits_through(Position position) {
  return UINT64_MAX >> (word_bits - 1 - position % word_bits);
}

// Calls `visit(word, mask)` for each word of a range that is not empty, while it returns true.
template <typename Visit>
void for_each_word(Position from, Position to, Visit visit) {
  const Position last_word = (to - 1) / word_bits;
  uint64_t mask = bits_from(from);
  for (Position word = from / word_bits; word < last_word; ++word) {
    if (!visit(word, mask)) {
      return;
    }
    mask = UINT64_MAX;
  }
  visit(last_word, mask & bits_through(to - 1));
}

}  // namespace

Occupancy::Occupancy(const MachineFunction& function, RegisterSet registers)
    : row_length_(std::bit_width(registers)),
      taken_((function.instructions.size() * positions_per_instruction / word_bits + 1) *
             row_length_),
      starts_(taken_.size()),
      newest_record_(function.instructions.size()),
      next_call_(function.instructions.size() + 1, InstructionId{function.instructions.size()}) {
  records_.reserve(function.instructions.size());
  for (uint32_t number = function.instructions.size(); number-- > 0;) {
    const InstructionId id{number};
    const Instruction& instruction = function.instructions[id];
    next_call_[id] = instruction.is_call ? id : next_call_[InstructionId{number + 1}];
    for (RegisterSet rest = instruction.clobbers; rest != 0; rest &= rest - 1) {
      claim(lowest(rest), clobber_position(id), write_position(id), immovable);
    }
  }
}

RegisterSet Occupancy::free_among(RegisterSet candidates, Position from, Position to) const {
  for_each_word(from, to, [&](Position word, Word mask) {
    RegisterSet taken = 0;
    for (RegisterSet rest = candidates; rest != 0; rest &= rest - 1) {
      const Register reg = lowest(rest);
      taken |= static_cast<RegisterSet>((taken_[cell(word, reg)] & mask) != 0) << raw(reg);
    }
    candidates &= ~taken;
    return candidates != 0;
  });
  return candidates;
}

std::optional<Occupancy::Claim> Occupancy::first_claim(Register reg, Position from,
                                                       Position to) const {
  std::optional<Position> taken;
  for_each_word(from, to, [&](Position word, Word mask) {
    if (const Word bits = taken_[cell(word, reg)] & mask; bits != 0) {
      taken = word * word_bits + static_cast<Position>(std::countr_zero(bits));
    }
    return !taken;
  });
  if (!taken) {
    return std::nullopt;
  }

  Position word = *taken / word_bits;
  Word starts = starts_[cell(word, reg)] & bits_through(*taken);
  while (starts == 0) {
    starts = starts_[cell(--word, reg)];
  }
  const Position start = word * word_bits + static_cast<Position>(std::bit_width(starts)) - 1;
  const Record* record = &records_[newest_record_[instruction_at(start)]];
  while (record->reg != reg || record->from != start) {
    record = &records_[record->older];
  }
  return record->claim;
}

void Occupancy::claim(Register reg, Position from, Position to, SegmentId owner) {
  for_each_word(from, to, [&](Position word, Word mask) {
    taken_[cell(word, reg)] |= mask;
    return true;
  });
  starts_[cell(from / word_bits, reg)] |= Word{1} << (from % word_bits);
  uint32_t& newest = newest_record_[instruction_at(from)];
  records_.push_back({{owner, to}, from, newest, reg});
  newest = static_cast<uint32_t>(records_.size() - 1);
}

void Occupancy::release(Register reg, Position from, Position to) {
  for_each_word(from, to, [&](Position word, Word mask) {
    taken_[cell(word, reg)] &= ~mask;
    starts_[cell(word, reg)] &= ~mask;
    return true;
  });
}

}  // namespace backstop::jit::regalloc
