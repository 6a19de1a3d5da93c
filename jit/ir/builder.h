// Appends nodes and blocks to a function.
//
// A block is started once, after every block that has a forward edge to it, and ends with one
// terminator; the order of starting becomes the order of the function. A variable that is read
// before it is set holds zero.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "jit/ir/function.h"
#include "jit/ir/operation.h"
#include "runtime/module/trap_kind.h"

namespace backstop::jit::ir {

// base + (index << shift) + displacement
struct Address {
  Value base;
  uint32_t displacement = 0;
  Value index = no_value;
  uint8_t shift = 0;
  bool may_fault = false;
  bool is_extent = false;
};

class Builder {
 public:
  // Starts the entry block.
  explicit Builder(Function& function);

  Function& function() { return function_; }
  Type type(Value value) const { return function_.nodes[value].type; }

  // The instruction to which the nodes that follow belong.
  void set_position(rt::CodeOffset offset, SiteId inlined_at, bool is_substitute) {
    offset_ = offset;
    inlined_at_ = inlined_at;
    is_substitute_ = is_substitute;
    site_ = no_site;
  }
  SiteId site() {
    if (site_ == no_site) {
      site_ = function_.sites.append({offset_, inlined_at_, is_substitute_});
    }
    return site_;
  }

  Value instance() const { return instance_; }
  Value memory_base() const { return memory_base_; }
  Value constant(Type type, uint64_t bits) { return function_.constant(type, bits); }
  Value i32(uint32_t bits) { return constant(Type::i32, bits); }
  Value i64(uint64_t bits) { return constant(Type::i64, bits); }

  Variable add_variable(Type type);
  Value get(Variable variable);
  // Only the last value that a block gives to a variable becomes a node, when the block ends.
  void set(Variable variable, Value value);
  // Makes those nodes now.
  void write_variables();
  // Says that the newest variables, from `first` on, will be set before they are read again.
  void retire_variables(Variable first);

  [[gnu::always_inline]] Value append(Node node, std::span<const Value> operands = {}) {
    const Value value = function_.add(node, operands);
    function_.blocks[current_].nodes.push_back(value);
    return value;
  }
  Value numeric(rt::Opcode opcode, std::span<const Value> operands, uint8_t lane);
  Value numeric(rt::Opcode opcode, std::initializer_list<Value> operands, uint8_t lane = 0) {
    return numeric(opcode, std::span{operands.begin(), operands.size()}, lane);
  }
  // The form of an i32 instruction that suits the type of `left`.
  Value integer(rt::Opcode i32_opcode, Value left, Value right);
  Value integer(rt::Opcode i32_opcode, Value left, uint64_t right);
  Value is_zero(Value value) { return integer(rt::Opcode::i32_eq, value, 0); }
  Value widen(Value integer);
  Value select(Value condition, Value if_true, Value if_false);

  Value load(rt::Opcode opcode, const Address& address);
  Value load(Type type, const Address& address);
  Value load_word(Value base, uint32_t displacement) {
    return load(Type::i64, {base, displacement});
  }
  void store(rt::Opcode opcode, const Address& address, Value value);
  void store(const Address& address, Value value);
  Value atomic(rt::Opcode opcode, const Address& address, std::span<const Value> values);

  void trap_if(Value condition, rt::TrapKind kind);
  // The sum of the last two becomes Context::trap_subject.
  void trap_if(Value condition, rt::TrapKind kind, Value subject, uint32_t offset = 0);
  // The instance goes before `arguments`.
  Value call_operation(Operation operation, Type result, std::initializer_list<Value> arguments);

  BlockId add_block() { return function_.add_block(); }
  BlockId add_cold_block();
  // Whether every way to the current block leads through a cold one, since the last loop header.
  bool is_cold() const { return function_.blocks[current_].is_cold; }
  // If its one way in is a jump, the block that jumps goes on instead.
  void start(BlockId block);
  // For a block that will also have back edges.
  void start_loop(BlockId header);
  // Ends the current block.
  void terminate(const Node& terminator, std::span<const Value> operands = {},
                 std::span<const BlockId> successors = {});
  void jump(BlockId target);
  void branch(Value condition, BlockId if_true, BlockId if_false);
  // These two continue in a new block.
  void jump_if(Value condition, BlockId target);
  void jump_unless(Value condition, BlockId target);
  // `index` must be within `targets`. `counts` may have one for each, which count together for a
  // target that is named several times.
  void jump_table(Value index, std::span<const BlockId> targets, std::span<const uint32_t> counts);
  // Gives the current block its Function::counts, unless they are all 0.
  void count(std::span<const uint32_t> counts);
  void trap(rt::TrapKind kind);

  // Orders the blocks, and drops those that nothing reaches.
  void finish() { function_.reorder(order_); }

 private:
  // What a variable is known to hold throughout a chain of blocks with one way in.
  struct Known {
    Value value = no_value;
    uint32_t chain = 0;
    bool is_unwritten = false;
  };

  // Like `start`, for a block whose one predecessor is the block just ended.
  void continue_in(BlockId block);
  void make_current(BlockId block);
  Value index_of(const Address& address) const;
  Node access(Op op, rt::Opcode opcode, const Address& address);

  Function& function_;
  List<BlockId> order_;
  BlockId current_ = no_block;
  IndexList<Variable, Known> known_;
  List<Variable> unwritten_;
  uint32_t chain_ = 0;
  rt::CodeOffset offset_{};
  SiteId inlined_at_ = no_site;
  bool is_substitute_ = false;
  SiteId site_ = no_site;
  Value instance_;
  Value memory_base_;
  Value no_index_;
};

}  // namespace backstop::jit::ir
