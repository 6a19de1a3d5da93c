// The JavaScript that is part of the program: js/lib/, and under kept/ the libraries that it uses.
// js/pack/ generates the definition.
#pragma once

#include <span>
#include <string_view>

namespace backstop::js {

struct PackedModule {
  std::string_view name;
  /// Evaluates to a function of `exports`, `require` and `module`.
  std::string_view bytecode;
};

extern const std::span<const PackedModule> packed_modules;

}  // namespace backstop::js
