// More ways to learn what a guest did: reports that quote its source, and a count of its throws.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/emscripten.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace backstop {

class Store;

/// What a report has beyond the usual.
struct ReportOptions {
  /// Quotes the failing line, if the host can read a source file that matches the module's debug
  /// information. Leave it off if the report goes to someone who may not read the host's files.
  bool quotes_source = false;
};

/// As `describe(instance, failure)`.
std::string describe(const Instance& instance, const Failure& failure,
                     const ReportOptions& options);

/// A place that has thrown, with one type.
struct ThrowSite {
  /// Its one frame.
  Backtrace place;
  /// A C++ type, `longjmp`, or else empty. It is the guest's own text, and so untrusted.
  std::string type_name;
  std::uint64_t count = 0;
  /// How many frames one of its exceptions left before it was caught, on average.
  double frames_left = 0;
};

/// Counts the throws in any number of stores. Copies share the counts. Thread-safe.
class ThrowCounter {
 public:
  ThrowCounter();

  // Moving copies, so that no counter is ever empty.
  ThrowCounter(const ThrowCounter&) = default;
  ThrowCounter& operator=(const ThrowCounter&) = default;
  ~ThrowCounter() = default;

  /// Counts those of `store` from now on. For a guest's threads, see `WasiOptions::link_thread`.
  /// Throws `UsageError` unless the engine has `EngineOptions::counts_throws`.
  void watch(Store& store) const;

  /// The most frequent first. A throw is counted when its store makes the next or is destroyed.
  [[nodiscard]] std::vector<ThrowSite> sites() const;

 private:
  struct Counts;
  class Watch;

  std::shared_ptr<Counts> counts_;
};

}  // namespace backstop
