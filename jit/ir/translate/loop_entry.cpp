// Entering a function at one of its loops, for on-stack replacement.
//
// A jump straight into nested loops would make the graph irreducible. So the entry hops from each
// enclosing loop's header to the next while a flag is set, and the last hop loads the state and
// clears the flag. The code before the outermost loop becomes unreachable.

#include <algorithm>
#include <cstddef>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {
namespace {

List<rt::CodeOffset> open_blocks_at(const rt::Module& module, rt::FunctionIndex function,
                                    rt::CodeOffset target) {
  using enum rt::Opcode;
  List<rt::CodeOffset> open;
  rt::FunctionDecoder decoder{module, function};
  while (open.empty() || open.back() != target) {
    const rt::Instruction& instruction = *decoder.next();
    const rt::Immediates immediates = rt::info(instruction.opcode).immediates;
    if (immediates == rt::Immediates::block_type || instruction.opcode == try_table) {
      open.push_back(instruction.offset);
    } else if (instruction.opcode == end || instruction.opcode == delegate) {
      open.pop_back();
    }
  }
  return open;
}

}  // namespace

void Translator::begin_loop_entry(rt::CodeOffset loop) {
  loop_entry_ = {.path = open_blocks_at(module_, index_, loop),
                 .is_entering = builder_.add_variable(Type::i32),
                 .next_hop = builder_.add_block()};
  builder_.set(loop_entry_->is_entering, builder_.i32(1));
  builder_.jump(loop_entry_->next_hop);
  builder_.start(builder_.add_block());
}

bool Translator::leads_to_loop_entry(const Instruction& instruction) {
  return loop_entry_ &&
         std::binary_search(loop_entry_->path.begin(), loop_entry_->path.end(), instruction.offset);
}

void Translator::park_operands(size_t count) {
  for (Operand& operand : std::span{stack_}.first(count)) {
    if (!operand.parked) {
      operand.parked = builder_.add_variable(builder_.type(operand.value));
      builder_.set(*operand.parked, operand.value);
    }
  }
}

void Translator::start_entered_loop(const Label& loop, std::span<const uint32_t> counts) {
  const bool is_last = offset_ == loop_entry_->path.back();
  builder_.start(loop_entry_->next_hop);
  if (is_last) {
    load_loop_state(loop);
    builder_.set(loop_entry_->is_entering, builder_.i32(0));
  }
  builder_.count(counts);
  builder_.jump(loop.target);

  start_label(loop);
  if (!is_last) {
    loop_entry_->next_hop = builder_.add_cold_block();
    builder_.jump_if(builder_.get(loop_entry_->is_entering), loop_entry_->next_hop);
  }
}

void Translator::load_loop_state(const Label& loop) {
  const Value state = builder_.load_word(context(), offsetof(rt::Context, loop_state));
  uint32_t offset = 0;
  const auto load = [&](Variable first, size_t count) {
    for (uint32_t position = 0; position < count; ++position) {
      const Variable variable{raw(first) + position};
      const Type type = builder_.function().variables[variable];
      builder_.set(variable, builder_.load(type, {state, offset}));
      offset += slot_bytes(type);
    }
  };
  load(first_local_, decoder_.locals().size());
  load(first_exception_slot_, handlers_.exception_slot_count());
  for (size_t position = 0; position < loop.height; ++position) {
    load(*stack_[position].parked, 1);
  }
  load(loop.first_carried, loop.carried_count);
}

}  // namespace backstop::jit::ir
