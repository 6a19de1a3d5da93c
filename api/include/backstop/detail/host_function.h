// Turns a C++ callable into a host function that reads and writes slots directly.
#pragma once

#include <backstop/caller.h>
#include <backstop/detail/handle.h>
#include <backstop/detail/slots.h>
#include <backstop/result.h>
#include <backstop/types.h>

#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace backstop::detail {

/// How a host function ended.
enum class HostOutcome : std::uint32_t { returned, threw, aborted };

/// Records `failure` in the store, to be propagated when the host function returns.
HostOutcome fail_host_call(const StoreId& store, const Failure& failure);

/// The body of a host function, owned by its store.
class HostFunction {
 public:
  HostFunction() = default;
  HostFunction(const HostFunction&) = delete;
  HostFunction& operator=(const HostFunction&) = delete;
  virtual ~HostFunction() = default;

  /// Replaces the arguments in `slots` by the results, or ends in `fail_host_call`. It may throw.
  virtual HostOutcome call(Caller& caller, const StoreId& store, Slot* slots) = 0;
};

/// Delivers what a callable returned, be it plain values or a `Result`.
template <typename T>
struct Returned {
  using Results = Sequence<T>;

  template <typename Action>
  static HostOutcome deliver(const StoreId& store, Slot* slots, const Action& action) {
    if constexpr (std::is_void_v<T>) {
      action();
    } else {
      Results::write(store, slots, action());
    }
    return HostOutcome::returned;
  }
};

template <typename T>
struct Returned<Result<T>> {
  using Results = Sequence<T>;

  template <typename Action>
  static HostOutcome deliver(const StoreId& store, Slot* slots, const Action& action) {
    Result<T> result = action();
    if (!result.ok()) {
      return fail_host_call(store, result.failure());
    }
    return Returned<T>::deliver(store, slots, [&] { return std::move(result).value(); });
  }
};

template <typename Callable, bool WantsCaller, typename Return, typename... Params>
class TypedHostFunction final : public HostFunction {
 public:
  explicit TypedHostFunction(Callable callable) : callable_(std::move(callable)) {}

  static FuncType type() {
    return {Values<Params...>::types(), Returned<Return>::Results::types()};
  }

  HostOutcome call(Caller& caller, const StoreId& store, Slot* slots) override {
    const auto invoke = [&](Params&&... args) -> Return {
      if constexpr (WantsCaller) {
        return callable_(caller, std::move(args)...);
      } else {
        return callable_(std::move(args)...);
      }
    };
    return Returned<Return>::deliver(
        store, slots, [&] { return std::apply(invoke, Values<Params...>::read(store, slots)); });
  }

 private:
  Callable callable_;
};

/// Reads a callable's signature from the `std::function` that is deduced for it.
template <typename Callable, typename Deduced>
struct HostSignature;

template <typename Callable, typename Return, typename... Params>
struct HostSignature<Callable, std::function<Return(Params...)>> {
  using Type = TypedHostFunction<Callable, false, Return, std::remove_cvref_t<Params>...>;
};

template <typename Callable, typename Return, typename First, typename... Params>
requires std::is_same_v<std::remove_const_t<First>, Caller>
struct HostSignature<Callable, std::function<Return(First&, Params...)>> {
  using Type = TypedHostFunction<Callable, true, Return, std::remove_cvref_t<Params>...>;
};

template <typename Callable>
using HostFunctionFor =
    typename HostSignature<Callable, decltype(std::function{std::declval<Callable>()})>::Type;

}  // namespace backstop::detail
