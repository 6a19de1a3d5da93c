// Where an exception goes within one function, for both encodings.
//
// The clauses of a region are tried in order, then those of its parent, and so on up to the
// caller. A `try` that ends in `delegate` is a region with no clauses whose parent is the region
// that the delegate names. A parent always has a lower index than its child. Code that cannot
// run (function_decoder.h) adds nothing to the table.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/module/module.h"
#include "runtime/module/regions.h"

namespace backstop::rt {

class ControlStack;
struct Instruction;

struct Clause {
  std::optional<TagIndex> tag;  // Absent: catches everything, and gives no payload.
  bool gives_reference = false;
  // Set for a catch arm that some `rethrow` names.
  std::optional<ExceptionSlot> kept_in;

  bool needs_box() const { return gives_reference || kept_in.has_value(); }
};

struct Region {
  std::vector<Clause> clauses;
  RegionIndex parent = no_region;
  CodeOffset offset{};  // Of the `try` or `try_table`.
  std::optional<LabelDepth> delegate;
};

class HandlerTable {
 public:
  HandlerTable() = default;
  // Decodes the function, unless it has no handlers.
  HandlerTable(const Module& module, FunctionIndex function);

  // Builds an empty table as a decoder goes through the function. What it has recorded is final,
  // unless the function has a `rethrow`.
  void record(const Instruction& instruction, const ControlStack& control);

  const IndexVector<RegionIndex, Region>& regions() const { return regions_; }
  const Clause& clause(ClauseId id) const { return regions_[id.region].clauses[id.position]; }
  uint32_t exception_slot_count() const { return exception_slot_count_; }

  // The first clause, from `region` outwards, that catches everything or whose tag satisfies
  // `matches(TagIndex)`.
  template <typename Matches>
  std::optional<ClauseId> search(RegionIndex region, Matches matches) const {
    for (; region != no_region; region = regions_[region].parent) {
      const std::vector<Clause>& clauses = regions_[region].clauses;
      for (uint32_t position = 0; position < clauses.size(); ++position) {
        const std::optional<TagIndex> tag = clauses[position].tag;
        if (!tag || matches(*tag)) {
          return ClauseId{region, position};
        }
      }
    }
    return std::nullopt;
  }

 private:
  Region& add_region(const Instruction& opening);

  IndexVector<RegionIndex, Region> regions_;
  uint32_t exception_slot_count_ = 0;
};

}  // namespace backstop::rt
