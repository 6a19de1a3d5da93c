// The instruction set of slot code.
//
// A step is one operation in one shape, which says where its operands come from and where its
// result goes. An instruction is the address of a handler followed by the fields of the
// steps that the handler runs. Each step has, in this order:
//
//   a field for each operand that is a slot or an immediate
//   the fields of its own, as listed in operations.def and for each Place
//   its destination, if its sink in that handler is a slot or a branch
//
// A field is one Word, or two for a pointer or a 64-bit immediate. A slot is named by its index in
// the frame, and a branch target by its distance in words from the field that holds it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/module/indices.h"
#include "runtime/module/opcode.h"

namespace backstop::interp {

using Word = uint32_t;

template <typename Field>
inline constexpr size_t word_count = sizeof(Field) / sizeof(Word);  // NOLINT(*-sizeof-expression)

// The first values are the Wasm opcodes, of which steps use the numeric and vector ones, the loads
// and the stores. operations.def describes the rest.
enum class Operation : uint16_t {
  last_opcode = rt::opcode_count - 1,
#define BACKSTOP_OPERATION(name, ...) name,
#include "interp/operations.def"
};

constexpr Operation operation_of(rt::Opcode opcode) {
  return Operation{rt::raw(opcode)};
}
constexpr bool is_opcode(Operation operation) {
  return operation <= Operation::last_opcode;
}
constexpr rt::Opcode opcode_of(Operation operation) {
  return rt::Opcode{rt::raw(operation)};
}

// Where control goes after a step, apart from the branch that its sink may be.
enum class Control : uint8_t {
  proceeds,  // To the next step.
  may_stop,  // There, or to the Machine.
  calls,     // To a callee, which returns to the next step.
  jumps,     // Elsewhere, without the Machine having to know from where.
  stops,     // To the Machine, for good.
};

// What a step leaves of the accumulators, apart from the one that takes its result.
enum class Aftermath : uint8_t {
  kept,
  stale,      // It writes a range of slots, or resumes by way of a callee or the Machine.
  clobbered,  // It calls a C++ function, and its handler does not save them for that.
};

struct OwnOperation {
  std::string_view name;
  uint8_t operand_count;
  Control control;
  Aftermath aftermath;
};

inline constexpr std::array own_operations{
#define BACKSTOP_OPERATION(name, operand_count, control, aftermath) \
  OwnOperation{#name, operand_count, Control::control, Aftermath::aftermath},
#include "interp/operations.def"
};

inline constexpr size_t operation_count = rt::opcode_count + own_operations.size();

constexpr const OwnOperation& own_info(Operation operation) {
  return own_operations[rt::raw(operation) - rt::opcode_count];
}

constexpr Aftermath aftermath_of(Operation operation) {
  return is_opcode(operation) ? Aftermath::kept : own_info(operation).aftermath;
}

// There is an accumulator for each of f32, f64 and v128, and one for integers and references. The
// first three also keep the value that they had before.
enum class Source : uint8_t { slot, accumulator, immediate, previous };

enum class Sink : uint8_t {
  none,
  slot,         // And the accumulator too.
  accumulator,  // The slot may be left out, if there is a handler that does.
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
  bool operator==(const Shape&) const = default;
};

constexpr size_t operand_count(Shape shape) {
  if (!is_opcode(shape.operation)) {
    return own_info(shape.operation).operand_count;
  }
  // The place's operands stand in for the address.
  const rt::OpcodeInfo& info = rt::info(opcode_of(shape.operation));
  return info.access_size == 0 ? info.param_count
                               : operand_count(shape.place) + info.param_count - 1;
}

constexpr Control control_of(Shape shape) {
  if (!is_opcode(shape.operation)) {
    return own_info(shape.operation).control;
  }
  const bool may_trap = rt::info(opcode_of(shape.operation)).effects != rt::Effects::pure &&
                        operand_count(shape.place) > 0;
  return may_trap ? Control::may_stop : Control::proceeds;
}

// A number for each shape.
enum class ShapeKey : uint32_t {};
inline constexpr ShapeKey no_shape{0};

constexpr ShapeKey key_of(Shape shape) {
  uint32_t number = rt::raw(shape.operation);
  const auto add_digit = [&number](auto digit, auto greatest) {
    number = number * (rt::raw(greatest) + 1U) + rt::raw(digit);
  };
  for (const Source source : shape.sources) {
    add_digit(source, Source::previous);
  }
  add_digit(shape.sink, Sink::branch_if_false);
  add_digit(shape.place, Place::element);
  return ShapeKey{number + 1};
}

}  // namespace backstop::interp
