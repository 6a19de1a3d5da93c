// `differential`: the long run of generated programs on every tier.
#include <fmt/format.h>
#include <fmt/os.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>

#include "runtime/module/module_decoder.h"
#include "tests/generator/encoder.h"
#include "tests/generator/isolation.h"
#include "tests/generator/observation.h"
#include "tests/generator/peers.h"
#include "tests/generator/shrinker.h"
#include "tests/support/files.h"

namespace backstop::generator {
namespace {

using Binary = std::vector<uint8_t>;
using namespace std::chrono_literals;

constexpr uint64_t programs_between_reports = 1000;
constexpr std::chrono::seconds batch_time_limit = 120s;
constexpr std::chrono::seconds program_time_limit = 10s;

struct Options {
  uint64_t first = 0;
  uint64_t count = 10'000;
  uint64_t most_failures = 5;
  // Programs for each child process, and for each start of Node.
  uint64_t batch_size = 100;
  std::string folder = "differential-failures";
  std::string node;
  std::string wasm_opt;
  bool is_small = false;
  bool skips_stress = false;
  bool writes_all = false;
  std::string replayed;
  std::optional<Tier> tier;
};

// Binaryen now and then reads a non-nullable local where the standard does not count it as set.
void skip_if_invalid(uint64_t seed, Binary& binary) {
  try {
    rt::decode_module(binary, nullptr);
  } catch (const rt::ModuleError& error) {
    fmt::print("seed {} is skipped: {}\n", seed, error.what());
    binary = Encoder::for_module().bytes();
  }
}

class Campaign {
 public:
  explicit Campaign(const Options& options) : options_(options) {}

  // The number of failures.
  uint64_t run();

 private:
  Recipe recipe(uint64_t seed) const { return {seed, !options_.node.empty(), options_.is_small}; }
  Binary make(uint64_t seed) const;
  Finding check(std::span<const Binary> binaries, uint64_t first_seed) const;
  Finding check_alone(const Binary& binary, uint64_t seed) const;
  void report(uint64_t seed, Binary binary, const std::string& finding) const;
  std::string save(const std::string& name, const Binary& binary) const;

  const Options& options_;
};

uint64_t Campaign::run() {
  uint64_t failures = 0;
  uint64_t done = 0;
  while (done < options_.count && failures < options_.most_failures) {
    const uint64_t first = options_.first + done;
    std::vector<Binary> batch;
    while (batch.size() < std::min(options_.batch_size, options_.count - done)) {
      batch.push_back(make(first + batch.size()));
    }
    const Finding in_batch = run_isolated([&] { return check(batch, first); }, batch_time_limit);
    const uint64_t failures_before = failures;
    for (size_t index = 0; index < batch.size() && failures < options_.most_failures; ++index) {
      if (const Finding finding = in_batch ? check_alone(batch[index], first + index) : Finding{}) {
        report(first + index, batch[index], *finding);
        ++failures;
      }
      ++done;
    }
    if (in_batch && failures == failures_before) {
      fmt::print("the batch from seed {} fails, but no program of it alone: {}\n", first,
                 *in_batch);
      ++failures;
    }
    if (done % programs_between_reports == 0 || done == options_.count ||
        failures >= options_.most_failures) {
      fmt::print("{} programs from seed {}: {} failed\n", done, options_.first, failures);
      std::fflush(stdout);
    }
  }
  return failures;
}

Binary Campaign::make(uint64_t seed) const {
  Binary binary = options_.wasm_opt.empty()
                      ? generate(recipe(seed)).binary
                      : generate_with_binaryen(options_.wasm_opt, recipe(seed));
  if (!options_.wasm_opt.empty()) {
    skip_if_invalid(seed, binary);
  }
  if (options_.writes_all) {
    save(std::to_string(seed), binary);
  }
  return binary;
}

Finding Campaign::check(std::span<const Binary> binaries, uint64_t first_seed) const {
  for (size_t index = 0; index < binaries.size(); ++index) {
    Conditions conditions = Conditions::for_seed(first_seed + index);
    conditions.skips_stress = options_.skips_stress;
    if (Finding finding = compare_tiers(binaries[index], conditions)) {
      return finding;
    }
  }
  if (options_.node.empty()) {
    return std::nullopt;
  }
  const std::vector<std::string> on_node = observe_on_node(options_.node, binaries);
  for (size_t index = 0; index < binaries.size(); ++index) {
    const std::string ours = without_details(observe(binaries[index], Tier::interp, {}));
    if (Finding finding = find_difference(ours, on_node[index], "node")) {
      return finding;
    }
  }
  return std::nullopt;
}

Finding Campaign::check_alone(const Binary& binary, uint64_t seed) const {
  return run_isolated([&] { return check({&binary, 1}, seed); }, program_time_limit);
}

// Only the project's own programs can be shrunk; for binaryen's there is wasm-reduce.
void Campaign::report(uint64_t seed, Binary binary, const std::string& finding) const {
  fmt::print("seed {}: {}\n", seed, finding);
  std::fflush(stdout);
  if (options_.wasm_opt.empty()) {
    const auto fails = [&](const Program& program) {
      return check_alone(program.binary, seed).has_value();
    };
    binary = generate(shrink(recipe(seed), fails)).binary;
    fmt::print("  shrunk: {}\n", check_alone(binary, seed).value_or("it fails only sometimes"));
  }
  fmt::print("  {} bytes in {}\n", binary.size(), save(fmt::format("failure-{}", seed), binary));
  std::fflush(stdout);
}

std::string Campaign::save(const std::string& name, const Binary& binary) const {
  std::filesystem::create_directories(options_.folder);
  std::string path = fmt::format("{}/{}.wasm", options_.folder, name);
  fmt::output_file(path).print("{}", std::string(binary.begin(), binary.end()));
  return path;
}

// Whether the tiers agree, or true if only one is asked for.
bool replay(const Options& options) {
  const std::string contents = test::read_file(options.replayed);
  const Binary binary(contents.begin(), contents.end());
  const Conditions conditions = Conditions::for_seed(options.first);
  if (options.tier) {
    fmt::print("{}", observe(binary, *options.tier, conditions));
    return true;
  }
  const Finding finding = compare_tiers(binary, conditions);
  fmt::print("{}\n", finding.value_or("the tiers agree"));
  return !finding;
}

void describe_options(CLI::App& app, Options& options) {
  const std::map<std::string, Tier> tiers{
      {"interp", Tier::interp}, {"jit", Tier::jit}, {"stress", Tier::stress}};
  app.add_option("--seed", options.first, "The first seed, which also picks engine options");
  app.add_option("--count", options.count, "How many programs to run");
  app.add_flag("--small", options.is_small, "Generate smaller programs, which run sooner");
  app.add_option("--batch", options.batch_size, "Programs for each child process")
      ->check(CLI::Range(uint64_t{1}, programs_between_reports));
  app.add_flag("--no-stress", options.skips_stress, "Compare only the interpreter and the JIT");
  app.add_option("--max-failures", options.most_failures, "Stop after so many");
  app.add_option("--output", options.folder, "The folder for failing modules");
  app.add_flag("--write-all", options.writes_all, "Write every module there");
  app.add_option("--node", options.node, "Also compare with this Node program");
  app.add_option("--wasm-opt", options.wasm_opt, "Take the programs from this wasm-opt instead");
  CLI::Option* file = app.add_option("--replay", options.replayed, "Compare the tiers on one file");
  app.add_option("--tier", options.tier, "Print what one tier does with that file")
      ->transform(CLI::CheckedTransformer(tiers))
      ->needs(file);
}

}  // namespace
}  // namespace backstop::generator

int main(int argc, char** argv) {
  using namespace backstop::generator;
  Options options;
  CLI::App app{"Runs generated programs on every tier, and shrinks those on which they differ."};
  describe_options(app, options);
  CLI11_PARSE(app, argc, argv);
  try {
    const bool passed = options.replayed.empty() ? Campaign{options}.run() == 0 : replay(options);
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "differential: {}\n", error.what());
    return 1;
  }
}
