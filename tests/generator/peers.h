// The outside programs that a long run can use: Node as a second opinion, and binaryen as a second
// generator. Both functions throw std::runtime_error if the program fails.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/generator/program.h"

namespace backstop::generator {

// What observe.mjs sees of each module.
std::vector<std::string> observe_on_node(const std::string& node,
                                         std::span<const std::vector<uint8_t>> binaries);

// The module that `wasm-opt -ttf` makes of seeded random bytes. A portable one has no SIMD, since
// it would pass vectors to its imports.
std::vector<uint8_t> generate_with_binaryen(const std::string& wasm_opt, const Recipe& recipe);

}  // namespace backstop::generator
