#include "jit/ir/printer.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "jit/ir/integer_ops.h"
#include "jit/ir/operation.h"
#include "runtime/module/trap_kind.h"
#include "runtime/module/types.h"

namespace backstop::jit::ir {
namespace {

constexpr std::array<std::string_view, 6> type_names{"none", "i32", "i64", "f32", "f64", "v128"};

std::string operand_text(const Function& function, Value value) {
  const Node& node = function.nodes[value];
  if (node.op == Op::type_address) {
    return rt::to_string(*reinterpret_cast<const rt::DefinedType*>(node.immediate));
  }
  if (node.op != Op::constant) {
    return is_floating(node.op) ? std::string{info(node.op).name} : fmt::format("v{}", raw(value));
  }
  if (node.type == Type::v128) {
    const VectorBits& bits = function.vectors[node.immediate];
    return fmt::format("v128:{:#018x}{:016x}", bits[1], bits[0]);
  }
  return is_integer(node.type)
             ? fmt::to_string(sign_extended(node.type, node.immediate))
             : fmt::format("{}:{:#x}", type_names[raw(node.type)], node.immediate);
}

std::string immediate_text(const Function& function, const Node& node) {
  switch (node.op) {
    case Op::parameter:
    case Op::get_variable:
    case Op::set_variable:
    case Op::call:
    case Op::tail_call:
      return fmt::format(" #{}", node.immediate);
    case Op::numeric:
      return rt::info(node.opcode).immediates == rt::Immediates::lane
                 ? fmt::format(" lane={}", node.immediate)
                 : "";
    case Op::load:
    case Op::store:
    case Op::atomic:
      return fmt::format(" offset={} scale={}", node.immediate, 1 << node.shift);
    case Op::trap:
    case Op::trap_if:
      return fmt::format(" \"{}\"", rt::describe(static_cast<rt::TrapKind>(node.immediate)));
    case Op::high_product:
      return node.immediate != 0 ? " signed" : "";
    case Op::call_operation:
      return fmt::format(" {}", operation_names[node.immediate]);
    case Op::jump_table:
      return fmt::format(" [{}]", fmt::join(function.jump_tables[node.immediate], " "));
    default:
      return "";
  }
}

std::string node_text(const Function& function, Value value) {
  const Node& node = function.nodes[value];
  std::string text = "  ";
  if (node.type != Type::none) {
    text += fmt::format("v{}: {} = ", raw(value), type_names[raw(node.type)]);
  }
  text += node.opcode == rt::Opcode::nop ? info(node.op).name : rt::info(node.opcode).name;
  text += immediate_text(function, node);
  const char* separator = " ";
  for (const Value operand : function.operands(value)) {
    text += separator + operand_text(function, operand);
    separator = ", ";
  }
  return node.propagates ? text + " propagates" : text;
}

std::string block_list(std::string_view arrow, const List<BlockId>& blocks) {
  std::string text{blocks.empty() ? "" : arrow};
  for (const BlockId block : blocks) {
    text += fmt::format(" b{}", raw(block));
  }
  return text;
}

}  // namespace

std::string to_string(const Function& function) {
  std::string text;
  for (const BlockId id : function.blocks.indices()) {
    const Block& block = function.blocks[id];
    text += fmt::format("b{}{}: frequency {:.3g}{}", raw(id), block_list(" <-", block.predecessors),
                        block.frequency, block.is_cold ? ", cold" : "");
    for (const List<Value>* values : {&block.phis, &block.nodes}) {
      for (const Value value : *values) {
        text += '\n' + node_text(function, value);
      }
    }
    text += block_list(" ->", block.successors) + '\n';
  }
  return text;
}

}  // namespace backstop::jit::ir
