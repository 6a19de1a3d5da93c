#include <optional>

#include "jit/opt/fold.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

class Simplifier {
 public:
  explicit Simplifier(Function& function) : function_(function) {}

  // True if a branch was folded.
  bool run(bool fold_branches) {
    replacements_.resize(function_.nodes.size(), no_value);
    bool has_folded_branch = false;
    for (Block& block : function_.blocks) {
      std::erase_if(block.phis, [&](Value phi) { return replace(phi, only_input(phi)); });
      std::erase_if(block.nodes, [&](Value value) { return simplify_node(value); });
      has_folded_branch |= fold_branches && fold_branch(block);
    }
    // The inputs on back edges were defined after their phis were visited.
    for (const Block& block : function_.blocks) {
      for (const Value phi : block.phis) {
        resolve_operands(phi);
      }
    }
    return has_folded_branch;
  }

 private:
  Value resolve(Value value) const {
    while (replacements_.contains(value) && replacements_[value] != no_value) {
      value = replacements_[value];
    }
    return value;
  }

  void resolve_operands(Value value) {
    for (Value& operand : function_.operands(value)) {
      operand = resolve(operand);
    }
  }

  bool replace(Value value, Value replacement) {
    if (replacement == value) {
      return false;
    }
    replacements_[value] = replacement;
    return true;
  }

  // The one value other than itself that a phi can have, or else the phi.
  Value only_input(Value phi) {
    resolve_operands(phi);
    Value only = phi;
    for (const Value input : function_.operands(phi)) {
      if (only == phi) {
        only = input;
      }
      const std::optional<uint64_t> bits = function_.constant_bits(input);
      if (input != phi && input != only && !(bits && bits == function_.constant_bits(only))) {
        return phi;
      }
    }
    return only;
  }

  // True if the node is no longer needed.
  bool simplify_node(Value value) {
    resolve_operands(value);
    switch (function_.nodes[value].op) {
      case Op::numeric:
        return replace(value, fold_numeric(function_, value));
      case Op::select: {
        const std::optional<uint64_t> condition = first_constant(value);
        return condition && replace(value, function_.operand(value, *condition != 0 ? 1 : 2));
      }
      case Op::trap_if:
        return first_constant(value) == 0;
      default:
        return false;
    }
  }

  std::optional<uint64_t> first_constant(Value value) const {
    return function_.constant_bits(function_.operand(value, 0));
  }

  bool fold_branch(Block& block) {
    Node& terminator = function_.nodes[block.terminator()];
    if (terminator.op != Op::branch && terminator.op != Op::jump_table) {
      return false;
    }
    const std::optional<uint64_t> selector = first_constant(block.terminator());
    if (!selector) {
      return false;
    }
    size_t taken = *selector != 0 ? 0 : 1;
    if (terminator.op == Op::jump_table) {
      // An index outside the table has been turned away before this block.
      const List<uint32_t>& table = function_.jump_tables[terminator.immediate];
      taken = *selector < table.size() ? table[*selector] : 0;
    }
    block.successors = {block.successors[taken]};
    block.first_count = not_counted;
    terminator = {.op = Op::jump};
    return true;
  }

  Function& function_;
  IndexList<Value, Value> replacements_;
};

}  // namespace

void simplify(Function& function) {
  // Each round of folded branches can uncover more, but a chain of them must not cost a pass each.
  constexpr int most_rounds = 3;
  Simplifier simplifier{function};
  for (int round = 0; simplifier.run(round < most_rounds); ++round) {
    function.remove_unreachable_blocks();
  }
}

}  // namespace backstop::jit::opt
