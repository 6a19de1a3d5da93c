// Which registers are taken at which positions, and by what: a bit for each, so that asking costs
// one word for sixteen instructions.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

class Occupancy {
 public:
  // The owner of an instruction's clobbers.
  static constexpr SegmentId immovable{UINT32_MAX};

  struct Claim {
    SegmentId owner;
    Position to;
  };

  // Claims the clobbers of every instruction but calls, which has_call answers for. No
  // register beyond the highest of `registers` may be named.
  Occupancy(const MachineFunction& function, RegisterSet registers);

  bool has_call(Position from, Position to) const {
    // The first instruction that clobbers at or after `from`.
    const InstructionId first = instruction_at(from + positions_per_instruction - 2);
    return clobber_position(next_call_[first]) < to;
  }

  RegisterSet free_among(RegisterSet candidates, Position from, Position to) const;
  // The first claim on `reg` that overlaps the positions.
  std::optional<Claim> first_claim(Register reg, Position from, Position to) const;

  void claim(Register reg, Position from, Position to, SegmentId owner);
  void release(Register reg, Position from, Position to);

 private:
  using Word = uint64_t;

  // The claims that have begun at one instruction form a list, newest first.
  struct Record {
    Claim claim;
    Position from;
    uint32_t older;
    Register reg;
  };

  size_t cell(Position word, Register reg) const { return word * row_length_ + raw(reg); }

  size_t row_length_;  // These two have a row for each word of positions.
  List<Word> taken_;
  List<Word> starts_;
  IndexList<InstructionId, uint32_t> newest_record_;
  List<Record> records_;
  IndexList<InstructionId, InstructionId> next_call_;
};

}  // namespace backstop::jit::regalloc
