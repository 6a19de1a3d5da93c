// Runs a program to its end and collects what it printed. No shell is involved.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace backstop::test {

struct ProcessOptions {
  std::string input{};
  /// Empty for the test's own.
  std::string working_directory{};
  /// NAME=VALUE entries, added to the test's own environment.
  std::vector<std::string> environment{};
  std::chrono::milliseconds timeout = std::chrono::seconds(120);
};

struct ProcessResult {
  /// The exit status, or the negated signal number: a crash never looks like an exit.
  int status = 0;
  /// The process was killed because it outlived the timeout.
  bool timed_out = false;
  std::string out;
  std::string err;
};

/// `command[0]` is a path, or a name on PATH. A program that cannot be started has status 127.
ProcessResult run_process(const std::vector<std::string>& command,
                          const ProcessOptions& options = {});

}  // namespace backstop::test
