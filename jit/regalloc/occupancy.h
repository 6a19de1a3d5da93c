// Which registers are taken at which positions, and by what: a bit for each, so that asking costs
// one word for sixteen instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

// Some of the positions of one word.
struct Patch {
  using Bits = uint64_t;
  static constexpr Position size = 64;

  // The part of a range that lies in the word of `from`.
  static constexpr Patch first_of(Position from, Position to) {
    const Position count = std::min(to - from, size);
    return {(~Bits{0} >> (size - count)) << (from % size), from / size};
  }
  constexpr Position end() const { return (word + 1) * size; }

  Bits bits;
  uint32_t word;
};

// The positions of a segment, sorted, with at most one patch for each word.
using Footprint = std::span<const Patch>;

// `storage` only grows, and holds the result.
Footprint footprint_of(const Segment& segment, List<Patch>& storage);

// What holds a register: a segment, a local value that has none, or an instruction's clobber.
class Owner {
 public:
  Owner() = default;  // A clobber.
  explicit Owner(SegmentId segment) : bits_(raw(segment)) {}
  explicit Owner(VirtualRegister local) : bits_(first_local + raw(local)) {}

  bool is_clobber() const { return bits_ == clobber; }
  bool is_segment() const { return bits_ < first_local; }
  SegmentId segment() const { return SegmentId{bits_}; }
  VirtualRegister local() const { return VirtualRegister{bits_ - first_local}; }

 private:
  static constexpr uint32_t clobber = UINT32_MAX;
  static constexpr uint32_t first_local = uint32_t{1} << 31;

  uint32_t bits_ = clobber;
};

class Occupancy {
 public:
  // Claims the clobbers of every instruction but calls, which the CodeMap answers for. No register
  // beyond the highest of `registers` may be named.
  Occupancy(const MachineFunction& function, RegisterSet registers);

  Patch::Bits taken(Register reg, Patch patch) const {
    return taken_[cell(patch, reg)] & patch.bits;
  }
  bool is_free(Register reg, Position from, Position to) const {
    while (from < to) {
      const Patch patch = Patch::first_of(from, to);
      if (taken(reg, patch) != 0) {
        return false;
      }
      from = patch.end();
    }
    return true;
  }
  bool is_free(Register reg, Footprint footprint) const {
    for (const Patch& patch : footprint) {  // NOLINT(*-use-anyofallof): which unrolls, in vain.
      if (taken(reg, patch) != 0) {
        return false;
      }
    }
    return true;
  }

  // Whether `accepts(owner)` for whatever holds `reg` in the footprint. It may be asked again.
  template <typename Accepts>
  bool all_owners(Register reg, Footprint footprint, Accepts accepts) const {
    for (const Patch& patch : footprint) {
      uint32_t next = newest_claim_[cell(patch, reg)];
      for (Patch::Bits rest = taken(reg, patch); rest != 0; next = claims_[next].older) {
        if ((claims_[next].bits & rest) != 0 && !accepts(claims_[next].owner)) {
          return false;
        }
        rest &= ~claims_[next].bits;
      }
    }
    return true;
  }

  void claim(Register reg, Patch patch, Owner owner) {
    taken_[cell(patch, reg)] |= patch.bits;
    const auto number = claims_.size();
    claims_.append({patch.bits, owner, std::exchange(newest_claim_[cell(patch, reg)], number)});
  }
  void release(Register reg, Patch patch) { taken_[cell(patch, reg)] &= ~patch.bits; }

 private:
  // The claims on a register in a word form a list, newest first. One that was released stays in
  // it: a position that is taken belongs to the newest claim that has it.
  struct Claim {
    Patch::Bits bits = 0;
    Owner owner;
    uint32_t older = 0;
  };

  size_t cell(Patch patch, Register reg) const { return patch.word * row_length_ + raw(reg); }

  size_t row_length_;  // These two have a row for each word of positions.
  List<Patch::Bits> taken_;
  List<uint32_t> newest_claim_;
  Buffer<Claim> claims_;
};

}  // namespace backstop::jit::regalloc
