#include "tests/generator/peers.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/generator/encoder.h"
#include "tests/generator/observation.h"
#include "tests/generator/random.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace backstop::generator {
namespace {

std::string output_of(const std::vector<std::string>& command) {
  test::ProcessResult result = test::run_process(command);
  if (result.status != 0) {
    throw std::runtime_error(command.front() + " failed: " + result.err);
  }
  return std::move(result.out);
}

}  // namespace

std::vector<std::string> observe_on_node(const std::string& node,
                                         std::span<const std::vector<uint8_t>> binaries) {
  const test::TempDir folder;
  const Engine engine{{.tier = Tier::interp}};
  nlohmann::json jobs = nlohmann::json::array();
  for (const std::vector<uint8_t>& binary : binaries) {
    const Module module = Module::from_bytes(engine, binary);
    std::vector<std::string> names;
    for (const Export& item : module.exports()) {
      if (is_observed(item)) {
        names.push_back(item.name);
      }
    }
    const std::string path = folder.write(std::to_string(jobs.size()) + ".wasm", binary);
    jobs.push_back({{"path", path}, {"exports", names}});
  }
  return nlohmann::json::parse(output_of({node, "--wasm-allow-mixed-eh-for-testing",
                                          test::source_path("tests/generator/observe.mjs"),
                                          folder.write("jobs.json", jobs.dump())}));
}

std::vector<uint8_t> generate_with_binaryen(const std::string& wasm_opt, const Recipe& recipe) {
  Random random{recipe.seed};
  Encoder noise;
  for (uint32_t left = random.between(100, 4000); left > 0; --left) {
    noise.fixed(random.next(), sizeof(uint64_t));
  }
  const test::TempDir folder;
  const std::string module = folder.path("module.wasm");
  std::vector<std::string> command{wasm_opt,  "-ttf", folder.write("noise", noise.bytes()),
                                   "--denan", "-o",   module};
  for (const char* feature :
       {"bulk-memory", "nontrapping-float-to-int", "exception-handling", "tail-call",
        "reference-types", "multivalue", "gc", "memory64", "multimemory", "extended-const"}) {
    command.push_back(std::string("--enable-") + feature);
  }
  command.emplace_back(recipe.is_portable ? "--disable-simd" : "--enable-simd");
  output_of(command);
  const std::string bytes = test::read_file(module);
  return {bytes.begin(), bytes.end()};
}

}  // namespace backstop::generator
