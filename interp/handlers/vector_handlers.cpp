// The handlers of vector instructions, in every shape that the translator prefers.

#include "interp/algebra.h"
#include "interp/handlers/composition.h"
#include "runtime/numeric/vector.h"

namespace backstop::interp {
namespace {

using namespace from;
using rt::Opcode;

constexpr void add_shapes(ShapeList& shapes, Opcode opcode) {
  const rt::OpcodeInfo& info = rt::info(opcode);
  const Operation operation = operation_of(opcode);
  const Sink sink = info.result ? Sink::slot : Sink::none;
  shapes.add({operation, {}, sink});
  if (info.param_count > 0) {
    shapes.add({operation, {accumulator}, sink});
  }
  if (info.access_size != 0) {
    shapes.add({operation, {}, sink, Place::far});
  } else if (info.param_count == 2 && info.params[1] == rt::Representation::i32) {
    shapes.add_each(operation, {{slot, immediate}, {accumulator, immediate}}, {sink});
    return;
  }
  if (info.param_count == 2 && info.params[0] == info.params[1]) {
    shapes.add({operation, {previous, accumulator}, sink});
  }
  if (info.param_count == 2 && !mirror_of(opcode)) {
    shapes.add({operation, {slot, accumulator}, sink});
  } else if (info.param_count == 3) {
    shapes.add({operation, {slot, slot, accumulator}, sink});
  }
}

constexpr ShapeList vector_shapes = [] {
  ShapeList shapes;
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    if (rt::info(Opcode{number}).prefix == rt::vector_prefix) {
      add_shapes(shapes, Opcode{number});
    }
  }
  const Operation load = operation_of(Opcode::v128_load);
  const Operation store = operation_of(Opcode::v128_store);
  shapes.add({store, {accumulator, accumulator}, Sink::none});
  for (const Place place : {Place::instance, Place::imported, Place::field, Place::element}) {
    shapes.add({load, {}, Sink::slot, place});
    shapes.add({store, {}, Sink::none, place});
  }
  return shapes;
}();

}  // namespace

std::span<const CatalogueEntry> vector_handlers() {
  return entries_for<vector_shapes>();
}

}  // namespace backstop::interp
