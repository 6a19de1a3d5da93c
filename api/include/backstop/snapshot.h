// The state of an initialised instance, from which fresh ones are made in microseconds.
#pragma once

#include <backstop/instance.h>
#include <backstop/module.h>

#include <memory>

namespace backstop {

namespace rt {
class Snapshot;
}

/// An instance's memories, tables and globals at one moment, and the structs and arrays that they
/// reach. `Linker::instantiate` and `LinkedModule` start new instances from it, which share its
/// pages until they write to them.
///
/// It lives in memory only, and outlasts the instance. Copies name the same snapshot, which any
/// number of threads may use. What the instance imports is not part of it, except for the contents
/// of memories, tables and mutable globals: those overwrite the new instance's.
class Snapshot {
 public:
  /// Throws `UsageError` if the instance holds a shared memory, an exception, a value of the
  /// host's, or a function that it neither defines nor imports. Throws `ResourceError`.
  explicit Snapshot(const Instance& instance);

  // Moving copies, so that no snapshot is ever empty.
  Snapshot(const Snapshot&) = default;
  Snapshot& operator=(const Snapshot&) = default;
  ~Snapshot() = default;

  /// The module of the instance.
  [[nodiscard]] const Module& module() const noexcept { return module_; }

 private:
  friend detail::Access;

  Module module_;
  std::shared_ptr<const rt::Snapshot> state_;
};

}  // namespace backstop
