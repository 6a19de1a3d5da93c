#include "jit/opt/frame_variables.h"

#include <algorithm>
#include <array>
#include <optional>

namespace backstop::jit::opt {

using namespace ir;

void keep_in_frame(Function& function, std::span<const FrameVariable> variables) {
  if (variables.empty()) {
    return;
  }
  const Value base = function.add({.op = Op::frame_base, .type = Type::i64});
  const Value no_index = function.zero(Type::i32);
  IndexList<Variable, std::optional<uint32_t>> offsets(function.variables.size());
  List<Value> initializers;
  for (const auto& [variable, may_be_read_first] : variables) {
    const Type type = function.variables[variable];
    offsets[variable] = function.frame_bytes;
    if (may_be_read_first) {
      const std::array operands{base, no_index, function.zero(type)};
      initializers.push_back(function.add(
          {.op = Op::store, .opcode = whole_access(type).store, .immediate = function.frame_bytes},
          operands));
    }
    function.frame_bytes += type == Type::v128 ? sizeof(VectorBits) : sizeof(uint64_t);
  }

  for (const Value value : function.nodes.indices()) {
    Node& node = function.nodes[value];
    const bool is_read = node.op == Op::get_variable;
    if (!is_read && node.op != Op::set_variable) {
      continue;
    }
    if (const std::optional<uint32_t> offset = offsets[node.variable()]) {
      const WholeAccess access = whole_access(function.variables[node.variable()]);
      const std::array operands{base, no_index, is_read ? no_value : function.operand(value, 0)};
      function.set_operands(value, std::span{operands}.first(operands.size() - (is_read ? 1 : 0)));
      node.op = is_read ? Op::load : Op::store;
      node.opcode = is_read ? access.load : access.store;
      node.immediate = *offset;
    }
  }

  List<Value>& entry = function.blocks[entry_block].nodes;
  const auto is_parameter = [&](Value value) { return function.nodes[value].op == Op::parameter; };
  entry.insert(std::ranges::find_if_not(entry, is_parameter), initializers.begin(),
               initializers.end());
}

}  // namespace backstop::jit::opt
