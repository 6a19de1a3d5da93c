// Memories, tables and globals.

#include <bit>
#include <cstddef>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {
namespace {

using enum rt::Opcode;

// A lane's load or store is a scalar one, and a lane instruction.
struct LaneAccess {
  rt::Opcode load;
  rt::Opcode replace;
  rt::Opcode extract;
  rt::Opcode store;
};

LaneAccess lane_access(uint8_t size) {
  switch (size) {
    case sizeof(uint8_t):
      return {i32_load8_u, i8x16_replace_lane, i8x16_extract_lane_u, i32_store8};
    case sizeof(uint16_t):
      return {i32_load16_u, i16x8_replace_lane, i16x8_extract_lane_u, i32_store16};
    case sizeof(uint32_t):
      return {i32_load, i32x4_replace_lane, i32x4_extract_lane, i32_store};
    default:
      return {i64_load, i64x2_replace_lane, i64x2_extract_lane, i64_store};
  }
}

}  // namespace

void Translator::access_memory(const Instruction& instruction) {
  const rt::OpcodeInfo& info = rt::info(instruction.opcode);
  const Value operand = info.param_count > 1 ? pop() : no_value;
  const Address address = memory_address(instruction, pop());
  if (info.immediates == rt::Immediates::memory_access_and_lane) {
    const LaneAccess access = lane_access(info.access_size);
    if (info.result) {
      const Value lane = builder_.load(access.load, address);
      push(builder_.numeric(access.replace, {operand, lane}, instruction.lane));
    } else {
      builder_.store(access.store, address,
                     builder_.numeric(access.extract, {operand}, instruction.lane));
    }
  } else if (info.result) {
    push(builder_.load(instruction.opcode, address));
  } else {
    builder_.store(instruction.opcode, address, operand);
  }
}

// A field of the memory or table to which a word of the instance points.
Value Translator::extent(Type type, uint32_t word, uint32_t field) {
  return builder_.load(type,
                       {.base = instance_word(word), .displacement = field, .is_extent = true});
}

bool Translator::has_guard(rt::MemoryIndex memory) const {
  return unit_.source.options.has_guards &&
         module_.memories[memory].type.address_type == rt::i32_type;
}

Address Translator::memory_address(const Instruction& instruction, Value index) {
  const auto memory = instruction.first<rt::MemoryIndex>();
  const rt::MemoryType& type = module_.memories[memory].type;
  const bool is_guarded = has_guard(memory);
  const auto field = [&](uint32_t offset) {
    return extent(Type::i64, unit_.layout.memory(memory), offset);
  };

  uint64_t offset = instruction.memory_offset();
  if (!is_guarded) {
    index = builder_.widen(index);
    // No memory is this large, and below it the sums cannot overflow.
    constexpr uint64_t beyond_any_memory = uint64_t{1} << 62;
    offset = std::min(offset, beyond_any_memory);
    const uint64_t reach = offset + rt::info(instruction.opcode).access_size;
    const Value size = field(offsetof(rt::MemoryInstance, size));
    const bool is_far = offset > INT32_MAX;
    const Value subject =
        is_far ? builder_.integer(i32_add, index, instruction.memory_offset()) : index;
    const auto trap_if = [&](Value condition) {
      builder_.trap_if(condition, rt::TrapKind::memory_out_of_bounds, subject,
                       is_far ? 0 : static_cast<uint32_t>(offset));
    };
    if ((reach + rt::page_size - 1) / rt::page_size > type.pages.minimum) {
      trap_if(builder_.integer(i32_lt_u, size, reach));
    }
    trap_if(builder_.integer(i32_gt_u, index, builder_.integer(i32_sub, size, reach)));
  }
  if (offset > INT32_MAX) {
    index = builder_.integer(i32_add, builder_.widen(index), offset);
    offset = 0;
  }
  return {
      .base = raw(memory) == 0 ? builder_.memory_base() : field(offsetof(rt::MemoryInstance, base)),
      .displacement = static_cast<uint32_t>(offset),
      .index = index,
      .may_fault = is_guarded};
}

Address Translator::global_address(rt::GlobalIndex global) {
  const uint32_t offset = unit_.layout.global(global);
  if (module_.globals[global].is_held_elsewhere()) {
    return {instance_word(offset)};
  }
  return {builder_.instance(), offset};
}

Value Translator::table_size(rt::TableIndex table) {
  const rt::TableType& type = module_.tables[table].type;
  if (rt::has_fixed_size(type)) {
    return builder_.constant(type_of(type.address_type), type.size.minimum);
  }
  return extent(type_of(type.address_type), unit_.layout.table(table),
                offsetof(rt::TableInstance, size));
}

Address Translator::element_address(rt::TableIndex table, Value index, rt::TrapKind out_of_bounds) {
  builder_.trap_if(builder_.integer(i32_ge_u, index, table_size(table)), out_of_bounds);
  const Value elements =
      rt::has_fixed_size(module_.tables[table].type)
          ? instance_word(unit_.layout.fixed_elements(table))
          : extent(Type::i64, unit_.layout.table(table), offsetof(rt::TableInstance, elements));
  return {.base = elements, .index = index, .shift = std::countr_zero(sizeof(rt::Reference))};
}

Value Translator::narrow(Value size, rt::ValueType address_type) {
  return address_type == rt::i32_type ? builder_.numeric(i32_wrap_i64, {size}) : size;
}

bool Translator::visit_storage(const Instruction& instruction) {
  const auto memory = instruction.first<rt::MemoryIndex>();
  const auto table = instruction.first<rt::TableIndex>();
  const auto first = [&] { return builder_.i32(instruction.first_index); };
  const auto fill = [&](Operation operation) {
    const Values range = pop(3);
    builder_.call_operation(operation, Type::none, {first(), range[0], range[1], range[2]});
  };
  const auto copy = [&](Operation operation) {
    const Values range = pop(3);
    const Value second = builder_.i32(instruction.second_index);
    builder_.call_operation(operation, Type::none, {first(), second, range[0], range[1], range[2]});
  };

  switch (instruction.opcode) {
    case global_get: {
      const auto global = instruction.first<rt::GlobalIndex>();
      push(builder_.load(type_of(module_.globals[global].type.type), global_address(global)));
      break;
    }
    case global_set:
      builder_.store(global_address(instruction.first<rt::GlobalIndex>()), pop());
      break;

    case memory_size: {
      const Value size = builder_.load_word(instance_word(unit_.layout.memory(memory)),
                                            offsetof(rt::MemoryInstance, size));
      push(narrow(builder_.integer(i32_div_u, size, rt::page_size),
                  module_.memories[memory].type.address_type));
      break;
    }
    case memory_grow:
      push(narrow(builder_.call_operation(Operation::memory_grow, Type::i64, {first(), pop()}),
                  module_.memories[memory].type.address_type));
      break;
    case memory_fill:
      if (!fill_in_line(instruction)) {
        fill(Operation::memory_fill);
      }
      break;
    case memory_copy:
      if (!copy_in_line(instruction)) {
        copy(Operation::memory_copy);
      }
      break;
    case memory_init:
      copy(Operation::memory_init);
      break;
    case atomic_fence:
      builder_.append({.op = Op::fence});
      break;
    case data_drop:
      builder_.call_operation(Operation::data_drop, Type::none, {first()});
      break;

    case table_get:
      push(builder_.load(Type::i64,
                         element_address(table, pop(), rt::TrapKind::table_out_of_bounds)));
      break;
    case table_set: {
      const Value element = pop();
      builder_.store(element_address(table, pop(), rt::TrapKind::table_out_of_bounds), element);
      break;
    }
    case rt::Opcode::table_size:
      push(table_size(table));
      break;
    case table_grow: {
      const Value count = pop();
      const Value old_size =
          builder_.call_operation(Operation::table_grow, Type::i64, {first(), pop(), count});
      push(narrow(old_size, module_.tables[table].type.address_type));
      break;
    }
    case table_fill:
      fill(Operation::table_fill);
      break;
    case table_copy:
      copy(Operation::table_copy);
      break;
    case table_init:
      copy(Operation::table_init);
      break;
    case elem_drop:
      builder_.call_operation(Operation::elem_drop, Type::none, {first()});
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace backstop::jit::ir
