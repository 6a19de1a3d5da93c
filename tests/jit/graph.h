// The optimised IR of a text module's last function.
#pragma once

#include <string_view>

#include "jit/ir/translate/translate.h"
#include "jit/opt/passes.h"
#include "tests/module/decoding.h"

namespace backstop::test {

struct Graph {
  explicit Graph(std::string_view text) : module(decode_text(text)) {
    const rt::FunctionIndex last{module.functions.size() - 1};
    jit::ir::translate({module, last, std::nullopt, {}}, function);
    jit::opt::run_passes(function, true);
  }

  rt::Module module;
  jit::Arena arena;
  jit::ir::Function function;
};

}  // namespace backstop::test
