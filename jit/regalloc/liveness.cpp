#include "jit/regalloc/liveness.h"

#include <algorithm>

namespace backstop::jit::regalloc {
namespace {

// An operand that may be in memory costs a load there, but no instruction or register.
constexpr float memory_operand_cost = 0.6F;

class LivenessAnalysis {
 public:
  explicit LivenessAnalysis(const MachineFunction& function)
      : function_(function), extents_(function.blocks.size()) {
    result_.lifetimes.resize(function.types.size(), {});
    result_.uses.reserve(function.operands.size());
    block_of_.reserve(function.instructions.size());
  }

  Liveness run() && {
    for (const BlockId block : function_.blocks.indices()) {
      record_phis(block);
      record_operands(block);
    }
    result_.uses.seal(function_.types.size());
    phi_sources_.seal(function_.types.size());
    for (const VirtualRegister value : function_.types.indices()) {
      if (result_.lifetimes[value].defining_block != ir::no_block) {
        find_ranges(value);
      }
    }
    return std::move(result_);
  }

 private:
  // How far `value` is live in a block.
  struct Extent {
    VirtualRegister value = no_virtual_register;
    Position end = 0;
  };

  void record_phis(BlockId block) {
    const List<BlockId>& predecessors = function_.graph.blocks[block].predecessors;
    for (const Phi& phi : function_.phis_of(block)) {
      result_.lifetimes[phi.result] = {block, start_of(function_.blocks[block]), {}};
      for (size_t edge = 0; edge < predecessors.size(); ++edge) {
        phi_sources_.add(function_.input(phi, edge), predecessors[edge]);
      }
    }
  }

  void record_operands(BlockId block) {
    const float frequency = function_.frequency(block);
    while (block_of_.size() <= raw(function_.blocks[block].last)) {
      const InstructionId id = block_of_.append(block);
      const std::span<const Operand> operands = function_.operands_of(id);
      uint32_t number = raw(function_.instructions[id].first_operand);
      for (const Operand& operand : operands) {
        const bool is_late = std::ranges::any_of(operands, [&](const Operand& other) {
          return other.value == operand.value && other.role != Role::use;
        });
        const Position from = operand.role == Role::def ? write_position(id) : read_position(id);
        const float cost = operand.needs_register ? frequency : frequency * memory_operand_cost;
        result_.uses.add(operand.value, {from, is_late ? end_position(id) : clobber_position(id),
                                         OperandId{number++}, cost});
        if (operand.role == Role::def) {
          result_.lifetimes[operand.value] = {block, from, {}};
        }
      }
    }
  }

  void find_ranges(VirtualRegister value) {
    Lifetime& lifetime = result_.lifetimes[value];
    live_blocks_.clear();
    extend(value, lifetime.defining_block, lifetime.defined_at + 1);
    for (const Use& use : result_.uses[value]) {
      extend(value, block_of_[instruction_at(use.from)], use.to);
    }
    for (const BlockId source : phi_sources_[value]) {
      extend(value, source, end_of(function_.blocks[source]));
    }
    // The value is live on entry to every block in the list but the first, which defines it.
    for (size_t next = 1; next < live_blocks_.size(); ++next) {
      for (const BlockId predecessor : function_.predecessors[live_blocks_[next]]) {
        extend(value, predecessor, end_of(function_.blocks[predecessor]));
      }
    }

    sort_live_blocks(value);
    const std::span<Range> ranges = Arena::allocate<Range>(live_blocks_.size());
    auto next = ranges.begin();
    for (const BlockId block : live_blocks_) {
      const Position from = block == lifetime.defining_block ? lifetime.defined_at
                                                             : start_of(function_.blocks[block]);
      *next++ = {from, extents_[block].end, block, value};
    }
    function_.graph.budget.spend(ranges.size());
    lifetime.ranges = ranges;
  }

  void sort_live_blocks(VirtualRegister value) {
    // Most long lifetimes fill their span, and then a scan beats a sort.
    constexpr size_t scans_per_comparison = 16;
    const auto [first, last] = std::ranges::minmax(live_blocks_);
    if (raw(last) - raw(first) > live_blocks_.size() * scans_per_comparison) {
      std::ranges::sort(live_blocks_);
      return;
    }
    live_blocks_.clear();
    for (uint32_t number = raw(first); number <= raw(last); ++number) {
      if (extents_[BlockId{number}].value == value) {
        live_blocks_.push_back(BlockId{number});
      }
    }
  }

  void extend(VirtualRegister value, BlockId block, Position end) {
    Extent& extent = extents_[block];
    if (extent.value != value) {
      extent = {value, end};
      live_blocks_.push_back(block);
    }
    extent.end = std::max(extent.end, end);
  }

  const MachineFunction& function_;
  Liveness result_;
  IndexList<InstructionId, BlockId> block_of_;
  Buckets<VirtualRegister, BlockId> phi_sources_;
  IndexList<BlockId, Extent> extents_;
  List<BlockId> live_blocks_;
};

}  // namespace

Liveness find_liveness(const MachineFunction& function) {
  return LivenessAnalysis{function}.run();
}

}  // namespace backstop::jit::regalloc
