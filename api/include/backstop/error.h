// What the library throws, apart from a guest's own exceptions (exception.h). Everything here is
// plain data that outlives its store. Names from a module are already printable in `what()`.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/detail/handle.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

namespace backstop {

/// The base of everything that the library throws.
class Error : public std::exception {
 public:
  /// An error that `message` describes.
  explicit Error(std::string message);

  /// What went wrong, for people to read.
  [[nodiscard]] const char* what() const noexcept override;

 protected:
  Error() = default;

 private:
  std::shared_ptr<const std::string> message_;
};

/// A module cannot be read, is malformed, or does not validate.
class InvalidModule : public Error {
 public:
  using Error::Error;
};

/// A module's imports are missing or have the wrong types.
class LinkError : public Error {
 public:
  using Error::Error;
};

/// A store's limit or the operating system refused a memory, a table or an object.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// The host misused the API: a wrong type or name, or a handle from another or a destroyed store.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Why execution trapped.
enum class TrapKind : std::uint8_t {
  /// The instruction `unreachable`.
  unreachable,
  /// An access past the end of a memory or a data segment.
  memory_out_of_bounds,
  /// An access past the end of a table or an element segment.
  table_out_of_bounds,
  /// An access past the end of an array.
  array_out_of_bounds,
  /// `call_indirect` with an index past the end of the table.
  undefined_element,
  /// `call_indirect` to a null entry.
  uninitialized_element,
  /// `call_indirect` to a function of another type.
  indirect_call_type_mismatch,
  /// A division or remainder by zero.
  integer_divide_by_zero,
  /// A quotient, or a truncated float, that does not fit its integer type.
  integer_overflow,
  /// The truncation of a NaN.
  invalid_conversion_to_integer,
  /// A null reference where an object or a function is needed.
  null_reference,
  /// `ref.cast` of a reference that has another type.
  cast_failure,
  /// Calls nested deeper than `StoreLimits::max_stack` or the thread's stack allows.
  stack_exhausted,
  /// No room for an object, an exception or code.
  out_of_memory,
  /// See `Interrupter`.
  interrupted,
  /// A host function trapped with a message of its own.
  host,
  /// An atomic access at an address that is no multiple of its size.
  unaligned_atomic,
  /// `memory.atomic.wait32` or `wait64` on a memory that is not shared.
  wait_on_unshared_memory,
  /// See `set_fuel`.
  out_of_fuel,
};

/// Execution stopped in a way that guest code can never catch. A host function traps by returning
/// or throwing one.
class Trap final : public Error {
 public:
  /// A trap of kind `host`.
  explicit Trap(std::string message);

  /// A trap with the standard message for `kind`.
  explicit Trap(TrapKind kind);

  /// Why execution stopped.
  [[nodiscard]] TrapKind kind() const noexcept { return kind_; }

  /// The same text as `what()`.
  [[nodiscard]] std::string_view message() const noexcept { return what(); }

  /// What it was about, such as the address that was out of bounds. It may be empty.
  [[nodiscard]] std::string_view detail() const noexcept;

  /// The guest frames that were active. Empty until the trap has passed through guest code.
  [[nodiscard]] const Backtrace& backtrace() const noexcept;

 private:
  friend detail::Access;

  TrapKind kind_;
  std::shared_ptr<const Backtrace> backtrace_;
  std::shared_ptr<const std::string> detail_;
};

/// The guest asked to end. A host function exits by returning or throwing one; like a trap, it
/// passes every guest handler.
class Exit final : public Error {
 public:
  /// An exit with `status`.
  explicit Exit(int status);

  /// The status that the guest gave.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  int status_;
};

}  // namespace backstop
