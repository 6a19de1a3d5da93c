// Moves the constant of `load (i32.add x 8)` into the access's displacement.
//
// LLVM leaves it outside wherever the sum might wrap, since a displacement does not. But once an
// access at `x` has succeeded, `x` lies within the memory, and far enough below 4 GiB:
//
//   v1 = i32.load x offset=0          v1 = i32.load x offset=0
//   v2 = i32.add x, 8           =>    v3 = i32.load x offset=8
//   v3 = i32.load v2 offset=0
//
// The index of that earlier access is the *anchor*. It may itself be a sum, as a C function's frame
// is the stack pointer less a constant.

#include "jit/opt/passes.h"
#include "jit/opt/places.h"
#include "runtime/module/types.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr uint64_t pages_in_32_bits = (uint64_t{UINT32_MAX} + 1) / rt::page_size;

class Displacements {
 public:
  explicit Displacements(Function& function)
      : function_(function),
        dominators_(function),
        anchors_(function.nodes.size()),
        has_other_use_(function.nodes.size()),
        room_((pages_in_32_bits - std::min(function.most_pages, pages_in_32_bits)) *
              rt::page_size) {}

  void run() {
    for (const Block& block : function_.blocks) {
      std::ranges::for_each(block.phis, [this](Value phi) { note_uses(phi); });
      std::ranges::for_each(block.nodes, [this](Value value) { note_uses(value); });
    }
    for (const BlockId id : function_.blocks.indices()) {
      for (const Value value : function_.blocks[id].nodes) {
        calls_ += is_call(function_.nodes[value].op) ? 1 : 0;
        if (is_access(value)) {
          visit(value, id);
        }
      }
    }
  }

 private:
  struct Anchor {
    Value index = no_value;
    uint32_t addend = 0;
    uint32_t reach = 0;  // The bytes from `index` on that are known to be in the memory.
    BlockId block = no_block;
    uint32_t calls = 0;  // Before it, in block order.
  };

  bool is_access(Value value) const {
    const Node& node = function_.nodes[value];
    return (node.op == Op::load || node.op == Op::store) && node.may_fault &&
           function_.nodes[function_.operand(value, 0)].op == Op::memory_base &&
           function_.nodes[function_.operand(value, 1)].type == Type::i32;
  }

  void note_uses(Value value) {
    const std::span<const Value> operands = function_.operands(value);
    for (size_t position = 0; position < operands.size(); ++position) {
      if (position != 1 || !is_access(value)) {
        has_other_use_[operands[position]] = 1;
      }
    }
  }

  // Across a call, a sum that nothing else needs would take a register or a slot of its own.
  bool is_at_hand(const Anchor& anchor, BlockId block) const {
    return anchor.index != no_value && dominators_.dominates(anchor.block, block) &&
           (anchor.addend == 0 || has_other_use_[anchor.index] != 0 || anchor.calls == calls_);
  }

  void visit(Value access, BlockId block) {
    Value& index = function_.operands(access)[1];
    Node& node = function_.nodes[access];
    const Sum sum = sum_of(function_, index);
    if (sum.root == no_value) {
      return;
    }
    const uint32_t size = rt::info(node.opcode).access_size;
    Anchor& anchor = anchors_[sum.root];
    const uint32_t distance = sum.addend - anchor.addend;
    if (!is_at_hand(anchor, block) || distance >= room_ + anchor.reach ||
        distance + node.immediate > INT32_MAX) {
      anchor = {index, sum.addend, static_cast<uint32_t>(node.immediate + size), block, calls_};
      return;
    }
    // A sum that is needed anyway costs nothing, and may have taken over its operand's register.
    if (has_other_use_[index] == 0) {
      index = anchor.index;
      node.immediate += distance;
    }
    if (index == anchor.index && block == anchor.block) {
      anchor.reach = std::max(anchor.reach, static_cast<uint32_t>(node.immediate + size));
    }
  }

  Function& function_;
  Dominators dominators_;
  IndexList<Value, Anchor> anchors_;  // By root.
  IndexList<Value, uint8_t> has_other_use_;
  uint64_t room_;  // Between the largest memory and 4 GiB.
  uint32_t calls_ = 0;
};

}  // namespace

void fold_displacements(Function& function) {
  Displacements{function}.run();
}

}  // namespace backstop::jit::opt
