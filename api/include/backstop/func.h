// Functions: calling a guest's, and making the host's own.
//
// A call that does not return throws an `Exception`, a `Trap`, an `Exit`, or the C++ exception of a
// host function, unchanged. `try_call` returns all of these, and any `UsageError`, as a `Result`.
#pragma once

#include <backstop/caller.h>
#include <backstop/detail/handle.h>
#include <backstop/detail/turn.h>
#include <backstop/host_function.h>
#include <backstop/result.h>
#include <backstop/slots.h>
#include <backstop/tag.h>
#include <backstop/types.h>
#include <backstop/value.h>

#include <concepts>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace backstop {

class Func;
class Store;
template <typename Signature>
class TypedFunc;

namespace detail {
/// Calls `func`, whose store is alive, on the transfer slots. Returns whether it returned.
bool call_with_slots(const Handle& func);
/// Takes the reason why the last call failed, or reports that `store` is gone.
Failure take_failure(const StoreId& store);
}  // namespace detail

/// A lambda or function with one fixed signature.
///
/// Its parameters are an optional `Caller&` and then any of: 32-bit and 64-bit integers, `float`,
/// `double`, `V128`, `FuncRef`, `ExternRef`, `ExnRef` and `AnyRef`. It returns `void`, one of
/// these, a `std::tuple` of them, or a `Result` of any of that.
template <typename T>
concept HostCallable =
    !std::derived_from<T, Func> && !std::derived_from<T, AnyTag> && requires(T callable) {
  std::function{std::move(callable)};
};

/// A host function whose type is known only at run time. `results` starts as zeros and nulls.
using DynamicCallable =
    std::function<Result<>(Caller& caller, std::span<const Value> args, std::span<Value> results)>;

/// A function of the guest or the host.
class Func {
 public:
  /// A host function with the signature of `callable`, which lives as long as the store and
  /// counts against its memory limit.
  template <HostCallable Callable>
  Func(Store& store, Callable callable)
      : Func(store, detail::HostFunctionFor<Callable>::type(),
             std::make_unique<detail::HostFunctionFor<Callable>>(std::move(callable))) {}

  /// A host function of type `type`.
  Func(Store& store, const FuncType& type, DynamicCallable callable);

  /// Its signature.
  [[nodiscard]] FuncType type() const;

  /// The same function with a C++ signature, such as `int64_t(int32_t)`. Several results are a
  /// `std::tuple`. Throws `UsageError` if the function has another type.
  template <typename Signature>
  [[nodiscard]] TypedFunc<Signature> typed() const {
    return TypedFunc<Signature>{*this};
  }

  // NOLINTBEGIN(modernize-use-nodiscard): a call may be made for its effects.
  /// Checks `args` against its type, calls it, and returns its results.
  std::vector<Value> call(std::span<const Value> args = {}) const { return try_call(args).value(); }
  std::vector<Value> call(std::initializer_list<Value> args) const {
    return try_call(args).value();
  }
  // NOLINTEND(modernize-use-nodiscard)

  /// The same, with any failure as a result.
  Result<std::vector<Value>> try_call(std::span<const Value> args = {}) const;
  Result<std::vector<Value>> try_call(std::initializer_list<Value> args) const {
    return try_call(std::span{args.begin(), args.size()});
  }

  /// Whether both are the same function.
  bool operator==(const Func&) const = default;

 private:
  friend detail::Access;
  template <typename Signature>
  friend class TypedFunc;

  explicit Func(const detail::Handle& handle) : handle_(handle) {}
  Func(Store& store, const FuncType& type, std::unique_ptr<detail::HostFunction> body);
  void require_type(const FuncType& expected) const;

  detail::Handle handle_;
};

/// A function whose type has been checked once, so that calls need not check it.
template <typename Return, typename... Params>
class TypedFunc<Return(Params...)> : public Func {
 public:
  /// The same function as `func`. Throws `UsageError` if it has another type.
  explicit TypedFunc(const Func& func) : Func(func) {
    require_type({Arguments::types(), Results::types()});
    slots_ = handle_.store.anchor->transfer;
  }

  /// Calls it.
  Return operator()(const Params&... args) const {
    const detail::Turn turn = begin_call();
    if (!enter(args...)) [[unlikely]] {
      detail::take_failure(handle_.store).raise();
    }
    return results();
  }

  /// The same, with any failure as a result.
  Result<Return> try_call(const Params&... args) const {
    try {
      const detail::Turn turn = begin_call();
      if (!enter(args...)) {
        return detail::take_failure(handle_.store);
      }
      if constexpr (std::is_void_v<Return>) {
        return {};
      } else {
        return results();
      }
    } catch (const Error&) {
      return Failure::current();
    }
  }

 private:
  using Arguments = detail::Values<Params...>;
  using Results = detail::Sequence<Return>;

  [[nodiscard]] detail::Turn begin_call() const {
    if (!handle_.store.alive()) [[unlikely]] {
      detail::take_failure(handle_.store).raise();
    }
    return detail::Turn{handle_.store, detail::Purpose::call};
  }

  [[nodiscard]] bool enter(const Params&... args) const {
    Arguments::write_each(handle_.store, slots_, args...);
    return detail::call_with_slots(handle_);
  }

  [[nodiscard]] Return results() const { return Results::read(handle_.store, slots_); }

  detail::Slot* slots_ = nullptr;  // The transfer slots, valid while the store is alive.
};

}  // namespace backstop
