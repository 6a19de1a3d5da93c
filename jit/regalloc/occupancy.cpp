#include "jit/regalloc/occupancy.h"

#include <bit>

namespace backstop::jit::regalloc {

Footprint footprint_of(const Segment& segment, List<Patch>& storage) {
  const uint32_t first_word = segment.ranges.front().from / Patch::size;
  storage.resize(
      std::max<size_t>(storage.size(), segment.ranges.back().to / Patch::size + 1 - first_word));
  Patch* last = storage.data();
  *last = {0, first_word};
  for (const Range& range : segment.ranges) {
    Position from = range.from;
    do {
      const Patch patch = Patch::first_of(from, range.to);
      const bool is_same_word = patch.word == last->word;
      const Patch::Bits earlier = is_same_word ? last->bits : 0;
      last += is_same_word ? 0 : 1;
      *last = {earlier | patch.bits, patch.word};
      from = patch.end();
    } while (from < range.to);
  }
  return {storage.data(), last + 1};
}

Occupancy::Occupancy(const MachineFunction& function, RegisterSet registers)
    : row_length_(std::bit_width(registers)),
      taken_((function.instructions.size() * positions_per_instruction / Patch::size + 1) *
             row_length_),
      newest_claim_(taken_.size()) {
  claims_.reserve(function.instructions.size());
  for (const InstructionId id : function.instructions.indices()) {
    for (RegisterSet rest = function.instructions[id].clobbers; rest != 0; rest &= rest - 1) {
      claim(lowest(rest), Patch::first_of(clobber_position(id), write_position(id)), Owner{});
    }
  }
}

}  // namespace backstop::jit::regalloc
