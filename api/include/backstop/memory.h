// Linear memory, and checked views of it.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace backstop {

class Store;

/// A linear memory with 32-bit or 64-bit addresses.
///
/// An access out of bounds throws a `Trap`, so a host function can use a guest's pointers as they
/// come. A memory never moves or shrinks, so a view is valid as long as the store.
class Memory {
 public:
  /// A new memory full of zeros. Throws `ResourceError` if it is refused.
  Memory(Store& store, const MemoryType& type);

  /// Its type, with the current size as the minimum.
  [[nodiscard]] MemoryType type() const;

  /// Its size in pages.
  [[nodiscard]] std::uint64_t pages() const { return bytes().size() / page_size; }

  /// Adds `pages` pages and returns the size before, or nothing if that is refused.
  [[nodiscard]] std::optional<std::uint64_t> grow(std::uint64_t pages) const;

  /// A view of all of it.
  [[nodiscard]] std::span<std::uint8_t> bytes() const;

  /// A view of `size` bytes at `address`.
  [[nodiscard]] std::span<std::uint8_t> bytes(std::uint64_t address, std::uint64_t size) const;

  /// The same, or nothing if they are out of bounds.
  [[nodiscard]] std::optional<std::span<std::uint8_t>> try_bytes(std::uint64_t address,
                                                                 std::uint64_t size) const;

  /// A view of `size` characters at `address`.
  [[nodiscard]] std::string_view string(std::uint64_t address, std::uint64_t size) const;

  /// A view of the characters from `address` up to the next zero byte.
  [[nodiscard]] std::string_view c_string(std::uint64_t address) const;

  /// Copies a `T` from `address`, which need not be aligned.
  template <typename T>
  requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T read(std::uint64_t address) const {
    T value;
    std::memcpy(&value, bytes(address, sizeof(T)).data(), sizeof(T));
    return value;
  }

  /// Copies `value` to `address`, which need not be aligned.
  template <typename T>
  requires std::is_trivially_copyable_v<T>
  void write(std::uint64_t address, const T& value) const {
    std::memcpy(bytes(address, sizeof(T)).data(), &value, sizeof(T));
  }

  /// Whether both are the same memory.
  bool operator==(const Memory&) const = default;

 private:
  friend detail::Access;
  explicit Memory(const detail::Handle& handle) : handle_(handle) {}

  detail::Handle handle_;
};

}  // namespace backstop
