// Builds the IR of a validated Wasm function, with small callees inlined.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/ir/convention.h"
#include "jit/ir/function.h"
#include "runtime/exec/profile.h"
#include "runtime/exec/tier.h"
#include "runtime/module/module.h"

namespace backstop::jit::ir {

struct Source {
  const rt::Module& module;
  rt::FunctionIndex function;
  // For on-stack replacement: the `loop` at which the function is entered (runtime/exec/tier.h).
  std::optional<rt::CodeOffset> loop;
  rt::CodeOptions options;
  bool may_inline = true;
  rt::Profiles profiles{};

  rt::Profile profile(rt::FunctionIndex of) const {
    return profiles ? profiles(of) : rt::Profile{};
  }
};

// The result still reads and writes variables.
void translate(const Source& source, Function& function);

}  // namespace backstop::jit::ir
