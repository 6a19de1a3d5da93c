// Finds the global in which code from LLVM keeps its C stack pointer.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/module/module.h"

namespace backstop::emscripten {

inline constexpr std::string_view stack_pointer_name = "__stack_pointer";

// Goes by an export or import, by what an exported accessor reads, by a name, or else, in a module
// that shows signs of wasm-ld, by that linker's habit of putting it first. The result is a mutable
// global of the type of an address in memory 0.
std::optional<rt::GlobalIndex> find_stack_pointer(const rt::Module& module);

// The same, but it needs no signs of wasm-ld. For a caller that can check the guess.
std::optional<rt::GlobalIndex> guess_stack_pointer(const rt::Module& module);

}  // namespace backstop::emscripten
