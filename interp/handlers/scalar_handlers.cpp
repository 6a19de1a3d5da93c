// The handlers of scalar numeric instructions, in every shape that the translator prefers.

#include "interp/algebra.h"
#include "interp/general_forms.h"
#include "interp/handlers/composition.h"

namespace backstop::interp {
namespace {

using namespace from;
using rt::Opcode;

constexpr bool is_tested_by_branches(Opcode opcode) {
  return (opcode >= Opcode::i32_eqz && opcode <= Opcode::f64_ge) || opcode == Opcode::i32_and;
}

// The translator makes no step of these, or only one in a general form (general_forms.h).
constexpr bool is_always_replaced(Opcode opcode) {
  return opcode == Opcode::i64_extend_i32_u || opcode == Opcode::i32_eqz || order_of(opcode);
}

// The same, where the second operand is a constant. A subtraction becomes an addition.
constexpr bool is_replaced_with_constant(Opcode opcode) {
  return range_of(opcode, 1) || bit_field_of(opcode, 1) || opcode == Opcode::i32_sub ||
         opcode == Opcode::i64_sub;
}

constexpr void add_shapes(ShapeList& shapes, Opcode opcode, std::initializer_list<Sink> sinks) {
  const Operation operation = operation_of(opcode);
  if (rt::info(opcode).param_count == 1) {
    shapes.add_each(operation, {{slot}, {accumulator}}, sinks);
    return;
  }
  shapes.add_each(operation, {{slot, slot}, {accumulator, slot}}, sinks);
  if (!is_replaced_with_constant(opcode)) {
    shapes.add_each(operation, {{slot, immediate}, {accumulator, immediate}}, sinks);
  }
  if (const rt::Representation type = rt::info(opcode).params[0];
      type == rt::Representation::f32 || type == rt::Representation::f64) {
    shapes.add_each(operation, {{previous, accumulator}}, sinks);
  }
  if (opcode == Opcode::f32_mul || opcode == Opcode::f64_mul) {
    shapes.add_each(operation, {{accumulator, accumulator}}, sinks);
  }
  if (!mirror_of(opcode)) {
    shapes.add_each(operation, {{slot, accumulator}, {immediate, slot}, {immediate, accumulator}},
                    sinks);
  }
}

constexpr ShapeList scalar_shapes = [] {
  ShapeList shapes;
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    const Opcode opcode{number};
    const rt::OpcodeInfo& info = rt::info(opcode);
    if (info.prefix == rt::vector_prefix || info.param_count == 0 || info.access_size != 0 ||
        is_always_replaced(opcode)) {
      continue;
    }
    add_shapes(shapes, opcode, {Sink::slot});
    if (is_tested_by_branches(opcode)) {
      add_shapes(shapes, opcode, {Sink::branch_if_true});
      if (!opposite_of(opcode)) {
        add_shapes(shapes, opcode, {Sink::branch_if_false});
      }
    }
  }
  return shapes;
}();

}  // namespace

std::span<const CatalogueEntry> scalar_handlers() {
  return entries_for<scalar_shapes>();
}

}  // namespace backstop::interp
