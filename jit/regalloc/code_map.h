// The blocks, calls and loops at each position. Running totals answer for a range in constant time,
// however many blocks it runs through.
#pragma once

#include <cstdint>

#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

class CodeMap {
 public:
  explicit CodeMap(const MachineFunction& function);

  BlockId block_at(Position position) const { return places_[instruction_at(position)].block; }

  bool has_call(Position from, Position to) const { return calls_before(from) != calls_before(to); }

  // The frequencies of the blocks that call within the positions, added up.
  float call_frequency(Position from, Position to) const {
    const uint32_t first = calls_before(from);
    const uint32_t end = calls_before(to);
    return first == end ? 0 : static_cast<float>(calls_[end - 1].through - calls_[first].before);
  }

  // The frequencies of the blocks with numbers from `first` up to `end`, added up.
  float frequency(uint32_t first, uint32_t end) const {
    return static_cast<float>(frequency_before_[end] - frequency_before_[first]);
  }

  float average_frequency() const { return average_frequency_; }

  // The start of the next block whose innermost loop is not that of `block`.
  Position next_change_of_loop(BlockId block) const { return changes_of_loop_[block]; }

 private:
  struct Place {
    BlockId block;
    uint32_t calls_before;
  };
  // The total frequency of the blocks that call, up to this call's block and with it.
  struct Call {
    double before;
    double through;
  };

  // Those that clobber before the position.
  uint32_t calls_before(Position position) const {
    constexpr Position to_next = positions_per_instruction - 1 - clobber_position(InstructionId{0});
    return places_[instruction_at(position + to_next)].calls_before;
  }

  IndexList<InstructionId, Place> places_;  // And one past the last.
  Buffer<Call> calls_;
  List<double> frequency_before_;
  float average_frequency_ = 0;  // Of a block.
  IndexList<BlockId, Position> changes_of_loop_;
};

}  // namespace backstop::jit::regalloc
