// Translates the instructions that involve neither control flow nor locals.

#pragma once

#include "interp/translator/emitter.h"
#include "runtime/module/instruction.h"
#include "runtime/module/module.h"
#include "runtime/module/trap_kind.h"
#include "runtime/store/instance.h"

namespace backstop::interp {

class DataTranslator {
 public:
  DataTranslator(const rt::Module& module, Emitter& emitter)
      : module_(module), layout_(module), emitter_(emitter) {}

  void translate(const rt::Instruction& instruction);

  void push_function(rt::FunctionIndex function);
  void push_zero(rt::Representation type);
  // Replaces the reference on top with whether it has `type`.
  void test_type(rt::ValueType type);

  const rt::InstanceLayout& layout() const { return layout_; }

 private:
  void translate_plain(const rt::Instruction& instruction);
  void translate_numeric(const rt::Instruction& instruction);
  bool translate_with_constant(rt::Opcode opcode, uint64_t constant);
  void translate_memory_access(const rt::Instruction& instruction);
  void translate_atomic_access(rt::Instruction instruction);
  void translate_global_access(const rt::Instruction& instruction);
  void translate_field_access(const rt::Instruction& instruction, Place place);
  void translate_select(rt::ValueType type);
  void translate_runtime_call(const rt::Instruction& instruction);

  void apply(rt::Opcode opcode);
  void apply_to_bits(Operation operation);
  void trap_if_zero(rt::TrapKind kind);
  Step take_operands(rt::Opcode opcode, Place place = Place::linear);
  void access(rt::Opcode opcode, Place place, Word offset);
  void finish(rt::Opcode opcode, const Step& step);

  const rt::Module& module_;
  rt::InstanceLayout layout_;
  Emitter& emitter_;
};

}  // namespace backstop::interp
