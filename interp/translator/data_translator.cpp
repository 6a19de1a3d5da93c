#include "interp/translator/data_translator.h"

#include <array>
#include <utility>

#include "interp/algebra.h"
#include "interp/general_forms.h"
#include "interp/runtime_calls.h"
#include "interp/translator/generalise.h"

namespace backstop::interp {

using rt::Instruction;
using rt::Opcode;
using rt::Representation;

namespace {

struct Accessors {
  Opcode load;
  Opcode store;
};

Accessors accessors_for(Representation type) {
  switch (type) {
    case Representation::i32:
      return {Opcode::i32_load, Opcode::i32_store};
    case Representation::f32:
      return {Opcode::f32_load, Opcode::f32_store};
    case Representation::f64:
      return {Opcode::f64_load, Opcode::f64_store};
    case Representation::v128:
      return {Opcode::v128_load, Opcode::v128_store};
    default:
      return {Opcode::i64_load, Opcode::i64_store};
  }
}

Accessors accessors_for(const rt::FieldType& field, bool is_signed) {
  switch (field.packing) {
    case rt::Packing::i8:
      return {is_signed ? Opcode::i32_load8_s : Opcode::i32_load8_u, Opcode::i32_store8};
    case rt::Packing::i16:
      return {is_signed ? Opcode::i32_load16_s : Opcode::i32_load16_u, Opcode::i32_store16};
    default:
      return accessors_for(field.type.representation());
  }
}

std::pair<Operation, Representation> select_for(Representation type) {
  switch (type) {
    case Representation::f32:
      return {Operation::select_f32, type};
    case Representation::f64:
      return {Operation::select_f64, type};
    case Representation::v128:
      return {Operation::select_vector, type};
    default:
      return {Operation::select, Representation::i64};
  }
}

}  // namespace

void DataTranslator::translate(const Instruction& instruction) {
  switch (instruction.opcode) {
    // These leave the bits in a slot as they are.
    case Opcode::nop:
    case Opcode::i64_extend_i32_u:
    case Opcode::any_convert_extern:
    case Opcode::extern_convert_any:
      return;
    case Opcode::drop:
      return emitter_.drop();
    case Opcode::select:
    case Opcode::select_typed:
      return translate_select(instruction.type);
    case Opcode::i32_const:
    case Opcode::i64_const:
    case Opcode::f32_const:
    case Opcode::f64_const:
      return emitter_.push_constant(instruction.bits[0]);
    case Opcode::global_get:
    case Opcode::global_set:
      return translate_global_access(instruction);
    case Opcode::table_get:
    case Opcode::table_set:
      return access(instruction.opcode == Opcode::table_get ? Opcode::i64_load : Opcode::i64_store,
                    Place::table, layout_.table(instruction.first<rt::TableIndex>()));
    case Opcode::ref_null:
      return emitter_.push_constant(rt::raw(rt::null_reference));
    case Opcode::ref_func:
      return push_function(instruction.first<rt::FunctionIndex>());
    case Opcode::ref_is_null:
      return apply(Opcode::i64_eqz);
    case Opcode::ref_eq:
      return apply(Opcode::i64_eq);
    case Opcode::ref_as_non_null:
      emitter_.duplicate();
      return trap_if_zero(rt::TrapKind::null_reference);
    case Opcode::ref_test:
    case Opcode::ref_test_null:
      return test_type(instruction.type);
    case Opcode::ref_cast:
    case Opcode::ref_cast_null:
      emitter_.duplicate();
      test_type(instruction.type);
      return trap_if_zero(rt::TrapKind::cast_failure);
    case Opcode::ref_i31:
      return apply_to_bits(Operation::make_i31);
    case Opcode::i31_get_s:
      return apply_to_bits(Operation::i31_signed);
    case Opcode::i31_get_u:
      return apply_to_bits(Operation::i31_unsigned);
    case Opcode::array_len:
      return apply_to_bits(Operation::array_length);
    case Opcode::struct_get:
    case Opcode::struct_get_s:
    case Opcode::struct_get_u:
    case Opcode::struct_set:
      return translate_field_access(instruction, Place::field);
    case Opcode::array_get:
    case Opcode::array_get_s:
    case Opcode::array_get_u:
    case Opcode::array_set:
      return translate_field_access(instruction, Place::element);
    default:
      return translate_plain(instruction);
  }
}

void DataTranslator::translate_plain(const Instruction& instruction) {
  const rt::OpcodeInfo& info = rt::info(instruction.opcode);
  if (info.effects == rt::Effects::atomic) {
    translate_atomic_access(instruction);
  } else if (info.access_size != 0) {
    translate_memory_access(instruction);
  } else if (info.has_fixed_signature && info.result) {
    translate_numeric(instruction);
  } else {
    translate_runtime_call(instruction);
  }
}

Step DataTranslator::take_operands(Opcode opcode, Place place) {
  const rt::OpcodeInfo& info = rt::info(opcode);
  Step step = step_for(operation_of(opcode), info.result ? Sink::slot : Sink::none, place);
  if (place == Place::linear) {
    emitter_.take(step, std::span(info.params).first(info.param_count));
    return step;
  }
  std::array<Representation, max_operands> types{Representation::i64, Representation::i32};
  types[operand_count(place)] = info.params[1];
  emitter_.take(step, std::span(types).first(operand_count(step.shape)));
  return step;
}

void DataTranslator::finish(Opcode opcode, const Step& step) {
  if (const auto result = rt::info(opcode).result) {
    emitter_.produce(step, *result);
  } else {
    emitter_.emit(step);
  }
}

void DataTranslator::apply(Opcode opcode) {
  finish(opcode, take_operands(opcode));
}

void DataTranslator::apply_to_bits(Operation operation) {
  Step step = step_for(operation, Sink::slot);
  emitter_.take(step, Representation::i64);
  emitter_.produce(step, Representation::i64);
}

void DataTranslator::access(Opcode opcode, Place place, Word offset) {
  finish(opcode, take_operands(opcode, place).add(offset));
}

// `constant` is the second operand. Gives false if it makes no difference.
bool DataTranslator::translate_with_constant(Opcode opcode, uint64_t constant) {
  if (opcode == Opcode::i32_sub || opcode == Opcode::i64_sub) {
    const bool is_narrow = opcode == Opcode::i32_sub;
    emitter_.drop();
    emitter_.push_constant(is_narrow ? static_cast<uint32_t>(-constant) : -constant);
    apply(is_narrow ? Opcode::i32_add : Opcode::i64_add);
    return true;
  }
  if (const auto field = bit_field_of(opcode, static_cast<uint32_t>(constant))) {
    emitter_.drop();
    if (auto inner = emitter_.take_back(Operation::bit_field)) {
      inner->set_fields(field->after(inner->fields_as<BitField>()));
      emitter_.produce(*inner, Representation::i32);
      return true;
    }
    emitter_.push_constant(constant);
  }
  return false;
}

void DataTranslator::translate_numeric(const Instruction& instruction) {
  if (const auto constant =
          rt::info(instruction.opcode).param_count == 2 ? emitter_.top_constant() : std::nullopt) {
    if (translate_with_constant(instruction.opcode, *constant)) {
      return;
    }
  }
  Step step = take_operands(instruction.opcode);
  const rt::Immediates immediates = rt::info(instruction.opcode).immediates;
  if (immediates == rt::Immediates::lane) {
    step.add(Word{instruction.lane});
  } else if (immediates != rt::Immediates::none) {
    step.add(instruction.bits);
  }
  if (immediates == rt::Immediates::shuffle) {
    specialise_shuffle(step);
  }
  finish(instruction.opcode, step);
}

void DataTranslator::translate_memory_access(const Instruction& instruction) {
  const rt::OpcodeInfo& info = rt::info(instruction.opcode);
  const auto memory = instruction.first<rt::MemoryIndex>();
  const uint64_t offset = instruction.memory_offset();
  const rt::MemoryType& type = module_.memories[memory].type;
  // The size that is kept in a register would miss what another thread adds.
  const bool may_grow_unseen = type.is_shared && type.pages.maximum != type.pages.minimum;
  const bool is_linear = memory == rt::MemoryIndex{0} && type.address_type == rt::i32_type &&
                         !may_grow_unseen && offset <= UINT32_MAX - info.access_size;
  Step step =
      take_operands(plainest_access(instruction.opcode), is_linear ? Place::linear : Place::far);
  if (is_linear) {
    step.add(static_cast<Word>(offset + info.access_size));
  } else {
    step.add(layout_.memory(memory)).add(offset);
  }
  if (info.lane_count != 0) {
    step.add(Word{instruction.lane});
  }
  finish(instruction.opcode, step);
}

// The runtime gets the offset as a last operand, and the opcode as the second index.
void DataTranslator::translate_atomic_access(Instruction instruction) {
  emitter_.push_constant(instruction.memory_offset());
  instruction.second_index = rt::raw(instruction.opcode);
  translate_runtime_call(instruction);
}

void DataTranslator::translate_global_access(const Instruction& instruction) {
  const auto index = instruction.first<rt::GlobalIndex>();
  const rt::Global& global = module_.globals[index];
  const Accessors accessors = accessors_for(as_bits(global.type.type.representation()));
  access(instruction.opcode == Opcode::global_get ? accessors.load : accessors.store,
         global.is_held_elsewhere() ? Place::imported : Place::instance, layout_.global(index));
}

void DataTranslator::translate_field_access(const Instruction& instruction, Place place) {
  const Opcode opcode = instruction.opcode;
  const rt::DefinedType& type = *module_.types[instruction.first<rt::TypeIndex>()];
  const rt::FieldType& field = type.fields[place == Place::field ? instruction.second_index : 0];
  const Accessors accessors =
      accessors_for(field, opcode == Opcode::struct_get_s || opcode == Opcode::array_get_s);
  const bool is_store = opcode == Opcode::struct_set || opcode == Opcode::array_set;
  access(is_store ? accessors.store : accessors.load, place, field.offset);
}

void DataTranslator::translate_select(rt::ValueType type) {
  const auto [operation, operand] = select_for(type.representation());
  Step step = step_for(operation, Sink::slot);
  emitter_.take(step, std::array{operand, operand, Representation::i32});
  emitter_.produce(step, operand);
}

void DataTranslator::translate_runtime_call(const Instruction& instruction) {
  const RuntimeInstruction runtime = runtime_instruction(instruction.opcode);
  uint32_t operand_count = runtime.operand_count;
  if (instruction.opcode == Opcode::struct_new) {
    operand_count += module_.types[instruction.first<rt::TypeIndex>()]->fields.size();
  } else if (instruction.opcode == Opcode::array_new_fixed) {
    operand_count += instruction.second_index;
  }

  Step step = step_for(Operation::runtime_call, runtime.has_result ? Sink::slot : Sink::none);
  step.add(runtime.call).add(emitter_.take_range(operand_count));
  step.add(instruction.first_index).add(instruction.second_index);
  if (runtime.has_result) {
    emitter_.produce(step, Representation::i64);
  } else {
    emitter_.emit(step);
  }
  if (runtime.has_two_results) {
    emitter_.push_homes(std::array{rt::i64_type, rt::i64_type});
  }
}

void DataTranslator::push_function(rt::FunctionIndex function) {
  access(Opcode::i64_load, Place::instance, layout_.function(function));
}

void DataTranslator::push_zero(Representation type) {
  if (type == Representation::v128) {
    finish(Opcode::v128_const, take_operands(Opcode::v128_const).add(std::array<uint64_t, 2>{}));
  } else {
    emitter_.push_constant(0);
  }
}

void DataTranslator::test_type(rt::ValueType type) {
  Step step = step_for(Operation::test_type, Sink::slot);
  emitter_.take(step, Representation::ref);
  emitter_.produce(step.add(type), Representation::i32);
}

void DataTranslator::trap_if_zero(rt::TrapKind kind) {
  Step step = step_for(Operation::trap_if_zero);
  emitter_.take(step, Representation::i64);
  emitter_.emit(step.add(kind));
}

}  // namespace backstop::interp
