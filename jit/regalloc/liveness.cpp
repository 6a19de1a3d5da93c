#include "jit/regalloc/liveness.h"

#include <algorithm>

#include "jit/regalloc/range_finder.h"

namespace backstop::jit::regalloc {
namespace {

// An operand that may be in memory costs a load there, but no instruction or register.
constexpr float memory_operand_cost = 0.6F;

}  // namespace

Liveness::Liveness(const MachineFunction& function, const CodeMap& map)
    : lifetimes_(function.types.size()), links_(Arena::allocate<Link>(function.operands.size())) {
  locals_.reserve(function.types.size());
  link_operands(function, locals_);
  for (const VirtualRegister input : function.phi_inputs) {
    lifetimes_[input].is_local = false;
  }

  others_.resize(locals_.size());
  size_t local_count = 0;
  size_t other_count = 0;
  for (const VirtualRegister value : locals_) {
    // Without a branch, which could not be predicted.
    const bool is_local = lifetimes_[value].is_local;
    locals_[local_count] = others_[other_count] = value;
    local_count += is_local ? 1 : 0;
    other_count += is_local ? 0 : 1;
  }
  locals_.resize(local_count);
  others_.resize(other_count);

  for (const VirtualRegister value : others_) {
    list_uses(lifetimes_[value]);
  }
  find_ranges(function, map, others_, lifetimes_);
}

void Liveness::link_operands(const MachineFunction& function, List<VirtualRegister>& defined) {
  for (const BlockId id : function.blocks.indices()) {
    const MachineBlock& block = function.blocks[id];
    for (const Phi& phi : function.phis_of(id)) {
      lifetimes_[phi.result].defined_at = start_of(block);
      defined.push_back(phi.result);
    }
    // What was defined before this is not local if it is used from now on.
    Position barrier = start_of(block);
    for (const InstructionId instruction : block.instructions()) {
      const Position barrier_after =
          function.instructions[instruction].is_call ? clobber_position(instruction) : barrier;
      uint32_t number = raw(function.instructions[instruction].first_operand);
      for (const Operand& operand : function.operands_of(instruction)) {
        Lifetime& lifetime = lifetimes_[operand.value];
        if (operand.role == Role::def) {
          lifetime.defined_at = write_position(instruction);
          lifetime.definition = OperandId{number};
          defined.push_back(operand.value);
        }
        lifetime.is_local =
            lifetime.defined_at > (operand.role == Role::use ? barrier : barrier_after);
        link(operand, OperandId{number++}, instruction, block.frequency);
      }
      barrier = barrier_after;
    }
  }
}

void Liveness::link(const Operand& operand, OperandId id, InstructionId instruction,
                    float frequency) {
  Lifetime& lifetime = lifetimes_[operand.value];
  Link added{operand.role == Role::def ? write_position(instruction) : read_position(instruction),
             operand.role == Role::use ? clobber_position(instruction) : end_position(instruction),
             std::exchange(lifetime.last_use, id),
             frequency * (operand.needs_register ? 1 : memory_operand_cost)};
  // The uses of a value in one instruction are all late if one is.
  for (OperandId other = added.previous;
       other != no_operand && links_[raw(other)].from == added.from; other = previous_use(other)) {
    added.to = links_[raw(other)].to = std::max(added.to, links_[raw(other)].to);
  }
  links_[raw(id)] = added;
  ++lifetime.use_count;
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
