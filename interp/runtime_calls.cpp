#include "interp/runtime_calls.h"

#include <cstring>
#include <functional>
#include <utility>

#include "runtime/exec/atomics.h"
#include "runtime/numeric/wide.h"
#include "runtime/store/instance.h"

namespace backstop::interp {
namespace {

using rt::Instance;
using rt::OperationResult;
using rt::Slot;
namespace operations = rt::operations;

// For an operation whose parameters are `index_count` immediates and then the operands.
template <auto operation, size_t index_count, typename Function = decltype(operation)>
struct Forward;

template <auto operation, size_t index_count, typename... Parameters>
struct Forward<operation, index_count, OperationResult (*)(Instance&, Parameters...) noexcept> {
  static OperationResult call(Instance& instance, Slot* operands, uint32_t first_index,
                              uint32_t second_index) {
    const auto argument = [=](size_t position) -> Slot {
      if (position >= index_count) {
        return operands[position - index_count];
      }
      return position == 0 ? first_index : second_index;
    };
    return [&]<size_t... positions>(std::index_sequence<positions...>) {
      return operation(instance, static_cast<Parameters>(argument(positions))...);
    }
    (std::index_sequence_for<Parameters...>{});
  }

  static constexpr RuntimeInstruction command{call, sizeof...(Parameters) - index_count, false};
  static constexpr RuntimeInstruction query{call, command.operand_count, true};
};

// For an operation that finds the array's type in the array, and so takes no first immediate.
template <auto operation>
OperationResult without_type(Instance& instance, Slot* operands, uint32_t /*type*/,
                             uint32_t segment) {
  return Forward<operation, 1>::call(instance, operands, segment, 0);
}

OperationResult memory_size(Instance& instance, rt::MemoryIndex memory) noexcept {
  return {instance.memory(memory).size / rt::page_size};
}

OperationResult table_size(Instance& instance, rt::TableIndex table) noexcept {
  return {instance.table(table).size};
}

const std::vector<rt::FieldType>& fields_of(const Instance& instance, uint32_t type) {
  return instance.module->types[rt::TypeIndex{type}]->fields;
}

uint32_t slots_of(const rt::FieldType& field) {
  return rt::slot_count(field.type.representation());
}

uint8_t* bytes_of(Slot reference) {
  return rt::pointer_from<uint8_t>(rt::Reference{reference});
}

OperationResult struct_new(Instance& instance, Slot* operands, uint32_t type, uint32_t /*unused*/) {
  const OperationResult result = operations::struct_new_default(instance, rt::TypeIndex{type});
  if (result.trap == rt::TrapKind::none) {
    for (const rt::FieldType& field : fields_of(instance, type)) {
      std::memcpy(bytes_of(result.value) + field.offset, operands, field.size);
      operands += slots_of(field);
    }
  }
  return result;
}

OperationResult array_new_fixed(Instance& instance, Slot* operands, uint32_t type,
                                uint32_t length) {
  const OperationResult result =
      operations::array_new_default(instance, rt::TypeIndex{type}, length);
  if (result.trap == rt::TrapKind::none) {
    const rt::FieldType& element = fields_of(instance, type).front();
    uint8_t* const elements = bytes_of(result.value) + element.offset;
    for (size_t index = 0; index < length; ++index) {
      std::memcpy(elements + index * element.size, operands + index * slots_of(element),
                  element.size);
    }
  }
  return result;
}

// `value` is followed by the count of elements to fill.
OperationResult fill(Instance& instance, uint32_t type, Slot array, Slot start, const Slot* value) {
  const uint32_t width = slots_of(fields_of(instance, type).front());
  return operations::array_fill(instance, rt::Reference{array}, static_cast<uint32_t>(start),
                                static_cast<uint32_t>(value[width]), value[0], value[width - 1]);
}

OperationResult array_new(Instance& instance, Slot* operands, uint32_t type, uint32_t /*unused*/) {
  const auto length = static_cast<uint32_t>(operands[slots_of(fields_of(instance, type).front())]);
  const OperationResult result =
      operations::array_new_default(instance, rt::TypeIndex{type}, length);
  if (result.trap == rt::TrapKind::none) {
    fill(instance, type, result.value, 0, operands);
  }
  return result;
}

OperationResult array_fill(Instance& instance, Slot* operands, uint32_t type, uint32_t /*unused*/) {
  return fill(instance, type, operands[0], operands[1], operands + 2);
}

// The offset follows the instruction's operands.
OperationResult atomic_access(Instance& instance, Slot* operands, uint32_t memory,
                              uint32_t opcode_number) {
  const auto opcode = static_cast<rt::Opcode>(opcode_number);
  return operations::atomic_access(instance, opcode, rt::MemoryIndex{memory},
                                   operands[rt::info(opcode).param_count], operands);
}

OperationResult leave_halves(Slot* results, rt::wide::Unsigned value) {
  results[0] = rt::wide::low_half(value);
  results[1] = rt::wide::high_half(value);
  return {};
}

template <typename Combine>
OperationResult combine_wide(Instance& /*instance*/, Slot* operands, uint32_t /*unused*/,
                             uint32_t /*unused*/) {
  using rt::wide::join;
  return leave_halves(operands,
                      Combine{}(join(operands[0], operands[1]), join(operands[2], operands[3])));
}

template <auto multiply>
OperationResult multiply_wide(Instance& /*instance*/, Slot* operands, uint32_t /*unused*/,
                              uint32_t /*unused*/) {
  return leave_halves(operands, multiply(operands[0], operands[1]));
}

}  // namespace

RuntimeInstruction runtime_instruction(rt::Opcode opcode) {
  if (const rt::OpcodeInfo& info = rt::info(opcode); info.effects == rt::Effects::atomic) {
    return {atomic_access, info.param_count + 1U, info.result.has_value()};
  }
  switch (opcode) {
    case rt::Opcode::atomic_fence:
      return Forward<operations::atomic_fence, 0>::command;
    case rt::Opcode::memory_size:
      return Forward<memory_size, 1>::query;
    case rt::Opcode::memory_grow:
      return Forward<operations::memory_grow, 1>::query;
    case rt::Opcode::memory_fill:
      return Forward<operations::memory_fill, 1>::command;
    case rt::Opcode::memory_copy:
      return Forward<operations::memory_copy, 2>::command;
    case rt::Opcode::memory_init:
      return Forward<operations::memory_init, 2>::command;
    case rt::Opcode::data_drop:
      return Forward<operations::data_drop, 1>::command;
    case rt::Opcode::table_size:
      return Forward<table_size, 1>::query;
    case rt::Opcode::table_grow:
      return Forward<operations::table_grow, 1>::query;
    case rt::Opcode::table_fill:
      return Forward<operations::table_fill, 1>::command;
    case rt::Opcode::table_copy:
      return Forward<operations::table_copy, 2>::command;
    case rt::Opcode::table_init:
      return Forward<operations::table_init, 2>::command;
    case rt::Opcode::elem_drop:
      return Forward<operations::elem_drop, 1>::command;
    case rt::Opcode::struct_new:
      return {struct_new, 0, true};
    case rt::Opcode::struct_new_default:
      return Forward<operations::struct_new_default, 1>::query;
    case rt::Opcode::array_new:
      return {array_new, 2, true};
    case rt::Opcode::array_new_default:
      return Forward<operations::array_new_default, 1>::query;
    case rt::Opcode::array_new_fixed:
      return {array_new_fixed, 0, true};
    case rt::Opcode::array_new_data:
      return Forward<operations::array_new_data, 2>::query;
    case rt::Opcode::array_new_elem:
      return Forward<operations::array_new_elem, 2>::query;
    case rt::Opcode::array_fill:
      return {array_fill, 4, false};
    case rt::Opcode::array_copy:
      return Forward<operations::array_copy, 0>::command;
    case rt::Opcode::array_init_data:
      return {without_type<operations::array_init_data>, 4, false};
    case rt::Opcode::array_init_elem:
      return {without_type<operations::array_init_elem>, 4, false};
    case rt::Opcode::i64_add128:
      return {.call = combine_wide<std::plus<>>, .operand_count = 4, .has_two_results = true};
    case rt::Opcode::i64_sub128:
      return {.call = combine_wide<std::minus<>>, .operand_count = 4, .has_two_results = true};
    case rt::Opcode::i64_mul_wide_s:
      return {.call = multiply_wide<rt::wide::multiply_signed>,
              .operand_count = 2,
              .has_two_results = true};
    case rt::Opcode::i64_mul_wide_u:
      return {.call = multiply_wide<rt::wide::multiply_unsigned>,
              .operand_count = 2,
              .has_two_results = true};
    default:
      return {};
  }
}

}  // namespace backstop::interp
