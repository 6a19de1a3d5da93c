#include "jit/ir/builder.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "jit/ir/integer_ops.h"

namespace backstop::jit::ir {
namespace {

Type result_type(rt::Opcode opcode) {
  const std::optional<rt::Representation> result = rt::info(opcode).result;
  return result ? type_of(*result) : Type::none;
}

}  // namespace

Builder::Builder(Function& function)
    : function_(function),
      instance_(function.add({.op = Op::instance, .type = Type::i64})),
      memory_base_(function.add({.op = Op::memory_base, .type = Type::i64})),
      no_index_(function.constant(Type::i32, 0)) {
  start(add_block());
}

Variable Builder::add_variable(Type type) {
  // A block of three bytes can ask for a thousand, which need never become nodes.
  function_.budget.spend(1);
  known_.append({});
  return function_.variables.append(type);
}

Value Builder::get(Variable variable) {
  if (known_[variable].chain != chain_) {
    const Type type = function_.variables[variable];
    known_[variable] = {append({.op = Op::get_variable, .type = type, .immediate = raw(variable)}),
                        chain_};
  }
  return known_[variable].value;
}

void Builder::set(Variable variable, Value value) {
  if (!known_[variable].is_unwritten) {
    unwritten_.push_back(variable);
  }
  known_[variable] = {value, chain_, true};
}

void Builder::write_variables() {
  for (const Variable variable : unwritten_) {
    Known& known = known_[variable];
    append({.op = Op::set_variable, .immediate = raw(variable)}, {&known.value, 1});
    known.is_unwritten = false;
  }
  unwritten_.clear();
}

void Builder::retire_variables(Variable first) {
  for (; !unwritten_.empty() && unwritten_.back() >= first; unwritten_.pop_back()) {
    known_[unwritten_.back()] = {};
  }
}

Value Builder::numeric(rt::Opcode opcode, std::span<const Value> operands, uint8_t lane) {
  return append(
      {.op = Op::numeric, .type = result_type(opcode), .opcode = opcode, .immediate = lane},
      operands);
}

Value Builder::integer(rt::Opcode i32_opcode, Value left, Value right) {
  return numeric(with_type(i32_opcode, type(left)), {left, right});
}

Value Builder::integer(rt::Opcode i32_opcode, Value left, uint64_t right) {
  return integer(i32_opcode, left, constant(type(left), right));
}

Value Builder::widen(Value integer) {
  return type(integer) == Type::i32 ? numeric(rt::Opcode::i64_extend_i32_u, {integer}) : integer;
}

Value Builder::select(Value condition, Value if_true, Value if_false) {
  return append({.op = Op::select, .type = type(if_true)},
                std::array{condition, if_true, if_false});
}

Value Builder::index_of(const Address& address) const {
  return address.index == no_value ? no_index_ : address.index;
}

[[gnu::always_inline]] inline Node Builder::access(Op op, rt::Opcode opcode,
                                                   const Address& address) {
  return {.op = op,
          .type = rt::info(opcode).result ? result_type(opcode) : Type::none,
          .opcode = opcode,
          .shift = address.shift,
          .may_fault = address.may_fault,
          .is_extent = address.is_extent,
          .site = address.may_fault ? site() : no_site,
          .immediate = address.displacement};
}

Value Builder::load(rt::Opcode opcode, const Address& address) {
  return append(access(Op::load, opcode, address), std::array{address.base, index_of(address)});
}

Value Builder::load(Type type, const Address& address) {
  return load(whole_access(type).load, address);
}

void Builder::store(rt::Opcode opcode, const Address& address, Value value) {
  append(access(Op::store, opcode, address), std::array{address.base, index_of(address), value});
}

void Builder::store(const Address& address, Value value) {
  store(whole_access(type(value)).store, address, value);
}

Value Builder::atomic(rt::Opcode opcode, const Address& address, std::span<const Value> values) {
  List<Value> operands{address.base, index_of(address)};
  operands.insert(operands.end(), values.begin(), values.end());
  return append(access(Op::atomic, opcode, address), operands);
}

void Builder::trap_if(Value condition, rt::TrapKind kind) {
  append({.op = Op::trap_if, .site = site(), .immediate = raw(kind)}, {&condition, 1});
}

void Builder::trap_if(Value condition, rt::TrapKind kind, Value subject, uint32_t offset) {
  const uint64_t immediate = uint64_t{offset} << subject_offset_shift | raw(kind);
  append({.op = Op::trap_if, .site = site(), .immediate = immediate},
         std::array{condition, subject});
}

Value Builder::call_operation(Operation operation, Type result,
                              std::initializer_list<Value> arguments) {
  List<Value> operands{instance_};
  operands.insert(operands.end(), arguments);
  return append(
      {.op = Op::call_operation, .type = result, .site = site(), .immediate = raw(operation)},
      operands);
}

BlockId Builder::add_cold_block() {
  const BlockId block = add_block();
  function_.blocks[block].is_cold = true;
  return block;
}

void Builder::start(BlockId block) {
  ++chain_;
  const Block& started = function_.blocks[block];
  if (started.predecessors.size() != 1 ||
      function_.blocks[started.predecessors.front()].successors.size() != 1) {
    continue_in(block);
    return;
  }
  current_ = started.predecessors.front();
  Block& reopened = function_.blocks[current_];
  reopened.nodes.pop_back();
  reopened.successors.clear();
  reopened.is_cold |= started.is_cold;
}

void Builder::start_loop(BlockId header) {
  ++chain_;
  make_current(header);
}

void Builder::continue_in(BlockId block) {
  // A value that is read through its variable is counted by promote_variables, which bounds how
  // many are live across how many blocks.
  constexpr size_t longest_chain = 64;
  if (order_.size() % longest_chain == 0) {
    ++chain_;
  }
  Block& next = function_.blocks[block];
  const auto is_cold = [&](BlockId predecessor) { return function_.blocks[predecessor].is_cold; };
  next.is_cold |= block != entry_block && std::ranges::all_of(next.predecessors, is_cold);
  make_current(block);
}

void Builder::make_current(BlockId block) {
  constexpr size_t usual_length = 8;
  current_ = block;
  order_.push_back(block);
  function_.blocks[block].nodes.reserve(usual_length);
}

void Builder::terminate(const Node& terminator, std::span<const Value> operands,
                        std::span<const BlockId> successors) {
  if (successors.empty()) {
    retire_variables(Variable{0});
  }
  write_variables();
  append(terminator, operands);
  function_.blocks[current_].successors.assign(successors.begin(), successors.end());
  for (const BlockId successor : successors) {
    function_.blocks[successor].predecessors.push_back(current_);
  }
  current_ = no_block;
}

void Builder::jump(BlockId target) {
  terminate({.op = Op::jump}, {}, {&target, 1});
}

void Builder::branch(Value condition, BlockId if_true, BlockId if_false) {
  terminate({.op = Op::branch}, {&condition, 1}, std::array{if_true, if_false});
}

void Builder::jump_if(Value condition, BlockId target) {
  const BlockId next = add_block();
  branch(condition, target, next);
  continue_in(next);
}

void Builder::jump_unless(Value condition, BlockId target) {
  const BlockId next = add_block();
  branch(condition, next, target);
  continue_in(next);
}

void Builder::count(std::span<const uint32_t> counts) {
  if (std::ranges::any_of(counts, [](uint32_t runs) { return runs != 0; })) {
    function_.blocks[current_].first_count = static_cast<uint32_t>(function_.counts.size());
    function_.counts.insert(function_.counts.end(), counts.begin(), counts.end());
  }
}

void Builder::jump_table(Value index, std::span<const BlockId> targets,
                         std::span<const uint32_t> counts) {
  List<BlockId> successors;
  std::map<BlockId, uint32_t> positions;
  List<uint32_t> table;
  table.reserve(targets.size());
  for (const BlockId target : targets) {
    const auto [entry, is_new] = positions.emplace(target, successors.size());
    if (is_new) {
      successors.push_back(target);
    }
    table.push_back(entry->second);
  }
  if (successors.size() == 1) {
    jump(successors.front());
    return;
  }
  List<uint32_t> successor_counts(successors.size());
  for (size_t position = 0; position < counts.size(); ++position) {
    successor_counts[table[position]] += counts[position];
  }
  count(successor_counts);
  function_.jump_tables.push_back(std::move(table));
  terminate({.op = Op::jump_table, .immediate = function_.jump_tables.size() - 1}, {&index, 1},
            successors);
}

void Builder::trap(rt::TrapKind kind) {
  terminate({.op = Op::trap, .site = site(), .immediate = raw(kind)});
}

}  // namespace backstop::jit::ir
