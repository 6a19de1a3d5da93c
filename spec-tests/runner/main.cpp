// spec-runner: runs WebAssembly test scripts. See docs/spec-tests.md.
#include <backstop/backstop.h>
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "spec-tests/runner/script.h"
#include "spec-tests/runner/session.h"

namespace backstop::spec {
namespace {

constexpr int usage_status = 2;

struct Tally {
  uint64_t passed = 0;
  uint64_t failed = 0;
  uint64_t skipped = 0;

  void fail(const std::string& place, const std::exception& error) {
    ++failed;
    fmt::print(stderr, "{}: {}\n", printable(place), printable(error.what()));
  }
};

void run_script(const std::string& path, const Engine& engine, const StoreLimits& limits,
                Tally& tally) {
  const Script script{path};
  Session session{script, engine, limits};
  for (const nlohmann::json& command : script.commands()) {
    try {
      ++(session.run(command) == Verdict::passed ? tally.passed : tally.skipped);
    } catch (const std::exception& error) {
      tally.fail(fmt::format("{}:{}", path, command.value("line", 0)), error);
    }
  }
}

int run(int argc, char** argv) {
  const std::map<std::string, Tier> tiers{{"auto", Tier::automatic},
                                          {"interp", Tier::interp},
                                          {"jit", Tier::jit},
                                          {"stress", Tier::stress}};
  std::string tier = "auto";
  StoreLimits limits;
  std::vector<std::string> paths;

  CLI::App app{"Runs WebAssembly test scripts.", "spec-runner"};
  app.add_option("--tier", tier, "What runs the code")
      ->check(CLI::IsMember(tiers))
      ->capture_default_str();
  app.add_flag("--collect-at-every-allocation", limits.collect_at_every_allocation,
               "Collect garbage as often as possible");
  app.add_option("FILE", paths, "Scripts, as .wast or converted to .json")->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == EXIT_SUCCESS ? EXIT_SUCCESS : usage_status;
  }

  const Engine engine{{.tier = tiers.at(tier)}};
  Tally tally;
  for (const std::string& path : paths) {
    try {
      run_script(path, engine, limits, tally);
    } catch (const std::exception& error) {
      tally.fail(path, error);
    }
  }
  fmt::print("{} passed, {} failed, {} skipped\n", tally.passed, tally.failed, tally.skipped);
  return tally.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace backstop::spec

int main(int argc, char** argv) {
  try {
    return backstop::spec::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spec-runner: %s\n", error.what());
    return backstop::spec::usage_status;
  }
}
