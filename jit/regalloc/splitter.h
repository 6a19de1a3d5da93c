// The ways to cut a segment that cannot have one register throughout.
//
// Each returns parts that together cover the segment exactly, and that last until the next call.
#pragma once

#include <optional>
#include <span>

#include "jit/regalloc/occupancy.h"
#include "jit/regalloc/region.h"
#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

struct Part {
  enum class Kind : uint8_t {
    open,     // To be allocated afresh.
    region,   // Clear of the obstacles that it was cut around.
    spilled,  // No use in it needs a register.
  };

  Kind kind;
  std::span<const Range> ranges;
  std::span<const Use> uses;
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
  Splitter(const MachineFunction& function, const Occupancy& occupancy)
      : function_(function), occupancy_(occupancy) {}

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
    List<Range> ranges;
    List<Use> uses;
  };

  bool is_blocked(Position from, Position to) const;
  void weigh(const Range& range, std::span<const Use> uses);
  std::span<const Part> carve(const Segment& segment, bool has_region);
  void carve_range(const Range& range, std::span<const Use> uses, bool enters, bool leaves);
  // Leaves `gathered` empty.
  void take_part(Part::Kind kind, Gathered& gathered);
  void add_part(Part::Kind kind, std::span<const Range> ranges, std::span<const Use> uses);
  ir::LoopId enclosing_loop(const Segment& segment) const;

  const MachineFunction& function_;
  const Occupancy& occupancy_;
  std::optional<Region> region_;
  Obstacles obstacles_;
  List<Part> parts_;
  Gathered in_region_;
  Gathered spilled_;
  List<Gathered> groups_;
  List<ir::LoopId> grouped_loops_;
  IndexList<ir::LoopId, uint32_t> group_of_loop_;  // All 0 between calls.
};

}  // namespace backstop::jit::regalloc
