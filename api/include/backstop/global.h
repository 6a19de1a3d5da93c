// Global variables.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>
#include <backstop/value.h>

namespace backstop {

class Store;

/// A global variable.
class Global {
 public:
  /// A new global. Throws `UsageError` if `initial` does not fit `type`.
  Global(Store& store, const GlobalType& type, const Value& initial);

  /// Its type.
  [[nodiscard]] GlobalType type() const;

  /// Its value.
  [[nodiscard]] Value get() const;

  /// Changes its value. Throws `UsageError` if it is immutable or `value` does not fit.
  void set(const Value& value) const;

  /// Whether both are the same global.
  bool operator==(const Global&) const = default;

 private:
  friend detail::Access;
  explicit Global(const detail::Handle& handle) : handle_(handle) {}

  detail::Handle handle_;
};

}  // namespace backstop
