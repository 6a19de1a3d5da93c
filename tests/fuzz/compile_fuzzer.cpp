// Whatever validates is translated for the interpreter, and compiled with the IR verifier and the
// allocation checker on: each function, and an entry at each of its first loops. Nothing is run.
#include <cstddef>
#include <cstdint>
#include <optional>

#include "interp/interpreter.h"
#include "runtime/module/function_decoder.h"
#include "runtime/module/module_decoder.h"

#if __has_include("jit/compiler.h")
#include "jit/compiler.h"
#endif

namespace backstop {
namespace {

void translate(const rt::Module& module, rt::CodeOptions options) {
  interp::ModuleCode code{module, options, nullptr};
  for (const rt::FunctionIndex function : module.code_order) {
    code.translate(function);
  }
}

void compile([[maybe_unused]] const rt::Module& module, [[maybe_unused]] rt::CodeOptions options) {
#if __has_include("jit/compiler.h")
  if (!jit::obstacle().empty()) {
    return;
  }
  jit::ModuleCode code{module, {.code = options, .check = true}};
  for (const rt::FunctionIndex function : module.code_order) {
    code.place(code.compile(function, std::nullopt), function, /*is_loop_entry=*/false);
    rt::FunctionDecoder decoder{module, function};
    int entries_left = 2;
    while (const rt::Instruction* instruction = decoder.next()) {
      if (instruction->opcode == rt::Opcode::loop && entries_left-- > 0) {
        code.place(code.compile(function, instruction->offset), function, /*is_loop_entry=*/true);
      }
    }
  }
#endif
}

}  // namespace
}  // namespace backstop

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace backstop;
  std::optional<rt::Module> module;
  try {
    module = rt::decode_module({data, size}, nullptr);
  } catch (const rt::ModuleError&) {
    constexpr int keep_out_of_corpus = -1;
    return keep_out_of_corpus;
  }
  const rt::CodeOptions options{.poll_in_loops = size % 2 == 0, .trace_unwind = size % 5 == 0};
  translate(*module, options);
  compile(*module, options);
  return 0;
}
