// Where values are live, and the unit that is given a location.
//
// Each instruction has four positions: it reads its operands at the first, clobbers at the second
// and writes its results from the third. A value can change location at the first two, by a move
// before the instruction; a change at the second leaves the old register readable.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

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

// Half-open. It may run through many blocks that are neighbours in the code.
struct Range {
  Position from;
  Position to;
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
inline constexpr BundleId no_bundle{UINT32_MAX};

// Part of a bundle that may be given one register. Wherever no segment has one, the bundle is in
// its spill slot. The ranges and uses are sorted, and live as long as the allocation does.
struct Segment {
  std::span<const Range> ranges;
  std::span<const Use> uses;
  BundleId bundle{};
  Register reg = no_register;
  uint8_t times_evicted = 0;
  bool crosses_call = false;
  uint32_t last_priced = 0;  // The last search for victims that counted it.
  uint32_t length = 0;       // In instructions.
  uint32_t block_count = 0;  // A block counts once for each range in it.
  float use_cost = 0;
  // What a register for the whole segment saves, and the same for each instruction that it covers.
  float benefit = 0;
  float weight = 0;
};

// Removes the uses that begin before `end` from the front of `uses`, and returns them.
inline std::span<const Use> take_before(std::span<const Use>& uses, Position end) {
  size_t count = 0;
  while (count < uses.size() && uses[count].from < end) {
    ++count;
  }
  return std::exchange(uses, uses.subspan(count)).first(count);
}

}  // namespace backstop::jit::regalloc
