#include "jit/regalloc/checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace backstop::jit::regalloc {
namespace {

// A location holds several values at once when a phi has given its input a second name.
struct Fact {
  Location location;
  VirtualRegister value;

  auto operator<=>(const Fact&) const = default;
};
using State = List<Fact>;

class Checker {
 public:
  Checker(const MachineFunction& function, const RegisterFile& registers,
          const Allocation& allocation)
      : function_(function),
        registers_(registers),
        allocation_(allocation),
        exits_(function.blocks.size()) {}

  // Facts only shrink from round to round, so an operand that is missing once is missing for good.
  void run() {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const BlockId block : function_.blocks.indices()) {
        State state = entry_state(block);
        for (uint32_t number = raw(function_.blocks[block].first);
             number <= raw(function_.blocks[block].last); ++number) {
          step(state, InstructionId{number});
        }
        std::ranges::sort(state);
        has_changed |= state != exits_[block];
        exits_[block] = std::move(state);
      }
    }
  }

 private:
  State across_edge(BlockId block, size_t edge, const State& before) const {
    const std::span<const Phi> phis = function_.phis_of(block);
    State state;
    for (const Fact& fact : before) {
      bool is_redefined = false;
      for (const Phi& phi : phis) {
        is_redefined |= phi.result == fact.value;
        if (function_.input(phi, edge) == fact.value) {
          state.push_back({fact.location, phi.result});
        }
      }
      if (!is_redefined) {
        state.push_back(fact);
      }
    }
    std::ranges::sort(state);
    return state;
  }

  State entry_state(BlockId block) const {
    const List<BlockId>& predecessors = function_.graph.blocks[block].predecessors;
    State common;
    bool is_first = true;
    for (size_t edge = 0; edge < predecessors.size(); ++edge) {
      if (const std::optional<State>& exit = exits_[predecessors[edge]]) {
        State incoming = across_edge(block, edge, *exit);
        if (!std::exchange(is_first, false)) {
          std::erase_if(incoming,
                        [&](Fact fact) { return !std::ranges::binary_search(common, fact); });
        }
        common = std::move(incoming);
      }
    }
    return common;
  }

  static void apply(State& state, const Move& move) {
    if (move.is_swap) {
      for (Fact& fact : state) {
        if (fact.location == move.from || fact.location == move.to) {
          fact.location = fact.location == move.from ? move.to : move.from;
        }
      }
      return;
    }
    std::erase_if(state, [&](Fact fact) { return fact.location == move.to; });
    for (size_t position = state.size(); position-- > 0;) {
      if (state[position].location == move.from) {
        state.push_back({move.to, state[position].value});
      }
    }
  }

  void step(State& state, InstructionId id) const {
    for (const Move& move : allocation_.moves_before(id)) {
      apply(state, move);
    }
    check_uses(state, id, Role::use);

    const Instruction& instruction = function_.instructions[id];
    const RegisterSet clobbers = instruction.clobbers | bit(registers_.general.scratch) |
                                 bit(registers_.vector.scratch) |
                                 (instruction.is_call ? ~registers_.callee_saved : 0);
    std::erase_if(state, [&](Fact fact) {
      return fact.location.is_register() && (clobbers & bit(fact.location.reg())) != 0;
    });
    for (const Operand& operand : function_.operands_of(id)) {
      check_kind(operand, id);
      if (operand.role == Role::def) {
        std::erase_if(state, [&](Fact fact) {
          return fact.location == operand.location || fact.value == operand.value;
        });
        state.push_back({operand.location, operand.value});
      }
    }
    check_uses(state, id, Role::late_use);
  }

  void check_uses(const State& state, InstructionId id, Role role) const {
    for (const Operand& operand : function_.operands_of(id)) {
      if (operand.role == role &&
          std::ranges::find(state, Fact{operand.location, operand.value}) == state.end()) {
        fail(operand, id, "is not in its location");
      }
    }
  }

  void check_kind(const Operand& operand, InstructionId id) const {
    const RegisterSet allowed =
        registers_.of(function_.types[operand.value]).all() & allocation_.used_registers;
    const Location location = operand.location;
    const bool fits = location.is_register() ? (allowed & bit(location.reg())) != 0
                                             : !operand.needs_register && location.is_slot() &&
                                                   location.offset() < allocation_.spill_bytes;
    if (!fits) {
      fail(operand, id, "has the wrong kind of location");
    }
  }

  [[noreturn]] static void fail(const Operand& operand, InstructionId id, std::string_view what) {
    throw std::logic_error(fmt::format("invalid allocation: value {} of instruction {} {}",
                                       raw(operand.value), raw(id), what));
  }

  const MachineFunction& function_;
  const RegisterFile& registers_;
  const Allocation& allocation_;
  IndexList<BlockId, std::optional<State>> exits_;
};

}  // namespace

void check(const MachineFunction& function, const RegisterFile& registers,
           const Allocation& allocation) {
  Checker{function, registers, allocation}.run();
}

}  // namespace backstop::jit::regalloc
