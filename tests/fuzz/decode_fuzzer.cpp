// Any bytes are either refused with a ModuleError, or are a module whose every function can then
// be decoded again without one.
#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/module/function_decoder.h"
#include "runtime/module/module_decoder.h"
#include "runtime/unwind/handler_table.h"

using namespace backstop::rt;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::optional<Module> module;
  try {
    module = decode_module({data, size}, nullptr);
  } catch (const ModuleError&) {
    return 0;
  }
  for (const FunctionIndex function : module->code_order) {
    const HandlerTable table{*module, function};
    FunctionDecoder decoder{*module, function};
    while (const Instruction* instruction = decoder.next()) {
      table.search(instruction->region, [](TagIndex) { return false; });
    }
  }
  return 0;
}
