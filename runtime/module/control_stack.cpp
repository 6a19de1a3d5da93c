#include "runtime/module/control_stack.h"

namespace backstop::rt {

void ControlStack::begin_function(std::span<const ValueType> results, CodeOffset offset) {
  constexpr size_t usual_depth = 12;
  entries_.clear();
  entries_.reserve(usual_depth);
  region_count_ = 0;

  ControlEntry& body = entries_.emplace_back();
  body.offset = offset;
  body.type.results = results;
}

ControlEntry& ControlStack::open(ControlKind kind, BlockType type, CodeOffset offset) {
  ControlEntry& entry = entries_.emplace_back();
  const ControlEntry& outer = (*this)[LabelDepth{1}];
  entry.kind = kind;
  entry.is_dead = !outer.can_run();
  entry.offset = offset;
  entry.type = type;
  entry.region = outer.region;
  entry.open_arms = outer.open_arms;
  if ((kind == ControlKind::try_ || kind == ControlKind::try_table) && !entry.is_dead) {
    entry.region = RegionIndex{region_count_++};
    entry.clause.region = entry.region;
  }
  return entry;
}

void ControlStack::begin_arm(ControlKind kind, CodeOffset offset) {
  ControlEntry& entry = innermost();
  if (entry.kind == ControlKind::try_) {
    entry.region = (*this)[LabelDepth{1}].region;
    ++entry.open_arms;
  } else if (entry.is_catch_arm()) {
    ++entry.clause.position;
  }
  entry.kind = kind;
  entry.offset = offset;
  entry.is_unreachable = false;
}

}  // namespace backstop::rt
