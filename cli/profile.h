// --profile: gathers samples of the guest's stacks, and writes them in speedscope's format.
//
// Equal stacks are added up, so the file is as small after an hour as after a second. It shows
// where the time went, and not when.
#pragma once

#include <backstop/backtrace.h>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace backstop::cli {

class Profile {
 public:
  explicit Profile(std::string path) : path_(std::move(path)) {}

  // Makes the file. Call it once `module` has loaded: where FILE was forgotten, the path is that of
  // a module. Throws CommandLineError.
  void open(const std::string& module);

  // Thread-safe.
  void add(const Backtrace& backtrace, std::chrono::nanoseconds time);

  // Throws std::system_error.
  void write(const std::string& title);

 private:
  // Positions in `names_`, outermost first.
  using Stack = std::vector<uint32_t>;

  uint32_t number_of(const Frame& frame);

  std::string path_;
  std::ofstream file_;
  std::mutex mutex_;
  std::vector<std::string> names_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> numbers_;
  std::map<uint32_t, std::map<Stack, std::chrono::nanoseconds>> times_by_thread_;
};

}  // namespace backstop::cli
