// The ways to cut a segment that cannot have one register throughout.
//
// Each returns disjoint parts, which last until the next call. What they leave out is spilled, and
// has no use that needs a register.
#pragma once

#include <optional>
#include <span>

#include "jit/regalloc/code_map.h"
#include "jit/regalloc/occupancy.h"
#include "jit/regalloc/region.h"
#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

struct Part {
  std::span<const Range> ranges;
  std::span<const Use> uses;
  bool is_region = false;  // Clear of the obstacles that it was cut around.
};

// What a region must avoid.
struct Obstacles {
  bool calls = false;
  Register reg = no_register;  // Wherever this is taken.
  // For halving: whatever holds this position strictly inside.
  Position cut = 0;
};

class Splitter {
 public:
  Splitter(const MachineFunction& function, const CodeMap& map, const Occupancy& occupancy)
      : function_(function), map_(map), occupancy_(occupancy) {}

  // A part for each outermost inner loop that has uses, and one for the rest. Nothing if there is
  // no such loop.
  std::span<const Part> around_loops(const Segment& segment);

  // The most profitable region that avoids the obstacles, and local parts for the other uses.
  std::span<const Part> around(const Segment& segment, Obstacles obstacles);

  // A part for each run of uses in a block that no call interrupts. A segment that is already one
  // such run is halved at its widest gap, or shrinks to its one instruction.
  std::span<const Part> locally(const Segment& segment);

 private:
  struct Gathered {
    void add(const Range& range, std::span<const Use> within);

    Buffer<Range> ranges;
    Buffer<Use> uses;
  };

  ir::LoopId enclosing_loop(const Segment& segment) const;
  ir::LoopId child_around(ir::LoopId parent, ir::LoopId loop) const;
  bool is_blocked(Position from, Position to) const;
  void weigh(BlockId id, const Range& range, std::span<const Use> uses);
  void carve(const Range& range, std::span<const Use> uses, bool enters, bool leaves);
  // Leaves `gathered` empty.
  void take_part(Gathered& gathered, bool is_region);

  const MachineFunction& function_;
  const CodeMap& map_;
  const Occupancy& occupancy_;
  std::optional<Region> region_;
  Obstacles obstacles_;
  Buffer<Part> parts_;
  Gathered in_region_;
  List<Gathered> groups_;
  List<ir::LoopId> grouped_loops_;
  IndexList<ir::LoopId, uint32_t> group_of_loop_;  // All 0 between calls.
};

}  // namespace backstop::jit::regalloc
