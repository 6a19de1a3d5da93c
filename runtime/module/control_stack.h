// The blocks, `try` bodies and catch arms that are open at an instruction, and the meaning of a
// relative depth among them. Every operation takes constant time.
//
// One depth means three things. For a branch it names a label. For `rethrow` it names a catch arm,
// and so the slot that keeps that arm's exception. For `delegate` it names the region in which the
// search for a handler goes on:
//
//   depth  entry         rethrow   delegate
//   0      block         invalid   region 1
//   1      try           invalid   region 1, its own
//   2      catch arm     slot 0    the caller: an arm lies outside its own try, region 0
//   3      function      invalid   the caller
//
// The function decoder checks that an operation is valid before it asks for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/module/indices.h"
#include "runtime/module/instruction.h"
#include "runtime/module/regions.h"

namespace backstop::rt {

enum class ControlKind : uint8_t {
  function,
  block,
  loop,
  if_,
  else_,
  try_,
  catch_,
  catch_all,
  try_table,
};

struct ControlEntry {
  ControlKind kind = ControlKind::function;
  bool is_dead = false;         // It was opened by code that cannot run.
  bool is_unreachable = false;  // The code in it has branched, returned, thrown or trapped.
  CodeOffset offset{};          // Of the instruction that opened the block or began this arm.
  BlockType type;

  RegionIndex region = no_region;  // The innermost that sees an exception raised here.
  ClauseId clause;                 // A try's own region; in an arm, the clause that leads there.
  uint32_t open_arms = 0;          // Around the code here, this entry included.

  // The decoder's state at the opening.
  uint32_t operand_height = 0;
  uint32_t set_locals = 0;

  bool can_run() const { return !is_dead && !is_unreachable; }
  bool is_catch_arm() const {
    return kind == ControlKind::catch_ || kind == ControlKind::catch_all;
  }
  std::span<const ValueType> label_types() const {
    return kind == ControlKind::loop ? type.params : type.results;
  }
};

class ControlStack {
 public:
  bool empty() const { return entries_.empty(); }
  uint32_t size() const { return static_cast<uint32_t>(entries_.size()); }
  bool contains(LabelDepth depth) const { return raw(depth) < entries_.size(); }

  // Outermost first.
  std::span<const ControlEntry> entries() const { return entries_; }
  const ControlEntry& operator[](LabelDepth depth) const { return entries_.rbegin()[raw(depth)]; }
  const ControlEntry& innermost() const { return entries_.back(); }
  ControlEntry& innermost() { return entries_.back(); }

  // Leaves only the entry of a function's body.
  void begin_function(std::span<const ValueType> results, CodeOffset offset);

  // A `try` or `try_table` gets the next region, unless it cannot run.
  ControlEntry& open(ControlKind kind, BlockType type, CodeOffset offset);
  // Turns the innermost entry into its `else` arm or its next catch arm.
  void begin_arm(ControlKind kind, CodeOffset offset);
  void close() { entries_.pop_back(); }

  // `depth` must name a catch arm.
  ExceptionSlot rethrow_slot(LabelDepth depth) const {
    return ExceptionSlot{(*this)[depth].open_arms - 1};
  }
  // The `try` that delegates must have been closed, since its own label does not count.
  RegionIndex delegate_target(LabelDepth depth) const { return (*this)[depth].region; }

 private:
  std::vector<ControlEntry> entries_;
  uint32_t region_count_ = 0;
};

}  // namespace backstop::rt
