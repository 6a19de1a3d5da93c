#include "runtime/unwind/handler_table.h"

#include <algorithm>

#include "runtime/module/function_decoder.h"

namespace backstop::rt {

HandlerTable::HandlerTable(const Module& module, FunctionIndex function) {
  if (!module.functions[function].has_handlers) {
    return;
  }
  FunctionDecoder decoder{module, function};
  while (const Instruction* instruction = decoder.next()) {
    record(*instruction, decoder.control());
  }
}

void HandlerTable::record(const Instruction& instruction, const ControlStack& control) {
  switch (instruction.opcode) {
    case Opcode::try_:
      add_region(instruction);
      break;
    case Opcode::try_table: {
      Region& region = add_region(instruction);
      for (const Catch& clause : instruction.catches) {
        region.clauses.push_back({clause.tag, clause.gives_reference, std::nullopt});
      }
      break;
    }
    case Opcode::catch_:
      regions_[instruction.clause.region].clauses.emplace_back().tag =
          instruction.first<TagIndex>();
      break;
    case Opcode::catch_all:
      regions_[instruction.clause.region].clauses.emplace_back();
      break;
    case Opcode::delegate: {
      Region& region = regions_[instruction.clause.region];
      region.delegate = instruction.first<LabelDepth>();
      region.parent = control.delegate_target(instruction.first<LabelDepth>());
      break;
    }
    case Opcode::rethrow: {
      const ClauseId arm = control[instruction.first<LabelDepth>()].clause;
      regions_[arm.region].clauses[arm.position].kept_in = instruction.exception_slot;
      exception_slot_count_ = std::max(exception_slot_count_, raw(instruction.exception_slot) + 1);
      break;
    }
    default:
      break;
  }
}

Region& HandlerTable::add_region(const Instruction& opening) {
  return regions_[regions_.append({{}, opening.region, opening.offset, std::nullopt})];
}

}  // namespace backstop::rt
