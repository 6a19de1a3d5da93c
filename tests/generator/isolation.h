// Runs a check in a child process, so that a crash or a hang is one more finding.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace backstop::generator {

// What went wrong, if anything did.
using Finding = std::optional<std::string>;

// The caller must have no other threads. A C++ exception from `check` is a finding too, and so is
// using more processor time than `time_limit`.
Finding run_isolated(const std::function<Finding()>& check, std::chrono::seconds time_limit);

}  // namespace backstop::generator
