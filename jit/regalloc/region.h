// Decides at which block boundaries a value is in its register, and at which it is on the stack.
//
// The edges that leave a branch form one boundary, as do those that enter a merge. Each block
// pulls its two boundaries towards the register or the stack, or ties them to each other, with the
// strength of its frequency. Boundaries then follow their strongest pull until none changes, which
// approximates the cut with the cheapest moves.
#pragma once

#include <cstdint>

#include "jit/regalloc/machine_function.h"

namespace backstop::jit::regalloc {

class Region {
 public:
  enum class Boundary : uint32_t {};

  explicit Region(const MachineFunction& function);

  Boundary entry(BlockId block) const { return ends_[block].entry; }
  Boundary exit(BlockId block) const { return ends_[block].exit; }

  // Forgets the last problem, in time proportional to its size.
  void clear();
  // Towards the register if `strength` is positive.
  void pull(Boundary boundary, float strength);
  void tie(Boundary first, Boundary second, float strength);
  void solve();

  bool is_in_register(Boundary boundary) const { return states_[boundary].side > 0; }

 private:
  static constexpr uint32_t no_tie = UINT32_MAX;

  struct Ends {
    Boundary entry;
    Boundary exit;
  };
  struct State {
    float pull = 0;
    uint32_t last_tie = no_tie;
    int8_t side = 0;
    bool is_queued = false;
  };
  struct Tie {
    Boundary other;
    float strength;
    uint32_t previous;
  };

  void enqueue(Boundary boundary);

  IndexList<BlockId, Ends> ends_;
  IndexList<Boundary, State> states_;
  Buffer<Tie> ties_;
  // These two are never shortened, so they also list what `clear` must reset.
  Buffer<Boundary> tied_;
  Buffer<Boundary> queue_;
};

}  // namespace backstop::jit::regalloc
