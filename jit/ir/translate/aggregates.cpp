// Structs and arrays. Single fields are accessed in line, and so is a small object allocated while
// its size class has a free cell. The runtime does the rest.

#include <bit>
#include <cstddef>

#include "jit/ir/translate/translator.h"
#include "runtime/store/card_table.h"
#include "runtime/store/marker.h"
#include "runtime/store/size_classes.h"

namespace backstop::jit::ir {

using enum rt::Opcode;

namespace {

// As rt::note_write, after a store to `address`.
void note_write(Builder& builder, Value context, const rt::FieldType& field, const Address& address,
                Value value) {
  if (!rt::is_traced(field.type) || builder.function().constant_bits(value)) {
    return;
  }
  Value place = address.base;
  if (address.index != no_value) {
    const Value offset = builder.integer(i32_shl, builder.widen(address.index), address.shift);
    place = builder.integer(i32_add, builder.integer(i32_add, place, offset), address.displacement);
  }
  const Value cards = builder.load_word(context, offsetof(rt::Context, cards));
  const Value card = builder.integer(i32_shr_u, place, rt::CardTable::card_shift);
  builder.store(i32_store8, {.base = cards, .index = card}, builder.i32(rt::CardTable::written));
}

// Takes one cell from the run of its size class, or else emits what `ask_runtime` does.
class Allocator {
 public:
  Allocator(Builder& builder, Value context, Value type_address)
      : builder_(builder), context_(context), type_address_(type_address) {}

  // Only the type is set.
  template <typename AskRuntime>
  Value allocate(uint64_t size, const AskRuntime& ask_runtime) {
    if (size > rt::size_classes::largest) {
      return ask_runtime();
    }
    const rt::size_classes::SizeClass size_class = rt::size_classes::of(size);
    const BlockId is_used_up = builder_.add_cold_block();
    const Address run{context_, first_run + size_class.index * run_size};
    const Value cell = builder_.load(Type::i64, next_of(run));
    builder_.jump_if(builder_.integer(i32_eq, cell, builder_.load(Type::i64, end_of(run))),
                     is_used_up);
    claim(run, cell, builder_.i64(size_class.cell_size));
    return join(cell, is_used_up, ask_runtime);
  }

  // A whole array. So that clearing it takes no loop, the free cells after it may be cleared too.
  template <typename AskRuntime>
  Value allocate_zeros(const rt::FieldType& element, Value length, const AskRuntime& ask_runtime) {
    using namespace rt::size_classes;
    constexpr uint32_t most_bytes = 64;
    constexpr uint32_t run_bytes_per_byte = run_size / granule;
    static_assert(of(most_bytes).index == (most_bytes - smallest) / granule,
                  "each multiple of a granule up to there is a size class");

    const BlockId otherwise = builder_.add_block();
    const uint32_t longest = (most_bytes - element.offset) / element.size;
    builder_.jump_if(builder_.integer(i32_gt_u, length, longest), otherwise);
    const Value bytes = builder_.integer(i32_mul, builder_.widen(length), element.size);
    const Value cell_size =
        builder_.integer(i32_and, builder_.integer(i32_add, bytes, element.offset + granule - 1),
                         -uint64_t{granule});
    const Address run{.base = context_,
                      .displacement = first_run - smallest * run_bytes_per_byte,
                      .index = cell_size,
                      .shift = std::countr_zero(run_bytes_per_byte)};
    const Value cell = builder_.load(Type::i64, next_of(run));
    const Value cleared_end = builder_.integer(i32_add, cell, most_bytes);
    builder_.jump_if(builder_.integer(i32_gt_u, cleared_end, builder_.load(Type::i64, end_of(run))),
                     otherwise);
    claim(run, cell, cell_size);
    builder_.store({cell, offsetof(rt::Array, length)}, builder_.widen(length));
    const Value zeros = builder_.function().zero(Type::v128);
    for (uint32_t offset = element.offset; offset < most_bytes; offset += sizeof(VectorBits)) {
      builder_.store({cell, offset}, zeros);
    }
    return join(cell, otherwise, ask_runtime);
  }

 private:
  static constexpr uint32_t first_run = offsetof(rt::Context, runs);
  static constexpr uint32_t run_size = sizeof(rt::CellRun);

  static Address next_of(Address run) {
    run.displacement += offsetof(rt::CellRun, next);
    return run;
  }
  static Address end_of(Address run) {
    run.displacement += offsetof(rt::CellRun, end);
    return run;
  }

  void claim(const Address& run, Value cell, Value cell_size) {
    builder_.store(next_of(run), builder_.integer(i32_add, cell, cell_size));
    builder_.store({cell, offsetof(rt::Object, type)}, type_address_);
  }

  template <typename AskRuntime>
  Value join(Value cell, BlockId otherwise, const AskRuntime& ask_runtime) {
    const Variable object = builder_.add_variable(Type::i64);
    const BlockId allocated = builder_.add_block();
    builder_.set(object, cell);
    builder_.jump(allocated);

    builder_.start(otherwise);
    builder_.set(object, ask_runtime());
    builder_.jump(allocated);
    builder_.start(allocated);
    return builder_.get(object);
  }

  Builder& builder_;
  Value context_;
  Value type_address_;
};

}  // namespace

Value Translator::load_field(const rt::FieldType& field, const Address& address, bool is_signed) {
  switch (field.packing) {
    case rt::Packing::i8:
      return builder_.load(is_signed ? i32_load8_s : i32_load8_u, address);
    case rt::Packing::i16:
      return builder_.load(is_signed ? i32_load16_s : i32_load16_u, address);
    default:
      return builder_.load(type_of(field.type), address);
  }
}

void Translator::store_field(const rt::FieldType& field, const Address& address, Value value) {
  if (field.packing == rt::Packing::none) {
    builder_.store(address, value);
  } else {
    builder_.store(field.packing == rt::Packing::i8 ? i32_store8 : i32_store16, address, value);
  }
}

Address Translator::array_element(const rt::FieldType& field, Value array, Value index) {
  constexpr uint8_t largest_shift = 3;
  non_null(array, rt::TrapKind::null_array_reference);
  const Value length = builder_.load(Type::i32, {array, offsetof(rt::Array, length)});
  builder_.trap_if(builder_.integer(i32_ge_u, index, length), rt::TrapKind::array_out_of_bounds);
  auto shift = static_cast<uint8_t>(std::countr_zero(field.size));
  if (shift > largest_shift) {
    index = builder_.integer(i32_shl, builder_.widen(index), shift);
    shift = 0;
  }
  return {.base = array, .displacement = field.offset, .index = index, .shift = shift};
}

void Translator::fill_array(Value array, Value start, Value count, Value element) {
  Value high = builder_.i64(0);
  switch (builder_.type(element)) {
    case Type::f32:
      element = builder_.numeric(i32_reinterpret_f32, {element});
      break;
    case Type::f64:
      element = builder_.numeric(i64_reinterpret_f64, {element});
      break;
    case Type::v128:
      high = builder_.numeric(i64x2_extract_lane, {element}, 1);
      element = builder_.numeric(i64x2_extract_lane, {element}, 0);
      break;
    default:
      break;
  }
  builder_.call_operation(Operation::array_fill, Type::none, {array, start, count, element, high});
}

// The fields are not initialised.
Value Translator::allocate_struct(const Instruction& instruction, const rt::DefinedType& type) {
  Allocator allocator{builder_, context(), type_address(type)};
  return allocator.allocate(type.object_size, [&] {
    return builder_.call_operation(Operation::struct_new_default, Type::i64,
                                   {builder_.i32(instruction.first_index)});
  });
}

void Translator::new_aggregate(const Instruction& instruction, const rt::DefinedType& type) {
  const Value type_index = builder_.i32(instruction.first_index);
  const auto ask_runtime = [&](Value length) {
    return builder_.call_operation(Operation::array_new_default, Type::i64, {type_index, length});
  };
  const auto new_array = [&](Value length) {
    Allocator allocator{builder_, context(), type_address(type)};
    return allocator.allocate_zeros(type.fields.front(), length,
                                    [&] { return ask_runtime(length); });
  };

  Value object = no_value;
  switch (instruction.opcode) {
    case struct_new:
    case struct_new_default:
      object = allocate_struct(instruction, type);
      for (auto field = type.fields.rbegin(); field != type.fields.rend(); ++field) {
        const Value value = instruction.opcode == struct_new
                                ? pop()
                                : builder_.function().zero(type_of(field->type));
        store_field(*field, {object, field->offset}, value);
      }
      break;
    case array_new: {
      const Value length = pop();
      const Value element = pop();
      object = new_array(length);
      if (builder_.function().constant_bits(element) != 0) {
        fill_array(object, builder_.i32(0), length, element);
      }
      break;
    }
    case array_new_default:
      object = new_array(pop());
      break;
    case array_new_fixed: {
      const rt::FieldType& field = type.fields.front();
      const uint32_t length = instruction.second_index;
      Allocator allocator{builder_, context(), type_address(type)};
      object = allocator.allocate(type.object_size + uint64_t{length} * field.size,
                                  [&] { return ask_runtime(builder_.i32(length)); });
      builder_.store({object, offsetof(rt::Array, length)}, builder_.i64(length));
      for (uint32_t position = length; position-- > 0;) {
        store_field(field, {object, field.offset + position * field.size}, pop());
      }
      break;
    }
    default: {
      const Value length = pop();
      const Value segment = builder_.i32(instruction.second_index);
      const Operation operation = instruction.opcode == array_new_data ? Operation::array_new_data
                                                                       : Operation::array_new_elem;
      object = builder_.call_operation(operation, Type::i64, {type_index, segment, pop(), length});
    }
  }
  push(object);
}

void Translator::visit_aggregate(const Instruction& instruction) {
  const rt::Opcode opcode = instruction.opcode;
  if (opcode == array_len) {
    const Value array = non_null(pop(), rt::TrapKind::null_array_reference);
    push(builder_.load(Type::i32, {array, offsetof(rt::Array, length)}));
    return;
  }

  const rt::DefinedType& type = *module_.types[instruction.first<rt::TypeIndex>()];
  switch (opcode) {
    case struct_get:
    case struct_get_s:
    case struct_get_u: {
      const rt::FieldType& field = type.fields[instruction.second_index];
      const Value object = non_null(pop(), rt::TrapKind::null_struct_reference);
      push(load_field(field, {object, field.offset}, opcode == struct_get_s));
      break;
    }
    case struct_set: {
      const rt::FieldType& field = type.fields[instruction.second_index];
      const Value value = pop();
      const Value object = non_null(pop(), rt::TrapKind::null_struct_reference);
      store_field(field, {object, field.offset}, value);
      note_write(builder_, context(), field, {object}, value);
      break;
    }
    case array_get:
    case array_get_s:
    case array_get_u: {
      const Value index = pop();
      const Address element = array_element(type.fields.front(), pop(), index);
      push(load_field(type.fields.front(), element, opcode == array_get_s));
      break;
    }
    case array_set: {
      const Values operands = pop(3);
      const Address element = array_element(type.fields.front(), operands[0], operands[1]);
      store_field(type.fields.front(), element, operands[2]);
      note_write(builder_, context(), type.fields.front(), element, operands[2]);
      break;
    }
    case array_fill: {
      const Values operands = pop(4);
      fill_array(operands[0], operands[1], operands[3], operands[2]);
      break;
    }
    case array_copy: {
      const Value count = pop();
      const Values ends = pop(4);
      builder_.call_operation(Operation::array_copy, Type::none,
                              {ends[0], ends[1], ends[2], ends[3], count});
      break;
    }
    case array_init_data:
    case array_init_elem: {
      const Values operands = pop(4);
      const Value segment = builder_.i32(instruction.second_index);
      builder_.call_operation(
          opcode == array_init_data ? Operation::array_init_data : Operation::array_init_elem,
          Type::none, {segment, operands[0], operands[1], operands[2], operands[3]});
      break;
    }
    default:
      new_aggregate(instruction, type);
  }
}

}  // namespace backstop::jit::ir
