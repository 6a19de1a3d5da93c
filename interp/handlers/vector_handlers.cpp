// The handlers of vector instructions. Vectors have no accumulator, so most have a single shape.

#include "interp/handlers/fusion.h"
#include "runtime/exec/vector.h"

namespace backstop::interp {
namespace {

using namespace fusion;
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

constexpr SequenceList vector_pairs = [] {
  const std::array accesses{step(v128_load, {accumulator}), step(v128_store, {accumulator}),
                            step(v128_load32_splat, {accumulator}),
                            step(v128_load64_splat, {accumulator})};
  SequenceList list;
  list.add_pairs(feeding(additions), accesses);
  for (const std::array<Opcode, 3>& family :
       {std::array{i16x8_add, i16x8_sub, i16x8_mul}, std::array{i32x4_add, i32x4_sub, i32x4_mul},
        std::array{f32x4_add, f32x4_sub, f32x4_mul}, std::array{f64x2_add, f64x2_sub, f64x2_mul}}) {
    const std::array arithmetic{step(family[0], {}), step(family[1], {}), step(family[2], {})};
    list.add_pairs(join(arithmetic, std::array{step(v128_load, {slot}), accesses[0]}), arithmetic);
  }
  return list;
}();

}  // namespace

std::span<const CatalogueEntry> vector_pair_handlers() {
  return fused_entries_for<vector_pairs>();
}

std::span<const CatalogueEntry> vector_handlers() {
  return entries_for<vector_shapes>();
}

}  // namespace backstop::interp
