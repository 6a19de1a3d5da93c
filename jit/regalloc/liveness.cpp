#include "jit/regalloc/liveness.h"

#include <array>
#include <utility>

#include "jit/regalloc/range_finder.h"

namespace backstop::jit::regalloc {
namespace {

// An operand that may be in memory costs a load there, but no instruction or register.
constexpr float memory_operand_cost = 0.6F;
// By a local value, after its first.
constexpr uint32_t most_blocks_passed = 4;

}  // namespace

Liveness::Liveness(const MachineFunction& function, const CodeMap& map)
    : lifetimes_(function.types.size()), links_(Arena::allocate<Link>(function.operands.size())) {
  locals_.reserve(function.types.size());
  link_operands(function, locals_);
  for (const VirtualRegister input : function.phi_inputs) {
    lifetimes_[input].meets_phi = true;
  }

  others_.reserve(locals_.size());
  uint32_t local_count = 0;
  for (const VirtualRegister value : locals_) {
    if (is_local(value, function, map)) {
      locals_[local_count++] = value;
    } else {
      others_.append(value);
      list_uses(lifetimes_[value]);
    }
  }
  locals_.resize(local_count, {});
  find_ranges(function, map, others_, lifetimes_);
}

void Liveness::link_operands(const MachineFunction& function, Buffer<VirtualRegister>& defined) {
  for (const BlockId id : function.blocks.indices()) {
    const MachineBlock& block = function.blocks[id];
    for (const Phi& phi : function.phis_of(id)) {
      lifetimes_[phi.result].defined_at = start_of(block);
      lifetimes_[phi.result].meets_phi = true;
      defined.append(phi.result);
    }
    const std::array costs{block.frequency * memory_operand_cost, block.frequency};
    for (const InstructionId instruction : block.instructions()) {
      uint32_t number = raw(function.instructions[instruction].first_operand);
      for (const Operand& operand : function.operands_of(instruction)) {
        const OperandId operand_id{number++};
        Lifetime& lifetime = lifetimes_[operand.value];
        Link& link = links_[raw(operand_id)];
        link = {read_position(instruction), clobber_position(instruction),
                std::exchange(lifetime.last_use, operand_id),
                costs[operand.needs_register ? 1 : 0]};
        ++lifetime.use_count;
        if (operand.role == Role::def) {
          lifetime.defined_at = link.from = write_position(instruction);
          lifetime.definition = operand_id;
          link.to = end_position(instruction);
          defined.append(operand.value);
        } else if (operand.role == Role::late_use) {
          make_uses_late(operand_id);
        }
      }
    }
  }
}

bool Liveness::is_local(VirtualRegister value, const MachineFunction& function,
                        const CodeMap& map) const {
  if (lifetimes_[value].meets_phi) {
    return false;
  }
  const Range range = range_of_local(value);
  const BlockId first = map.block_at(range.from);
  const BlockId last = map.block_at(range.to - 1);
  if (map.has_call(range.from, range.to) || raw(last) - raw(first) > most_blocks_passed) {
    return false;
  }
  // It may be dead in some of these blocks. It can be kept there if every way in has it.
  for (uint32_t number = raw(first) + 1; number <= raw(last); ++number) {
    for (const BlockId source : function.predecessors[BlockId{number}]) {
      if (source < first || raw(source) >= number) {
        return false;
      }
    }
  }
  return true;
}

// The uses of a value in one instruction are all late if one is. The late ones come last.
void Liveness::make_uses_late(OperandId operand) {
  const Position from = links_[raw(operand)].from;
  for (; operand != no_operand && links_[raw(operand)].from == from;
       operand = previous_use(operand)) {
    links_[raw(operand)].to = end_position(instruction_at(from));
  }
}

void Liveness::list_uses(Lifetime& lifetime) const {
  const std::span<Use> uses = Arena::allocate<Use>(lifetime.use_count);
  OperandId operand = lifetime.last_use;
  for (size_t position = uses.size(); position-- > 0;) {
    const Link& link = links_[raw(operand)];
    uses[position] = {link.from, link.to, operand, link.spill_cost};
    operand = link.previous;
  }
  lifetime.uses = uses;
}

void Liveness::make_lists(VirtualRegister value) {
  const Range range = range_of_local(value);
  lifetimes_[value].ranges = Arena::copy<Range>({&range, 1});
  list_uses(lifetimes_[value]);
}

}  // namespace backstop::jit::regalloc
