// The one decoder of function bodies. It validates as it reads, and drives a visitor.
//
// A visitor sees only code that can run: after a branch, return, throw or `unreachable`, nothing
// until the else, catch, catch_all, delegate or end of the current block. The code after a block's
// end counts as able to run even if nothing leads there. The last instruction is the function's
// own `end`. While an instruction is visited, the stacks are as it leaves them.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "runtime/module/binary_reader.h"
#include "runtime/module/control_stack.h"
#include "runtime/module/instruction.h"
#include "runtime/module/locals.h"
#include "runtime/module/module.h"
#include "runtime/module/operand_stack.h"

namespace backstop::rt {

class Rejection;

// What a body holds, in code that can run or not.
struct BodyFacts {
  uint32_t local_count = 0;
  bool has_handlers = false;
  bool has_rethrows = false;
  bool has_tail_calls = false;
  bool calls_or_loops = false;
  bool raises = false;  // It throws, or calls through a table or a reference.
};

template <typename Visitor>
concept InstructionVisitor = requires(Visitor visitor, const Instruction& instruction) {
  visitor.visit(instruction);
};

class FunctionDecoder {
 public:
  // Reads the local declarations. This and `run` throw ModuleError, unless `module` is validated.
  FunctionDecoder(const Module& module, FunctionIndex function);

  template <InstructionVisitor Visitor>
  void run(Visitor& visitor) {
    while (const Instruction* instruction = next()) {
      visitor.visit(*instruction);
    }
  }

  // The next instruction that can run, or null past the last.
  const Instruction* next();
  // The same for the one at `offset`.
  const Instruction* skip_to(CodeOffset offset);

  // Parameters first.
  std::span<const ValueType> locals() const { return locals_.listed(); }
  // Bottom first.
  std::span<const ValueType> operands() const { return operands_.types(); }
  const ControlStack& control() const { return control_; }

  // The rest is for the module decoder, which uses one decoder for many bodies.

  explicit FunctionDecoder(const Module& module) : module_(module) {}

  // Decodes a whole body, and appends the function that each direct call names to `callees`.
  // Throws ModuleError.
  BodyFacts validate(FunctionIndex function, std::vector<FunctionIndex>& callees);

  // Decodes the constant expression at `reader`, and moves it past. Throws Rejection.
  ConstantExpression read_constant_expression(BinaryReader& reader, ValueType type);

 private:
  enum class CallKind : uint8_t { returning, tail };

  // function_decoder.cpp
  void begin(FunctionIndex function);
  void check_body_ends();
  [[noreturn]] void fail(const Rejection& rejection) const;
  void check_is_constant() const;
  void decode_instruction();
  Opcode read_opcode();
  void decode_fixed_signature(const OpcodeInfo& opcode);
  void decode_memory_access(const OpcodeInfo& opcode);
  void read_literal_immediates(const OpcodeInfo& opcode);
  uint8_t read_lane(uint32_t lane_count);
  void decode_select();
  void decode_typed_select();
  void decode_global_access();
  void decode_wide_arithmetic(std::initializer_list<ValueType> operands);
  void decode_uncommon();

  // function_decoder_control.cpp
  void open_block(ControlKind kind);
  void enter_block(ControlKind kind);
  void finish_arm();
  void begin_arm(ControlKind kind, std::span<const ValueType> operands);
  void close_block();
  void stop_flow();
  const ControlEntry& label(uint32_t depth) const;
  void decode_else();
  void decode_end();
  void decode_br();
  void decode_br_if();
  void decode_br_table();
  void decode_return();
  void decode_direct_call(CallKind kind);
  void decode_indirect_call(CallKind kind);
  void decode_reference_call(CallKind kind);
  void finish_call(const DefinedType& callee, CallKind kind);

  // function_decoder_exceptions.cpp
  const DefinedType& tag_type(uint32_t index) const;
  void decode_try();
  void decode_catch(ControlKind kind);
  void decode_delegate();
  void decode_try_table();
  void read_catch_clause();
  void decode_throw();
  void decode_rethrow();
  void decode_throw_ref();

  // function_decoder_storage.cpp
  const MemoryType& memory_type(uint32_t index) const;
  const TableType& table_type(uint32_t index) const;
  ValueType element_type(uint32_t index) const;
  void check_data(uint32_t index) const;
  void begin_atomic_access(const OpcodeInfo& opcode, uint32_t alignment);
  void decode_memory_instruction();
  void decode_table_instruction();

  // function_decoder_references.cpp
  void decode_reference_instruction();
  void decode_function_reference();
  void decode_conversion(AbstractType from, AbstractType to);
  void decode_cast(bool is_nullable);
  void decode_cast_branch();
  void branch_with_reference(ValueType reference);
  void decode_struct_creation();
  void decode_field_access();
  void decode_array_creation();
  void decode_array_access();
  void check_segment_fits(const FieldType& element);

  uint32_t read_first() { return instruction_.first_index = reader_.read_u32(); }
  uint32_t read_second() { return instruction_.second_index = reader_.read_u32(); }
  void pop(std::initializer_list<ValueType> expected) { operands_.pop(expected); }

  const Module& module_;
  std::optional<FunctionIndex> function_;  // Absent in a constant expression.
  BinaryReader reader_;
  Locals locals_;
  OperandStack operands_;
  ControlStack control_;

  Instruction instruction_;
  std::vector<LabelDepth> labels_;
  std::vector<Catch> catches_;

  BodyFacts facts_;
  std::vector<FunctionIndex>* callees_ = nullptr;
};

}  // namespace backstop::rt
