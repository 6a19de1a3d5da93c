// The outcome of a call as a value, for hosts that would rather not catch C++ exceptions and for
// host functions that fail at the cost of a return.
#pragma once

#include <backstop/error.h>
#include <backstop/exception.h>

#include <concepts>
#include <exception>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace backstop {

/// Why a call did not return: a WebAssembly exception, a trap, an exit, or a C++ exception.
class Failure {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  /// A failure with that cause.
  Failure(const Exception& exception) : cause_(exception) {}
  Failure(const Trap& trap) : cause_(trap) {}
  Failure(const Exit& exit) : cause_(exit) {}
  // NOLINTEND(google-explicit-constructor)

  // Moving copies, so that no failure is ever without a cause.
  Failure(const Failure&) = default;
  Failure& operator=(const Failure&) = default;
  ~Failure() = default;

  /// The failure that the C++ exception being handled stands for. Call it in a `catch` block.
  static Failure current();

  /// The WebAssembly exception, or null.
  [[nodiscard]] const Exception* exception() const noexcept {
    return std::get_if<Exception>(&cause_);
  }

  /// The trap, or null.
  [[nodiscard]] const Trap* trap() const noexcept { return std::get_if<Trap>(&cause_); }

  /// The exit, or null.
  [[nodiscard]] const Exit* exit() const noexcept { return std::get_if<Exit>(&cause_); }

  /// Any other C++ exception, such as a host function's own or a `UsageError`; or null.
  [[nodiscard]] std::exception_ptr error() const noexcept;

  /// The `what()` of the cause.
  [[nodiscard]] std::string message() const;

  /// Throws the cause as a C++ exception.
  [[noreturn]] void raise() const;

 private:
  friend detail::Access;
  explicit Failure(std::exception_ptr error) : cause_(std::move(error)) {}

  std::variant<Exception, Trap, Exit, std::exception_ptr> cause_;
};

/// A value of type `T`, which may be `void`, or a `Failure`.
template <typename T = void>
class [[nodiscard]] Result {
  using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

 public:
  /// Success, for `Result<void>`.
  Result() requires std::is_void_v<T>
  = default;

  // NOLINTBEGIN(google-explicit-constructor)
  /// Success with `value`.
  Result(Stored value) : state_(std::in_place_index<0>, std::move(value)) {}

  /// Failure, from a `Failure`, an `Exception`, a `Trap` or an `Exit`.
  template <std::convertible_to<Failure> Cause>
  Result(const Cause& cause) : state_(std::in_place_index<1>, cause) {}
  // NOLINTEND(google-explicit-constructor)

  /// Whether it holds a value.
  [[nodiscard]] bool ok() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return ok(); }

  /// The value. If there is none, throws the failure's cause.
  T value() const& {  // NOLINT(modernize-use-nodiscard): it may be called only to throw.
    raise_if_failed();
    return static_cast<T>(*std::get_if<0>(&state_));
  }
  T value() && {
    raise_if_failed();
    return static_cast<T>(std::move(*std::get_if<0>(&state_)));
  }

  /// The failure. Throws `UsageError` if there is none.
  [[nodiscard]] const Failure& failure() const {
    if (ok()) {
      throw UsageError{"this result is not a failure"};
    }
    return *std::get_if<1>(&state_);
  }

  /// The payload, if the failure is an exception with the tag `tag`.
  template <typename... Payload>
  [[nodiscard]] std::optional<std::tuple<Payload...>> caught(const Tag<Payload...>& tag) const {
    const Exception* exception = ok() ? nullptr : failure().exception();
    return exception == nullptr ? std::nullopt : exception->match(tag);
  }

 private:
  void raise_if_failed() const {
    if (!ok()) {
      failure().raise();
    }
  }

  std::variant<Stored, Failure> state_;
};

/// Runs `action` and returns its value or what it threw: the form without exceptions of any
/// operation, as in `attempt([&] { return Module::load(engine, path); })`.
template <std::invocable Action>
Result<std::invoke_result_t<Action>> attempt(Action&& action) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
      std::forward<Action>(action)();
      return {};
    } else {
      return std::forward<Action>(action)();
    }
  } catch (...) {
    return Failure::current();
  }
}

}  // namespace backstop
