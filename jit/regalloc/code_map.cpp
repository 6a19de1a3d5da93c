#include "jit/regalloc/code_map.h"

namespace backstop::jit::regalloc {

CodeMap::CodeMap(const MachineFunction& function)
    : places_(function.instructions.size() + 1),
      frequency_before_(function.blocks.size() + 1),
      changes_of_loop_(function.blocks.size()) {
  double calling_frequency = 0;
  for (const BlockId id : function.blocks.indices()) {
    const MachineBlock& block = function.blocks[id];
    frequency_before_[raw(id) + 1] = frequency_before_[raw(id)] + block.frequency;
    const Call call{calling_frequency, calling_frequency + block.frequency};
    for (const InstructionId instruction : block.instructions()) {
      places_[instruction] = {id, calls_.size()};
      if (function.instructions[instruction].is_call) {
        calls_.append(call);
        calling_frequency = call.through;
      }
    }
  }
  average_frequency_ = static_cast<float>(frequency_before_.back() / function.blocks.size());
  const InstructionId end{function.instructions.size()};
  places_[end] = {ir::no_block, calls_.size()};

  Position change = read_position(end);
  ir::LoopId later_loop = ir::function_body;
  for (uint32_t number = function.blocks.size(); number-- > 0;) {
    const MachineBlock& block = function.blocks[BlockId{number}];
    change = std::exchange(later_loop, block.loop) == block.loop ? change : end_of(block);
    changes_of_loop_[BlockId{number}] = change;
  }
}

}  // namespace backstop::jit::regalloc
