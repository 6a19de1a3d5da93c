#include "jit/ir/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "jit/ir/dominators.h"

namespace backstop::jit::ir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function), places_(function.nodes.size()), dominators_(function) {}

  void run() {
    check_edges();

    for (const BlockId id : function_.blocks.indices()) {
      block_ = id;
      record_places(function_.blocks[id]);
    }
    for (const BlockId id : function_.blocks.indices()) {
      block_ = id;
      check_block(function_.blocks[id]);
    }
  }

 private:
  struct Place {
    BlockId block = no_block;
    uint32_t position = 0;  // 0 for a phi.
  };

  void require(bool holds, std::string_view rule) const {
    if (!holds) {
      throw std::logic_error(
          fmt::format("invalid IR in b{} at v{}: {}", raw(block_), raw(value_), rule));
    }
  }

  void check_edges() const {
    List<std::pair<BlockId, BlockId>> outgoing;
    List<std::pair<BlockId, BlockId>> incoming;
    for (const BlockId id : function_.blocks.indices()) {
      for (const BlockId successor : function_.blocks[id].successors) {
        outgoing.emplace_back(id, successor);
      }
      for (const BlockId predecessor : function_.blocks[id].predecessors) {
        incoming.emplace_back(predecessor, id);
      }
    }
    std::sort(outgoing.begin(), outgoing.end());
    std::sort(incoming.begin(), incoming.end());
    require(outgoing == incoming, "successors and predecessors disagree");
    require(std::adjacent_find(outgoing.begin(), outgoing.end()) == outgoing.end(),
            "two edges join the same blocks");
  }

  void record_places(const Block& block) {
    uint32_t position = 0;
    for (const List<Value>* values : {&block.phis, &block.nodes}) {
      for (const Value value : *values) {
        value_ = value;
        require(places_[value].block == no_block, "a node is placed twice");
        places_[value] = {block_, values == &block.phis ? 0 : ++position};
      }
    }
  }

  void check_available(Value operand, Place use) const {
    require(function_.nodes.contains(operand), "an operand does not exist");
    require(type(operand) != Type::none, "an operand has no value");
    if (!is_floating(function_.nodes[operand].op)) {
      const Place definition = places_[operand];
      require(definition.block != no_block, "an operand is in no block");
      require(definition.block == use.block ? definition.position < use.position
                                            : dominators_.dominates(definition.block, use.block),
              "an operand does not dominate its use");
    }
  }

  void check_block(const Block& block) {
    require(
        std::ranges::is_partitioned(block.predecessors, [this](BlockId id) { return id < block_; }),
        "back edges must come last");
    for (const BlockId predecessor : block.predecessors) {
      require(predecessor < block_ || dominators_.dominates(block_, predecessor),
              "a loop has two entries");
    }
    for (const Value phi : block.phis) {
      value_ = phi;
      const std::span<const Value> inputs = function_.operands(phi);
      require(inputs.size() == block.predecessors.size(), "a phi needs one input for each edge");
      for (size_t edge = 0; edge < inputs.size(); ++edge) {
        check_available(inputs[edge], {block.predecessors[edge], UINT32_MAX});
        require(type(inputs[edge]) == type(phi), "a phi's input has another type");
      }
    }
    require(!block.nodes.empty(), "a block is empty");
    for (const Value value : block.nodes) {
      value_ = value;
      require(is_terminator(function_.nodes[value].op) == (value == block.terminator()),
              "a block must end with its only terminator");
      for (const Value operand : function_.operands(value)) {
        check_available(operand, places_[value]);
      }
      check_types(function_.nodes[value], function_.operands(value));
    }
    check_terminator(block);
  }

  void check_types(const Node& node, std::span<const Value> operands) const {
    const rt::OpcodeInfo& info = rt::info(node.opcode);
    switch (node.op) {
      case Op::numeric:
        require(operands.size() >= info.param_count, "an operand is missing");
        for (size_t position = 0; position < info.param_count; ++position) {
          require(type(operands[position]) == type_of(info.params[position]), "wrong operand type");
        }
        require(info.result && node.type == type_of(*info.result), "wrong result type");
        break;
      case Op::select:
        require(type(operands[1]) == node.type && type(operands[2]) == node.type,
                "the arms of a select differ in type");
        [[fallthrough]];
      case Op::branch:
      case Op::trap_if:
      case Op::jump_table:
        require(type(operands[0]) == Type::i32, "a condition must be an i32");
        break;
      case Op::store:
      case Op::atomic:
        for (size_t position = 1; position < info.param_count; ++position) {
          require(type(operands[position + 1]) == type_of(info.params[position]),
                  "a stored value has the wrong type");
        }
        [[fallthrough]];
      case Op::load:
        require(type(operands[0]) == Type::i64 && is_integer(type(operands[1])), "bad address");
        break;
      default:
        break;
    }
  }

  void check_terminator(const Block& block) const {
    const size_t count = block.successors.size();
    switch (function_.nodes[block.terminator()].op) {
      case Op::jump:
        require(count == 1, "a jump has one successor");
        break;
      case Op::on_throw:
        require(block.nodes.size() > 1 && is_call(function_.nodes[block.nodes.end()[-2]].op),
                "on_throw must follow a call");
        [[fallthrough]];
      case Op::branch:
        require(count == 2, "a branch has two successors");
        break;
      case Op::jump_table:
        require(count > 1, "a jump table has several successors");
        break;
      default:
        require(count == 0, "an exit has no successor");
    }
  }

  Type type(Value value) const { return function_.nodes[value].type; }

  const Function& function_;
  IndexList<Value, Place> places_;
  Dominators dominators_;
  BlockId block_ = entry_block;
  Value value_{};
};

}  // namespace

void verify(const Function& function) {
  Verifier{function}.run();
}

}  // namespace backstop::jit::ir
