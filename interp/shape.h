// The instruction set of slot code.
//
// A step is one operation in one shape, which says where its operands come from and where its
// result goes. An instruction is the address of a handler followed by the fields of the one to
// three steps that the handler runs. Each step has, in this order:
//
//   a field for each operand that is a slot or an immediate
//   the fields of its own, as listed below
//   its destination, if the sink is a slot or a branch
//
// A field is one Word, or two for a pointer or a 64-bit immediate. A slot is named by its index in
// the frame, and a branch target by its distance in words from the field that holds it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/module/opcode.h"

namespace backstop::interp {

using Word = uint32_t;

template <typename Field>
inline constexpr size_t word_count = sizeof(Field) / sizeof(Word);  // NOLINT(*-sizeof-expression)

// The values below `label` are the Wasm opcodes, of which steps use the numeric and vector ones,
// the loads and the stores. "Bits" stands for any value of one slot, handled as an i64.
enum class Operation : uint16_t {
  label = rt::opcode_count,  // Marks a branch target, and takes no space.

  //                    Operands                Own fields
  copy,             // bits                    destination
  copy_vector,      // v128                    destination
  copy_range,       //                         source, destination, slot count
  clear_range,      //                         first slot, batch count
  select,           // bits, bits, i32
  select_vector,    // v128, v128, i32
  make_i31,         // i32
  i31_signed,       // reference
  i31_unsigned,     // reference
  array_length,     // reference
  test_type,        // reference               ValueType
  runtime_call,     //                         RuntimeCall, first operand, two indices
  trap,             //                         TrapKind
  trap_if_zero,     // bits                    TrapKind
  in_range,         // i32                     Range
  jump,             //
  jump_table,       // i32                     count, that many targets, the default target
  call,             //                         instance offset, FunctionCode*, first argument
  find_callee,      // table index             instance offset of the table, DefinedType*
  call_reference,   // reference               first argument
  tail_call,        // reference               first argument
  return_nothing,   //                         link slot
  return_value,     // bits                    link slot
  return_range,     //                         link slot, first result, slot count
  throw_new,        //                         instance offset of the tag, first value
  throw_reference,  // reference
  poll,             //
  count_call,       //                         cost
  count_loop,       //                         cost, CodeOffset, slots in use after the Link
};

constexpr Operation operation_of(rt::Opcode opcode) {
  return Operation{rt::raw(opcode)};
}
constexpr bool is_opcode(Operation operation) {
  return operation < Operation::label;
}
constexpr rt::Opcode opcode_of(Operation operation) {
  return rt::Opcode{rt::raw(operation)};
}

// The integers from `first` to `first + span`, wrapping around.
struct Range {
  uint32_t first;
  uint32_t span;
};

// There is one accumulator for f32, one for f64, and one for integers and references.
enum class Source : uint8_t { slot, accumulator, immediate };

enum class Sink : uint8_t {
  none,
  slot,         // And the accumulator too, unless the result is a vector.
  accumulator,  // Allows the slot to be left out. Only fused steps take that up.
  branch,
  branch_if_true,
  branch_if_false,
};

// What a load or a store accesses.
enum class Place : uint8_t {
  //             Operands          Own fields
  linear,    // i32               offset plus access size. Memory 0 only.
  far,       // address           instance offset of the memory, 64-bit offset
  instance,  //                   instance offset
  imported,  //                   instance offset of a pointer
  table,     // index             instance offset of the table
  field,     // struct            offset
  element,   // array, i32        offset of element 0
};

constexpr size_t operand_count(Place place) {
  if (place == Place::instance || place == Place::imported) {
    return 0;
  }
  return place == Place::element ? 2 : 1;
}

inline constexpr size_t max_operands = 3;
using Sources = std::array<Source, max_operands>;

struct Shape {
  Operation operation{};
  Sources sources{};  // Those past the last operand are Source::slot.
  Sink sink = Sink::none;
  Place place = Place::linear;

  [[nodiscard]] constexpr Shape with(Sink other) const {
    return {operation, sources, other, place};
  }
};

// Names the shapes of an instruction's steps.
enum class Key : uint64_t {};
inline constexpr Key empty_key{0};
inline constexpr size_t max_fused_steps = 3;

constexpr Key key_of(Shape shape) {
  uint64_t number = rt::raw(shape.operation);
  const auto add_digit = [&number](auto digit, auto greatest) {
    number = number * (rt::raw(greatest) + 1U) + rt::raw(digit);
  };
  for (const Source source : shape.sources) {
    add_digit(source, Source::immediate);
  }
  add_digit(shape.sink, Sink::branch_if_false);
  add_digit(shape.place, Place::element);
  return Key{number + 1};
}

// `last` names a single step.
constexpr Key append(Key earlier, Key last) {
  constexpr unsigned bits_per_step = 64 / max_fused_steps;
  return Key{(rt::raw(earlier) << bits_per_step) | rt::raw(last)};
}

}  // namespace backstop::interp
