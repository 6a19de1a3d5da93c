// Translates a validated function into slot code, in time proportional to its size.
//
// The Translator visits each instruction. It handles control flow, calls and locals itself, a file
// for each, and hands the rest to a DataTranslator. Both make steps through one Emitter.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "interp/function_code.h"
#include "interp/interpreter.h"
#include "interp/translator/data_translator.h"
#include "interp/translator/emitter.h"
#include "interp/translator/inlining.h"

namespace backstop::interp {

Translation translate_function(ModuleCode& module, rt::FunctionIndex function);

using ValueTypes = std::span<const rt::ValueType>;

struct Local {
  Value value;  // In a slot of its own, unless it belongs to an inlined body that never sets it.
  rt::Representation type;
};

using Locals = rt::IndexVector<rt::LocalIndex, Local>;

// The function's own body, or one that is inlined into it.
struct Body {
  Locals locals;
  size_t block = 0;  // Its position among the open blocks.
  size_t depth = 0;  // How many bodies lie around it.
  InlinedCall call = not_inlined;
  rt::RegionIndex call_region = rt::no_region;

  // In the function itself, which sees what an inlined body throws at the call.
  rt::RegionIndex region_of(const rt::Instruction& instruction) const {
    return call == not_inlined ? instruction.region : call_region;
  }
};

// Every operand below an open block is at home, so all paths to a label agree on where things are.
struct Block {
  Label label;
  uint32_t height;      // Of the operand stack, without the block's parameters.
  uint32_t first_slot;  // Where a branch to it leaves its values.
  uint32_t arity;       // How many those are.
  bool is_loop = false;
  bool is_targeted = false;
  std::optional<Label> else_label = std::nullopt;
  std::optional<Label> table_stub = std::nullopt;  // Only while a br_table is translated.
};

// The function or a loop, for which a step charges the budget.
struct CountedBody {
  uint32_t step;
  rt::CodeOffset start;
  uint32_t inner_bytes = 0;
};

struct FrameLayout {
  uint32_t link_slot;
  uint32_t first_local_slot;  // After the parameters.
  uint32_t first_exception_slot;
};

class Translator {
 public:
  Translator(ModuleCode& code, rt::FunctionIndex function, ValueTypes locals);

  void visit(const rt::Instruction& instruction);
  Translation finish() &&;

 private:
  using Instruction = rt::Instruction;

  // Under a tiering policy hot code is compiled soon, and more work here would not pay.
  bool is_last_tier() const { return code_.policy() == nullptr; }

  // blocks.cpp
  void begin_function();
  Block& open(const rt::BlockType& type);
  void open_loop(const Instruction& instruction);
  void burn_fuel();
  void open_if(const Instruction& instruction);
  void open_try_table(const Instruction& instruction);
  void leave_arm(const Instruction& instruction);
  void begin_else(const Instruction& instruction);
  void begin_catch(const Instruction& instruction);
  void close(const Instruction& instruction);
  void close_function(const Instruction& instruction);
  void count_from(Step step, rt::CodeOffset start);
  void count_until(rt::CodeOffset end);
  // Of this place, under the offset that the emitter was last given.
  void count_runs();

  // branches.cpp
  Block& block_at(rt::LabelDepth depth) { return blocks_[blocks_.size() - 1 - rt::raw(depth)]; }
  Block& target_of(const Instruction& branch) { return block_at(branch.first<rt::LabelDepth>()); }
  bool is_function(const Block& block) const { return &block == &blocks_.front(); }
  static Label aim_at(Block& target);
  void set_landing(rt::ClauseId clause, Label label, uint32_t first_slot);
  void prepare_values(const Block& target);
  bool is_plain_jump(const Block& target) const;
  void branch(Block& target);
  void branch_if(Block& target, const Step& condition, bool when);
  void branch_on_null(const Instruction& instruction);
  void branch_on_reference(const Instruction& instruction);
  void branch_table(const Instruction& instruction);
  void return_results();

  // calls.cpp
  void call_direct(const Instruction& instruction, bool is_tail);
  void inline_call(const Instruction& call, const InlinedLocals& locals);
  Locals place_inlined_locals(const InlinedLocals& locals, uint32_t param_count);
  void close_inlined_body(const Instruction& instruction);
  void call_indirect(const Instruction& instruction, bool is_tail);
  void call_unknown(const rt::DefinedType& type, bool is_tail);
  void call_reference(const rt::DefinedType& type, bool is_tail);
  void settle_arguments(const rt::DefinedType& type);
  const rt::DefinedType& type_named_by(const Instruction& instruction) const {
    return *module_.types[instruction.first<rt::TypeIndex>()];
  }
  void throw_new(rt::TagIndex tag);
  void throw_reference();
  // translator.cpp
  void access_local(const Instruction& instruction);

  ModuleCode& code_;
  const rt::Module& module_;
  const rt::Function& function_;
  Body body_;
  FrameLayout layout_;
  Translation translation_;
  Emitter emitter_;
  DataTranslator data_;
  InliningPolicy inlining_;
  std::vector<Label> landing_labels_;
  std::vector<Block> blocks_;
  std::vector<CountedBody> counted_;
};

}  // namespace backstop::interp
