// Builds a library of tests/emscripten/programs/, through builds.py there.
#pragma once

#include <string>
#include <vector>

#include "tests/support/environment.h"
#include "tests/support/process.h"

namespace backstop::test {

// The encoding, the form, and any flags for the linker.
using Build = std::vector<std::string>;

// Returns its path.
inline std::string build_library(const std::string& source, const Build& build) {
  std::vector<std::string> command{"python3", "-B", "-m", "tests.emscripten.builds", source};
  command.insert(command.end(), build.begin(), build.end());
  const ProcessResult built = run_process(
      command, {.working_directory = source_path(""), .timeout = std::chrono::minutes{25}});
  EXPECT_EQ(built.status, 0) << built.err;
  return built.out;
}

}  // namespace backstop::test
