// The table of ops.def as C++, and the questions that passes ask of it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "jit/ir/node.h"

namespace backstop::jit::ir {

enum class Placement : uint8_t {
  floating,    // Belongs to no block, and is available everywhere.
  ordinary,    // Runs at its place in a block.
  terminator,  // Ends a block.
};

// A set of the bits below.
using Effects = uint8_t;

namespace effect {
inline constexpr Effects pure = 0;
// Of memory or of a variable.
inline constexpr Effects reads = 1U << 0U;
inline constexpr Effects writes = 1U << 1U;
inline constexpr Effects may_trap = 1U << 2U;
inline constexpr Effects may_throw = 1U << 3U;
// Runs other code, which needs stack and takes the caller-saved registers.
inline constexpr Effects calls = 1U << 4U;
}  // namespace effect

struct OpInfo {
  std::string_view name;
  Placement placement;
  Effects effects;
};

inline constexpr auto op_table = [] {
  using namespace effect;
  return std::array{
#define BACKSTOP_IR_OP(name, placement, effects) OpInfo{#name, Placement::placement, effects},
#include "jit/ir/ops.def"
  };
}();

constexpr const OpInfo& info(Op op) {
  return op_table[static_cast<size_t>(op)];
}
constexpr bool is_floating(Op op) {
  return info(op).placement == Placement::floating;
}
constexpr bool is_terminator(Op op) {
  return info(op).placement == Placement::terminator;
}
constexpr bool has_any(Op op, Effects effects) {
  return (info(op).effects & effects) != 0;
}
// A call that comes back, unlike a tail call.
constexpr bool is_call(Op op) {
  return has_any(op, effect::calls) && !is_terminator(op);
}

// Whether a run would be different without the node, even if nothing uses its result. No such node
// may change places with another, and no node that reads may be moved past one.
constexpr bool is_observable(const Node& node) {
  using namespace effect;
  return node.may_fault || is_terminator(node.op) ||
         has_any(node.op, writes | may_trap | may_throw);
}

}  // namespace backstop::jit::ir
