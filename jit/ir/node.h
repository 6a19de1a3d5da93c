// The nodes of the IR. A node is an operation and, if it has one, its single result.
//
// Numeric nodes, loads and stores are named by Wasm opcodes, so the opcode table and the runtime's
// semantics describe them too. References and host addresses are i64. An i32 is always held
// zero-extended, so it can serve as an index without conversion.
#pragma once

#include <cstdint>

#include "runtime/module/opcode.h"

namespace backstop::jit::ir {

enum class Value : uint32_t {};
enum class BlockId : uint32_t {};
enum class Variable : uint32_t {};
enum class SiteId : uint32_t {};
enum class LoopId : uint32_t {};

inline constexpr Value no_value{UINT32_MAX};
inline constexpr BlockId no_block{UINT32_MAX};
inline constexpr SiteId no_site{UINT32_MAX};
inline constexpr BlockId entry_block{0};

enum class Type : uint8_t { none, i32, i64, f32, f64, v128 };

constexpr bool is_integer(Type type) {
  return type == Type::i32 || type == Type::i64;
}

constexpr Type type_of(rt::Representation representation) {
  switch (representation) {
    case rt::Representation::i32:
      return Type::i32;
    case rt::Representation::f32:
      return Type::f32;
    case rt::Representation::f64:
      return Type::f64;
    case rt::Representation::v128:
      return Type::v128;
    default:
      return Type::i64;
  }
}

// The load and the store of a whole value.
struct WholeAccess {
  rt::Opcode load;
  rt::Opcode store;
};

constexpr WholeAccess whole_access(Type type) {
  using enum rt::Opcode;
  switch (type) {
    case Type::i32:
      return {i32_load, i32_store};
    case Type::f32:
      return {f32_load, f32_store};
    case Type::f64:
      return {f64_load, f64_store};
    case Type::v128:
      return {v128_load, v128_store};
    default:
      return {i64_load, i64_store};
  }
}

enum class Op : uint8_t {
#define BACKSTOP_IR_OP(name, ...) name,
#include "jit/ir/ops.def"
};

struct Node {
  Op op;
  Type type = Type::none;
  rt::Opcode opcode = rt::Opcode::nop;
  // A load or store scales its index by 2 to this power.
  uint8_t shift = 0;
  // A load or store in a guarded memory: a fault is a trap.
  bool may_fault = false;
  // A load of the size or the start of a memory or table. It cannot fail, and no store changes it.
  bool is_extent = false;
  // A call whose exception leaves the function, and every frame inlined at its site.
  bool propagates = false;
  SiteId site = no_site;
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  uint64_t immediate = 0;

  bool is(rt::Opcode numeric) const { return op == Op::numeric && opcode == numeric; }

  Variable variable() const { return static_cast<Variable>(immediate); }
};

// Where the immediate of a trap_if has the number to add to its subject.
inline constexpr unsigned subject_offset_shift = 32;

}  // namespace backstop::jit::ir
