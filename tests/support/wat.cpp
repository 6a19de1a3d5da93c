#include "tests/support/wat.h"

#include <wabt/binary-writer.h>
#include <wabt/error-formatter.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <stdexcept>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace backstop::test {
namespace {

/// Not EnableAll(): that includes proposals which change the binary format.
wabt::Features supported_features() {
  wabt::Features features;
  features.enable_exceptions();
  features.enable_tail_call();
  features.enable_function_references();
  features.enable_memory64();
  features.enable_multi_memory();
  features.enable_extended_const();
  features.enable_relaxed_simd();
  features.enable_threads();
  return features;
}

std::optional<std::string> find_wasm_as() {
  return find_tool("binaryen", "wasm-as");
}

}  // namespace

std::vector<uint8_t> wat_to_wasm(std::string_view text) {
  wabt::Errors errors;
  const auto lexer =
      wabt::WastLexer::CreateBufferLexer("test.wat", text.data(), text.size(), &errors);
  wabt::WastParseOptions parse_options(supported_features());
  std::unique_ptr<wabt::Module> module;
  if (wabt::Failed(wabt::ParseWatModule(lexer.get(), &module, &errors, &parse_options))) {
    throw std::runtime_error(wabt::FormatErrorsToString(errors, wabt::Location::Type::Text,
                                                        lexer->MakeLineFinder().get()));
  }

  wabt::WriteBinaryOptions write_options;
  write_options.features = parse_options.features;
  write_options.write_debug_names = true;
  wabt::MemoryStream stream;
  if (wabt::Failed(wabt::WriteBinaryModule(&stream, module.get(), write_options))) {
    throw std::runtime_error("wabt cannot encode the module");
  }
  return std::move(stream.output_buffer().data);
}

std::vector<uint8_t> gc_wat_to_wasm(std::string_view text) {
  const TempDir folder;
  const std::string output = folder.path("test.wasm");
  const ProcessResult result =
      run_process({find_wasm_as().value(), "--all-features", "--disable-strings", "--debuginfo",
                   "--validate=none", folder.write("test.wat", text), "--output", output});
  if (result.status != 0) {
    throw std::runtime_error("wasm-as: " + result.err);
  }
  const std::string bytes = read_file(output);
  return {bytes.begin(), bytes.end()};
}

bool wat_has_exnref() {
  return BACKSTOP_WABT_HAS_EXNREF != 0;
}

bool wat_has_gc() {
  return find_wasm_as().has_value();
}

}  // namespace backstop::test
