// Tables of references.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>
#include <backstop/value.h>

#include <cstdint>
#include <optional>

namespace backstop {

class Store;

/// A table. An index out of bounds throws a `Trap`, and an element of the wrong type `UsageError`.
class Table {
 public:
  /// A new table filled with `initial`. Throws `ResourceError` if it is refused.
  Table(Store& store, const TableType& type, const Ref& initial = {});

  /// Its type, with the current size as the minimum.
  [[nodiscard]] TableType type() const;

  /// The number of elements.
  [[nodiscard]] std::uint64_t size() const;

  /// The element at `index`.
  [[nodiscard]] Ref get(std::uint64_t index) const;

  /// Replaces the element at `index`.
  void set(std::uint64_t index, const Ref& element) const;

  /// Adds `count` copies of `element` and returns the size before, or nothing if that is refused.
  [[nodiscard]] std::optional<std::uint64_t> grow(std::uint64_t count,
                                                  const Ref& element = {}) const;

  /// Whether both are the same table.
  bool operator==(const Table&) const = default;

 private:
  friend detail::Access;
  explicit Table(const detail::Handle& handle) : handle_(handle) {}

  detail::Handle handle_;
};

}  // namespace backstop
