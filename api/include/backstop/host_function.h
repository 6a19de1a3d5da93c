// Turns a C++ callable into a host function that reads and writes slots directly.
#pragma once

#include <backstop/caller.h>
#include <backstop/detail/handle.h>
#include <backstop/detail/turn.h>
#include <backstop/result.h>
#include <backstop/slots.h>
#include <backstop/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

/// The engine's own types, named only so that it can call a host function with no step between.
namespace backstop::rt {
struct Context;
struct FunctionInstance;
class Instance;
enum class Outcome : std::uint32_t;
}  // namespace backstop::rt

namespace backstop::detail {

/// How a host function ended.
enum class HostOutcome : std::uint32_t { returned, threw, aborted };

/// Records `failure` in the store, to be propagated when the host function returns.
HostOutcome fail_host_call(const StoreId& store, const Failure& failure);

/// The same for the C++ exception that is being handled. `caller` is null if that is the host.
rt::Outcome fail_with_current_exception(const StoreId& store, const rt::Instance* caller) noexcept;

/// For a host function that returns to find its `seat` disturbed.
rt::Outcome review_host_call(const StoreId& store, const rt::Instance* caller, Seat& seat,
                             HostOutcome outcome) noexcept;

/// The body of a host function, owned by its store.
class HostFunction {
 public:
  using Invoker = rt::Outcome (*)(rt::Context&, rt::FunctionInstance&, rt::Instance*) noexcept;

  /// Where a FunctionInstance keeps the address of its body.
  static constexpr std::size_t body_offset = 4 * sizeof(void*);

  HostFunction() = default;
  HostFunction(const HostFunction&) = delete;
  HostFunction& operator=(const HostFunction&) = delete;
  virtual ~HostFunction() = default;

  /// Replaces the arguments in `slots` by the results, or ends in `fail_host_call`. It may throw.
  virtual HostOutcome call(Caller& caller, const StoreId& store, Slot* slots) = 0;

  /// What the engine calls. A final class overrides it, to have `call` inlined.
  [[nodiscard]] virtual Invoker invoker() const { return invoke<HostFunction>; }

  /// The bytes that it takes, apart from any that it points to.
  [[nodiscard]] virtual std::size_t size() const { return sizeof *this; }

  void attach(const StoreId& store) {
    store_ = store;
    slots_ = store.anchor->transfer;
  }

 protected:
  template <typename Body>
  static rt::Outcome invoke(rt::Context& /*context*/, rt::FunctionInstance& callee,
                            rt::Instance* instance) noexcept {
    auto* body = static_cast<HostFunction*>(
        *reinterpret_cast<void**>(reinterpret_cast<std::byte*>(&callee) + body_offset));
    const StoreId& store = body->store_;
    Seat& seat = end_turn(*store.anchor);
    try {
      Caller caller{{store, instance}};
      const HostOutcome outcome = static_cast<Body*>(body)->call(caller, store, body->slots_);
      occupy(seat);
      if (!seat.is_undisturbed.load(std::memory_order_relaxed)) [[unlikely]] {
        return review_host_call(store, instance, seat, outcome);
      }
      return static_cast<rt::Outcome>(outcome);
    } catch (...) {
      return fail_with_current_exception(store, instance);
    }
  }

 private:
  StoreId store_;
  Slot* slots_ = nullptr;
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

  // Always inlined, since a function that suspends pays for each frame.
  template <typename Action>
  [[gnu::always_inline]] static HostOutcome deliver(const StoreId& store, Slot* slots,
                                                    const Action& action) {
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

  [[gnu::always_inline]] HostOutcome call(Caller& caller, const StoreId& store,
                                          Slot* slots) override {
    const auto run = [&](Params&&... args) -> Return {
      if constexpr (WantsCaller) {
        return callable_(caller, std::move(args)...);
      } else {
        return callable_(std::move(args)...);
      }
    };
    return Returned<Return>::deliver(
        store, slots, [&] { return std::apply(run, Values<Params...>::read(store, slots)); });
  }

  [[nodiscard]] Invoker invoker() const override { return invoke<TypedHostFunction>; }
  [[nodiscard]] std::size_t size() const override { return sizeof *this; }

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
