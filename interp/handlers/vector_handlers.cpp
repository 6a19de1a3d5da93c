// The handlers of vector instructions. Vectors have no accumulator, so most have a single shape.

#include "interp/handlers/composition.h"
#include "runtime/exec/vector.h"

namespace backstop::interp {
namespace {

using namespace from;
using rt::Opcode;

constexpr ShapeList vector_shapes = [] {
  ShapeList shapes;
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    const Opcode opcode{number};
    const rt::OpcodeInfo& info = rt::info(opcode);
    if (info.prefix != rt::vector_prefix) {
      continue;
    }
    const Operation operation = operation_of(opcode);
    const Sink sink = info.result ? Sink::slot : Sink::none;
    shapes.add({operation, {}, sink});
    if (info.access_size != 0) {
      shapes.add({operation, {accumulator}, sink});
      shapes.add({operation, {}, sink, Place::far});
    } else if (info.param_count == 2 && info.params[1] == rt::Representation::i32) {
      shapes.add({operation, {slot, immediate}, sink});
    }
  }
  for (const Place place : {Place::instance, Place::imported, Place::field, Place::element}) {
    shapes.add({operation_of(Opcode::v128_load), {}, Sink::slot, place});
    shapes.add({operation_of(Opcode::v128_store), {}, Sink::none, place});
  }
  return shapes;
}();

}  // namespace

std::span<const CatalogueEntry> vector_handlers() {
  return entries_for<vector_shapes>();
}

}  // namespace backstop::interp
