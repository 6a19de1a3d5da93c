// --timeout, which bounds the whole process.
//
// When the time is up, a guest that is running is interrupted, so that the report can say where it
// was. Before there is a store, as while the module is loaded, the process ends at once. It also
// ends if the interruption has not done that soon after, as under --compile-all, or when a pipe is
// too full for the report.
#pragma once

#include <backstop/store.h>

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "cli/options.h"

namespace backstop::cli {

std::string describe_timeout(Seconds timeout);

// The time runs for as long as it exists. Without a timeout it does nothing.
class Watchdog {
 public:
  explicit Watchdog(std::optional<Seconds> timeout);

  // From now on, the time being up interrupts this store first.
  void watch(const Store& store);

 private:
  void wait(Seconds timeout, const std::stop_token& stop);

  std::mutex mutex_;
  std::optional<Interrupter> interrupter_;
  std::jthread thread_;
};

}  // namespace backstop::cli
