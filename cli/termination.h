// Signals that end wasm-run, such as that of Ctrl-C, leave no private files of the guest behind.
#pragma once

#include <thread>

namespace backstop::cli {

// While one exists, such a signal first removes the files and then ends the process as it would
// have. A signal that the parent process ignores stays ignored. There is at most one at a time.
class TerminationGuard {
 public:
  TerminationGuard();
  TerminationGuard(const TerminationGuard&) = delete;
  TerminationGuard& operator=(const TerminationGuard&) = delete;
  ~TerminationGuard();

 private:
  std::jthread remover_;
};

}  // namespace backstop::cli
