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

// Each row gives the operands, then the meaning of Node::immediate.
#define BACKSTOP_IR_OPS(OP)                                                                       \
  /* These five belong to no block, and are available everywhere. */                              \
  OP(constant)     /* the bits, or for a v128 its position in Function::vectors */                \
  OP(type_address) /* the address of a defined type, which listings leave out */                  \
  OP(instance)                                                                                    \
  OP(frame_base) /* of the Function::frame_bytes */                                               \
  OP(memory_base)                                                                                 \
                                                                                                  \
  OP(parameter)    /* the slot; only at the start of the entry block */                           \
  OP(phi)          /* a value for each predecessor */                                             \
  OP(get_variable) /* the variable; this and the next exist only until promote_variables */       \
  OP(set_variable) /* value; the variable */                                                      \
  OP(numeric)      /* as Node::opcode, but never trapping; the lane. A shuffle's third operand */ \
                   /* is its pattern. */                                                          \
  OP(select)       /* condition, if true, if false */                                             \
  OP(load)         /* base, index; the displacement */                                            \
  OP(store)        /* base, index, value; the displacement */                                     \
  OP(trap_if)      /* condition; the kind of trap */                                              \
  OP(poll)         /* checks the stack limit, to notice an interruption */                        \
  OP(leave_frame)  /* a code offset, to add to the trail of the pending exception */              \
  OP(call)         /* arguments; the index of a defined function */                               \
  OP(call_reference) /* a FunctionInstance, arguments */                                          \
  OP(call_operation) /* arguments; the Operation */                                               \
                                                                                                  \
  /* Terminators. */                                                                              \
  OP(jump)                                                                                        \
  OP(branch)     /* condition; to the first successor if it is not zero */                        \
  OP(jump_table) /* an index within the table; its position in Function::jump_tables */           \
  OP(on_throw)   /* directly after a call: to the first successor if it threw */                  \
  OP(tail_call)                                                                                   \
  OP(tail_call_reference)                                                                         \
  OP(ret)    /* the first result slot, if any */                                                  \
  OP(unwind) /* returns with the pending exception; as leave_frame, if it has an operand */       \
  OP(trap)   /* the kind of trap */

enum class Op : uint8_t {
#define BACKSTOP_ENUMERATOR(name) name,
  BACKSTOP_IR_OPS(BACKSTOP_ENUMERATOR)
#undef BACKSTOP_ENUMERATOR
};

constexpr bool is_floating(Op op) {
  return op <= Op::memory_base;
}
constexpr bool is_terminator(Op op) {
  return op >= Op::jump;
}
constexpr bool is_call(Op op) {
  return op >= Op::call && op <= Op::call_operation;
}

struct Node {
  Op op;
  Type type = Type::none;
  rt::Opcode opcode = rt::Opcode::nop;
  // A load or store scales its index by 2 to this power.
  uint8_t shift = 0;
  // A load or store in a guarded memory: a fault is a trap.
  bool may_fault = false;
  // A call whose exception leaves the function, and every frame inlined at its site.
  bool propagates = false;
  SiteId site = no_site;
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  uint64_t immediate = 0;

  bool is(rt::Opcode numeric) const { return op == Op::numeric && opcode == numeric; }

  Variable variable() const { return static_cast<Variable>(immediate); }

  // Whether the node matters even if its result is unused.
  bool has_effect() const {
    return op == Op::load ? may_fault : op == Op::set_variable || op >= Op::store;
  }
};

}  // namespace backstop::jit::ir
