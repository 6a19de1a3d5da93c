// Where the tests find the project, its programs and outside tools, and what they do without one.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>

namespace backstop::test {

/// The absolute path of a file of the repository, such as "examples/unwind.wat".
std::string source_path(std::string_view relative);

/// The absolute path of a program that this build made, such as "wasm-run".
std::string program_path(std::string_view name);

/// A tool of the conda package that scripts/test installs, or else one on PATH:
/// find_tool("binaryen", "wasm-as").
std::optional<std::string> find_tool(std::string_view package, std::string_view name);

/// Whether CI=true is set.
bool in_ci();

}  // namespace backstop::test

/// Ends the test unless `available` holds: as skipped, or as failed in CI. Use it in a test's body
/// or in SetUp.
#define BACKSTOP_REQUIRE(available, remedy) \
  do {                                      \
    if (!(available)) {                     \
      if (::backstop::test::in_ci()) {      \
        FAIL() << (remedy);                 \
      }                                     \
      GTEST_SKIP() << (remedy);             \
    }                                       \
  } while (false)
