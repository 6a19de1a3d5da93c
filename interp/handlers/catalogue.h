// Every handler that exists, found by the shapes of its steps.
//
// Each operation has a handler for operands in slots. Other shapes and fused steps exist only
// where they pay, and the translator asks before it uses one.

#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "interp/machine.h"
#include "interp/shape.h"
#include "runtime/module/golden_ratio.h"
#include "runtime/module/lasting.h"

namespace backstop::interp {

inline constexpr size_t max_fused_steps = 4;

struct CatalogueEntry {
  std::array<ShapeKey, max_fused_steps> steps;  // Those past the last are no_shape.
  Handler handler;
};

// A trie, whose edges lie in one hash table with linear probing. Translation follows several edges
// for each step, and every process fills the table once: std::unordered_map is slow at both.
class Catalogue {
 public:
  // A sequence of steps with which some entry begins.
  struct Prefix {
    uint16_t parent = 0;
    uint16_t followers = 0;  // The `bit_of` each step that extends it.
    ShapeKey last = no_shape;
    Handler handler = nullptr;  // Null unless the sequence is an entry itself.
  };

  static const Catalogue& get() {
    static const Catalogue& catalogue = rt::lasting(new Catalogue);
    return catalogue;
  }

  // `before` and one more step; null if no entry begins so. A null `before` is the empty sequence.
  const Prefix* extend(const Prefix* before, ShapeKey step) const {
    if (before != nullptr && (before->followers & bit_of(step)) == 0) {
      return nullptr;
    }
    const Prefix& prefix = prefixes_[position_of(number_of(before), step)];
    return prefix.last == no_shape ? nullptr : &prefix;
  }

  bool has_single(ShapeKey step) const { return singles_[rt::raw(step)]; }

 private:
  Catalogue();

  static uint16_t bit_of(ShapeKey step) {
    constexpr int all_but_four_bits = 60;
    return static_cast<uint16_t>(1U << ((rt::raw(step) * rt::golden_ratio) >> all_but_four_bits));
  }
  uint16_t number_of(const Prefix* prefix) const {
    return prefix == nullptr ? 0 : static_cast<uint16_t>(prefix - prefixes_.data() + 1);
  }
  // Where the prefix is, or else where it would go.
  size_t position_of(uint16_t parent, ShapeKey last) const {
    const uint64_t edge = (uint64_t{parent} << 32U) | rt::raw(last);
    const uint64_t mask = prefixes_.size() - 1;
    for (size_t position = (edge * rt::golden_ratio) >> std::countl_zero(mask);;
         position = (position + 1) & mask) {
      const Prefix& prefix = prefixes_[position];
      if ((prefix.last == last && prefix.parent == parent) || prefix.last == no_shape) {
        return position;
      }
    }
  }

  std::vector<Prefix> prefixes_;
  std::vector<bool> singles_;  // By key: whether the step has a handler to itself.
};

inline bool has_handler(Shape shape) {
  return Catalogue::get().has_single(key_of(shape));
}

// The parts of the catalogue, spread over source files so that they compile side by side.
std::span<const CatalogueEntry> scalar_handlers();
std::span<const CatalogueEntry> vector_handlers();
std::span<const CatalogueEntry> general_handlers();
std::span<const CatalogueEntry> fused_scalar_handlers();
std::span<const CatalogueEntry> fused_vector_handlers();

}  // namespace backstop::interp
