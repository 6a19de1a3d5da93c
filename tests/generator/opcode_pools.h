// The instructions with a fixed signature, sorted by use. They come from the opcode table, so a new
// row there is generated with no change here.
#pragma once

#include "tests/generator/plan.h"
#include "tests/generator/random.h"

namespace backstop::generator {

inline Type type_of(rt::Representation representation) {
  return static_cast<Type>(representation);
}

// Each picks among the instructions that `features` allows. `result` is a number or vector type.
Opcode pick_operation(Type result, const Features& features, Random& random);
Opcode pick_comparison(const Features& features, Random& random);
Opcode pick_load(Type result, const Features& features, Random& random);
Opcode pick_store(const Features& features, Random& random);

// Whether the result depends on the sign or payload of a NaN that is given as a scalar operand.
bool reveals_nan_bits(Opcode opcode);

// For an instruction that can compute NaN lanes, the `eq` of their shape.
std::optional<Opcode> nan_lane_test(Opcode opcode);

}  // namespace backstop::generator
