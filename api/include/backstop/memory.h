// Linear memory, and checked views of it.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace backstop {

class AnyTag;
class Func;
class Global;
class Instance;
class Memory;
class Store;
class Table;

namespace detail {

template <typename T, typename... Bases>
concept DerivedFromAny = (... || std::is_base_of_v<Bases, T>);

/// Its bytes hold an address in the host.
template <typename T>
concept Referring = std::is_pointer_v<T> || std::is_member_pointer_v<T> ||
                    std::is_null_pointer_v<T> || std::ranges::view<T> || std::input_iterator<T> ||
                    !std::is_same_v<std::unwrap_reference_t<T>, T> ||
                    DerivedFromAny<T, AnyTag, Func, Global, Instance, Memory, Table>;

/// Whether the bytes of a `T` are all there is to it, so that they mean the same in a guest.
template <typename T>
inline constexpr bool is_plain_data = std::is_trivially_copyable_v<T> && !Referring<T>;
template <typename T, std::size_t Size>
inline constexpr bool is_plain_data<T[Size]> = is_plain_data<T>;
template <typename T, std::size_t Size>
inline constexpr bool is_plain_data<std::array<T, Size>> = is_plain_data<T>;
template <typename T>
inline constexpr bool is_plain_data<std::optional<T>> = is_plain_data<T>;
template <typename T>
inline constexpr bool is_plain_data<std::initializer_list<T>> = false;

}  // namespace detail

/// A linear memory with 32-bit or 64-bit addresses.
///
/// An access out of bounds throws a `Trap`, so a host function can use a guest's pointers as they
/// come, as `int32_t` or `uint32_t`. A memory never moves or shrinks, so a view is valid as long as
/// the store.
class Memory {
 public:
  /// A new memory full of zeros. Throws `ResourceError` if it is refused. See also `SharedMemory`.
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
  requires detail::is_plain_data<T>
  [[nodiscard]] T read(std::uint64_t address) const {
    T value;
    std::memcpy(&value, bytes(address, sizeof(T)).data(), sizeof(T));
    return value;
  }

  /// Copies `value` to `address`, which need not be aligned. Pointers, views and handles mean
  /// nothing to a guest, so neither this nor `read` takes one.
  template <typename T>
  requires detail::is_plain_data<T>
  void write(std::uint64_t address, const T& value) const {
    std::memcpy(bytes(address, sizeof(T)).data(), &value, sizeof(T));
  }

  /// Copies the characters of a `std::string_view` or a `std::string`, and no zero after them.
  template <typename Text>
  requires detail::DerivedFromAny<Text, std::string_view, std::string>
  void write(std::uint64_t address, const Text& text) const {
    if (const std::span<std::uint8_t> target = bytes(address, text.size()); !target.empty()) {
      std::memmove(target.data(), text.data(), text.size());
    }
  }

  /// Whether both are the same memory.
  bool operator==(const Memory&) const = default;

 private:
  friend detail::Access;
  explicit Memory(const detail::Handle& handle) : handle_(handle) {}

  detail::Handle handle_;
};

}  // namespace backstop
