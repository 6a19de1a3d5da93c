// The visitor that turns one function body into IR. Inlining nests one translator in another.
//
// Locals, the values that a branch carries and caught exceptions are all variables, so no part of
// the translator thinks about phis, and a handler is a branch target like any other. Its members
// are defined in this folder, a file for each family of instructions.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>

#include "jit/ir/builder.h"
#include "jit/ir/translate/flow.h"
#include "jit/ir/translate/inlining.h"
#include "jit/ir/translate/translate.h"
#include "runtime/module/function_decoder.h"
#include "runtime/store/instance.h"
#include "runtime/unwind/handler_table.h"

namespace backstop::jit::ir {

inline Type type_of(rt::ValueType type) {
  return type_of(type.representation());
}

inline uint32_t slot_bytes(Type type) {
  return sizeof(rt::Slot) * (type == Type::v128 ? rt::max_slots_per_value : 1);
}

// What a function's translator shares with those of the functions inlined into it.
struct Unit {
  const Source& source;
  rt::InstanceLayout layout;
  Builder builder;
  InliningPolicy inlining;
};

class Translator {
 public:
  // `caller` is the translator into which this function is being inlined, if any.
  Translator(Unit& unit, rt::FunctionIndex function, Translator* caller);

  void translate_function();
  void visit(const rt::Instruction& instruction);

 private:
  using Instruction = rt::Instruction;
  using Values = List<Value>;
  using Types = std::span<const rt::ValueType>;

  // An entry of the operand stack. It is parked in a variable if a loop entry may replace it, or if
  // the stack is so deep that promote_variables must be able to count it.
  struct Operand {
    Value value;
    std::optional<Variable> parked;
  };

  struct Label {
    rt::Opcode opcode;
    size_t height;  // Of the operand stack, below the block's parameters.
    // Where a branch goes, made on demand, and the consecutive variables that carry its values.
    BlockId target = no_block;
    Variable first_carried{};
    uint32_t carried_count = 0;
    rt::CodeOffset last_table{};  // The last br_table that set them.
    uint32_t runs = 0;            // Of the branches to it so far.

    // The else arm of an `if`, or the test of a `try`'s next clause.
    BlockId alternative = no_block;
    uint32_t else_runs = 0;
    List<Value> else_params{};
    rt::RegionIndex region = rt::no_region;
    List<rt::LabelDepth> clause_labels{};
  };

  // The way from the function's entry to the loop at which it is entered.
  struct LoopEntry {
    // The blocks around that loop, outermost first, and then the loop.
    List<rt::CodeOffset> path;
    Variable is_entering{};
    BlockId next_hop = no_block;
  };

  // translator.cpp
  void visit_other(const Instruction& instruction);
  void push(Value value);
  Value peek(size_t depth);
  Value pop();
  Values pop(size_t count);
  Variable add_variables(Types types);
  Variable local(uint32_t index) const { return Variable{raw(first_local_) + index}; }
  Value context();
  Value instance_word(uint32_t offset);
  void burn_fuel();
  void restore_position();

  // control.cpp
  Label& label(rt::LabelDepth depth) { return labels_[labels_.size() - 1 - raw(depth)]; }
  Label& open_label(const Instruction& instruction, Types carried);
  BlockId carry_to(Label& label);
  void jump_to(Label& label);
  void branch_if(const Instruction& instruction);
  void jump_when(Value condition, bool holds, BlockId target, uint32_t taken);
  void start_label(const Label& label);
  void finish_arm(const Instruction& instruction);
  void open_loop(const Instruction& instruction);
  void open_if(const Instruction& instruction);
  void start_else(Label& label);
  void close_label(const Instruction& instruction);
  void branch_table(const Instruction& instruction);
  void compare_cases(Value index, std::span<const uint32_t> cases, std::span<const BlockId> targets,
                     std::span<const uint32_t> counts);

  // loop_entry.cpp
  void begin_loop_entry(rt::CodeOffset loop);
  bool leads_to_loop_entry(const Instruction& instruction);
  void park_operands(size_t count);
  void start_entered_loop(const Label& loop, std::span<const uint32_t> counts);
  void load_loop_state(const Label& loop);

  // exceptions.cpp
  void record_handlers(const Instruction& instruction);
  void open_try(const Instruction& instruction);
  void start_catch(const Instruction& instruction);
  void close_try(Label& label);
  BlockId dispatch(rt::RegionIndex region);
  BlockId enter_clause(rt::ClauseId id);
  Value offset_of_stop();

  void throw_new(const Instruction& instruction);
  void throw_box(Value box);
  bool has_handler() const;
  void raise();
  void unwind_from(rt::RegionIndex region, Value offset);
  Variable exception_slot(rt::ExceptionSlot slot) const {
    return Variable{raw(first_exception_slot_) + raw(slot)};
  }

  // calls.cpp
  void receive_parameters();
  void return_results();
  void visit_call(const Instruction& instruction);
  void call_directly(rt::FunctionIndex index, bool is_tail);
  CallSite call_site(size_t callee_size) const;
  bool should_inline(rt::FunctionIndex callee);
  void inline_call(rt::FunctionIndex callee);
  void call_function(const rt::DefinedType& type, Node node, Value callee, bool may_throw);
  void store_slot(const Address& address, Value value);
  Values send(std::span<const Value> values, uint32_t in_registers);
  Values receive(Types types, std::span<const Value> registers);

  // indirect_calls.cpp
  void call_unknown(const Instruction& instruction, bool is_tail);
  void check_element(Value callee, const rt::DefinedType& expected);
  std::optional<rt::FunctionIndex> usual_callee(const rt::DefinedType& expected) const;
  std::optional<rt::FunctionIndex> function_in_table(Value index) const;

  // numerics.cpp
  void numeric(const Instruction& instruction);
  Value divide(rt::Opcode opcode, Value dividend, Value divisor);
  Value truncate(rt::Opcode opcode, Value operand);
  void add_wide(bool is_sum);
  void multiply_wide(bool is_signed);

  // storage.cpp
  void access_memory(const Instruction& instruction);
  Value extent(Type type, uint32_t word, uint32_t field);
  bool has_guard(rt::MemoryIndex memory) const;
  Address memory_address(const Instruction& instruction, Value index);
  Address global_address(rt::GlobalIndex global);
  Address element_address(rt::TableIndex table, Value index, rt::TrapKind out_of_bounds);
  Value table_size(rt::TableIndex table);
  Value narrow(Value size, rt::ValueType address_type);
  bool visit_storage(const Instruction& instruction);

  // atomics.cpp
  void access_atomically(const Instruction& instruction);
  Value wait_or_notify(const Instruction& instruction, Value index, const Values& values);

  // small_blocks.cpp
  uint32_t small_block_size(rt::MemoryIndex memory);
  bool copy_in_line(const Instruction& instruction);
  bool fill_in_line(const Instruction& instruction);

  // references.cpp
  bool visit_reference(const Instruction& instruction);
  Value non_null(Value reference, rt::TrapKind kind);
  Value type_address(const rt::DefinedType& type);
  void test_type(Value reference, rt::ValueType type, BlockId mismatch);
  void test_object_type(Value object, const rt::DefinedType& type, BlockId mismatch);
  void trap_at(BlockId block, rt::TrapKind kind);
  void cast(const Instruction& instruction);

  // aggregates.cpp
  void visit_aggregate(const Instruction& instruction);
  void new_aggregate(const Instruction& instruction, const rt::DefinedType& type);
  Value allocate_struct(const Instruction& instruction, const rt::DefinedType& type);
  void fill_array(Value array, Value start, Value count, Value element);
  Address array_element(const rt::FieldType& field, Value array, Value index);
  Value load_field(const rt::FieldType& field, const Address& address, bool is_signed);
  void store_field(const rt::FieldType& field, const Address& address, Value value);

  Unit& unit_;
  Builder& builder_;
  const rt::Module& module_;
  rt::FunctionIndex index_;
  const rt::Function& function_;
  Translator* caller_;
  SiteId inlined_at_ = no_site;
  rt::FunctionDecoder decoder_;
  rt::HandlerTable handlers_;
  Flow flow_;
  // In a substitute such as invoke_*: the function that its caller probably wants called.
  std::optional<rt::FunctionIndex> invoked_;

  rt::CodeOffset offset_{};
  rt::RegionIndex region_ = rt::no_region;
  uint32_t loop_depth_ = 0;
  List<Operand> stack_;
  std::map<std::pair<size_t, Type>, Variable> deep_operands_;
  List<Label> labels_;
  Variable first_local_{};
  Variable first_exception_slot_{};
  // The offset of the instruction that raised the exception being dispatched.
  Variable raised_at_{};
  IndexList<rt::RegionIndex, BlockId> dispatch_blocks_;
  std::optional<LoopEntry> loop_entry_;
};

}  // namespace backstop::jit::ir
