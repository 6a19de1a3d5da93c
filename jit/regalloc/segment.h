// Where values are live, and the unit that is given a location.
//
// Each instruction has four positions: it reads its operands at the first, clobbers at the second
// and writes its results from the third. A value can change location at the first two, by a move
// before the instruction; a change at the second leaves the old register readable.
#pragma once

#include <cstdint>

#include <span>

#include "jit/regalloc/machine_function.h"

namespace backstop::jit::regalloc {

using Position = uint32_t;
inline constexpr Position positions_per_instruction = 4;

constexpr Position read_position(InstructionId id) {
  return raw(id) * positions_per_instruction;
}
constexpr Position clobber_position(InstructionId id) {
  return read_position(id) + 1;
}
constexpr Position write_position(InstructionId id) {
  return read_position(id) + 2;
}
constexpr Position end_position(InstructionId id) {
  return read_position(id) + positions_per_instruction;
}
constexpr InstructionId instruction_at(Position position) {
  return InstructionId{position / positions_per_instruction};
}

inline Position start_of(const MachineBlock& block) {
  return read_position(block.first);
}
inline Position end_of(const MachineBlock& block) {
  return end_position(block.last);
}

// Half-open, and within one block.
struct Range {
  Position from;
  Position to;
  BlockId block;
  VirtualRegister value;
};

// An operand, with the positions over which it must stay in one place.
struct Use {
  Position from;
  Position to;
  OperandId operand;
  float spill_cost;  // Of going to memory for it.
};

enum class BundleId : uint32_t {};
enum class SegmentId : uint32_t {};

// Part of a bundle that stays in one location. Its ranges and uses are sorted, and live as long as
// the allocation does.
struct Segment {
  enum class State : uint8_t { waiting, in_register, spilled, split };

  std::span<const Range> ranges;
  std::span<const Use> uses;
  BundleId bundle{};
  State state = State::waiting;
  Register reg = no_register;
  uint8_t times_evicted = 0;
  uint32_t last_priced = 0;  // The last search for victims that counted it.

  // The same positions as the ranges, in fewer pieces that ignore the ends of blocks.
  std::span<const Range> cover{};
  bool crosses_call = false;
  uint32_t length = 0;  // In instructions.
  // What a register for the whole segment saves, and the same for each instruction that it covers.
  float benefit = 0;
  float weight = 0;
};

// Calls `visit(range, uses)` for each range of a segment, with the uses within it.
template <typename Visit>
void for_each_range(const Segment& segment, Visit visit) {
  auto next = segment.uses.begin();
  for (const Range& range : segment.ranges) {
    const auto first = next;
    while (next != segment.uses.end() && next->from < range.to) {
      ++next;
    }
    visit(range, std::span<const Use>{first, next});
  }
}

}  // namespace backstop::jit::regalloc
