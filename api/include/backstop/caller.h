// What a host function can learn about the call that it is serving.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/detail/handle.h>
#include <backstop/memory.h>

namespace backstop {

class Instance;
class StackMark;
class Store;

namespace detail {
class HostFunction;
}

/// Given to a host function whose first parameter is `Caller&`. Valid until that function returns.
class Caller {
 public:
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() = default;

  /// The store in which the call runs.
  [[nodiscard]] Store& store() const;

  /// Whether a guest made the call, and not the host itself.
  [[nodiscard]] bool has_instance() const noexcept { return instance_.object != nullptr; }

  /// The calling instance. Throws `UsageError` if there is none.
  [[nodiscard]] Instance instance() const;

  /// The calling instance's first memory, exported or not. Throws a `Trap` if there is none.
  [[nodiscard]] Memory memory() const;

  /// The guest frames that led here.
  [[nodiscard]] Backtrace backtrace() const;

 private:
  friend StackMark;
  friend detail::Access;
  friend detail::HostFunction;
  explicit Caller(const detail::Handle& instance) : instance_(instance) {}

  detail::Handle instance_;
};

}  // namespace backstop
