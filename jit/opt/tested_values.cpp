// LLVM replaces a variable by a constant wherever a branch has just compared the two. As a phi's
// input that costs an instruction and often a jump, where the variable itself is already in place.

#include "jit/ir/integer_ops.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

struct Equality {
  Value value = no_value;
  uint64_t bits = 0;
};

// What is known on the one way into `id`.
Equality equality_on_entry(const Function& function, BlockId id) {
  const List<BlockId>& predecessors = function.blocks[id].predecessors;
  if (predecessors.size() != 1) {
    return {};
  }
  const Block& source = function.blocks[predecessors.front()];
  if (function.nodes[source.terminator()].op != Op::branch) {
    return {};
  }
  const Value condition = function.operand(source.terminator(), 0);
  const bool holds = source.successors.front() == id;
  if (as_i32(function.nodes[condition].opcode) ==
      (holds ? rt::Opcode::i32_eq : rt::Opcode::i32_ne)) {
    const std::optional<uint64_t> bits = function.constant_bits(function.operand(condition, 1));
    return bits ? Equality{function.operand(condition, 0), *bits} : Equality{};
  }
  return holds || is_comparison(function.nodes[condition]) ? Equality{} : Equality{condition, 0};
}

}  // namespace

void reuse_tested_values(Function& function) {
  for (const Block& block : function.blocks) {
    for (size_t edge = 0; !block.phis.empty() && edge < block.predecessors.size(); ++edge) {
      const Equality known = equality_on_entry(function, block.predecessors[edge]);
      if (known.value == no_value || function.blocks[block.predecessors[edge]].nodes.size() > 1 ||
          function.nodes[known.value].op != Op::phi) {
        continue;
      }
      for (const Value phi : block.phis) {
        Value& input = function.operands(phi)[edge];
        if (function.nodes[phi].type == function.nodes[known.value].type &&

            function.constant_bits(input) == known.bits) {
          input = known.value;
          break;
        }
      }
    }
  }
}

}  // namespace backstop::jit::opt
