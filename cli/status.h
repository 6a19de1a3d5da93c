// The exit statuses that are wasm-run's own. Any other is the guest's.
#pragma once

#include <stdexcept>

namespace backstop::cli {

namespace status {
inline constexpr int success = 0;
inline constexpr int bad_module = 1;
inline constexpr int bad_command_line = 2;
// As timeout(1) gives.
inline constexpr int timed_out = 124;
// As a shell gives for SIGABRT.
inline constexpr int guest_failed = 134;
}  // namespace status

// Ends the program with status::bad_command_line. The message is already printable.
class CommandLineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace backstop::cli
