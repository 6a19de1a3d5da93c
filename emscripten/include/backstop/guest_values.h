// How C++ values stand for the C values of a `Library`.
//
// | C                    | To the guest                               | From it                   |
// |----------------------|--------------------------------------------|---------------------------|
// | a number, an enum    | any number or enum                         | any number or enum        |
// | a pointer            | `Address`, `nullptr`, `GuestBuffer`        | `Address`                 |
// | `const char*`        | a string, which is copied                  | `std::string`, `optional` |
// | a pointer to data    | a `std::span`, copied in and, unless       |                           |
// |                      | const, back                                |                           |
#pragma once

#include <backstop/memory.h>
#include <backstop/value.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

namespace backstop {

class Library;

namespace detail {
class LibraryState;
}

/// An address in a library's memory, or a function pointer of the library.
enum class Address : std::uint64_t { null };

/// The address so many bytes further on.
constexpr Address operator+(Address address, std::uint64_t offset) {
  return Address{static_cast<std::uint64_t>(address) + offset};
}

/// Memory from a library's `malloc`, which goes back to its `free` when this is destroyed.
class GuestBuffer {
 public:
  GuestBuffer(GuestBuffer&&) noexcept = default;
  GuestBuffer& operator=(GuestBuffer&& other) noexcept;
  ~GuestBuffer();

  /// Null once it has been moved from or released.
  [[nodiscard]] Address address() const noexcept { return library_ ? address_ : Address::null; }

  /// A view of its bytes. Throws `UsageError` if it has none, or if the store is gone.
  [[nodiscard]] std::span<std::uint8_t> bytes() const;

  /// Leaves it to the guest to free.
  Address release() noexcept;

 private:
  friend detail::LibraryState;
  GuestBuffer(std::shared_ptr<detail::LibraryState> library, Address address, std::uint64_t size);

  std::shared_ptr<detail::LibraryState> library_;
  Address address_;
  std::uint64_t size_;
};

namespace detail {

template <typename T>
concept Integer = std::integral<T> || std::is_enum_v<T>;

/// A value on its way to a guest.
struct Argument {
  // NOLINTBEGIN(google-explicit-constructor)
  template <Integer T>
  Argument(T number) : value(static_cast<std::int64_t>(number)) {}
  template <std::floating_point T>
  Argument(T number) : value(static_cast<double>(number)) {}
  Argument(std::nullptr_t) : value(std::int64_t{0}) {}
  Argument(const GuestBuffer& buffer) : Argument(buffer.address()) {}
  Argument(const char* text) : Argument(nullptr) {
    if (text != nullptr) {
      value = std::string_view{text};
    }
  }
  template <DerivedFromAny<std::string_view, std::string> Text>
  Argument(const Text& text) : value(std::string_view{text}) {}
  template <typename T, std::size_t Extent>
  requires is_plain_data<std::remove_const_t<T>> Argument(std::span<T, Extent> data) {
    if constexpr (std::is_const_v<T>) {
      value = std::span<const std::byte>{std::as_bytes(data)};
    } else {
      value.emplace<std::span<std::byte>>(std::as_writable_bytes(data));
    }
  }
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::int64_t, double, std::string_view, std::span<const std::byte>,
               std::span<std::byte>>
      value;
};

/// These throw `UsageError` for a value of the other kind.
std::int64_t integer_in(const Value& value, bool is_signed);
double float_in(const Value& value);

}  // namespace detail
}  // namespace backstop
