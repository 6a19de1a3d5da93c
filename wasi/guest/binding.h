// The binder: turns plain C++ functions into imports, for 32-bit and 64-bit guests alike.
//
// A function takes a Call, or a class derived from it, and then the guest's arguments: integers,
// enumerations, floats, or the checked types of parameters.h. Pointer and Size have the width that
// the importing module declares. Its return type gives the import's result:
//
//   void        an i32 that is 0, or the errno of a CallError
//   32 bits     that integer or enumeration, or the errno of a CallError
//   NoResult    none, and a CallError traps
//   any other   that value, and a CallError traps
//
// A function may also throw a Trap or an Exit.
#pragma once

#include <backstop/backstop.h>

#include <array>
#include <bit>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "api/host.h"
#include "api/internal.h"
#include "wasi/guest/parameters.h"

namespace backstop::wasi {

struct NoResult {};

enum class Passing : uint8_t { none, i32, i64, f32, f64, word };

struct Binding {
  std::string_view name;
  std::span<const Passing> parameters;
  Passing result;
  /// Returns the bits of the result.
  uint64_t (*invoke)(Call& call, const rt::Slot* arguments);
};

namespace binder {

template <typename T>
constexpr Passing passing() {
  if constexpr (std::is_void_v<T>) {
    return Passing::i32;
  } else if constexpr (std::same_as<T, NoResult>) {
    return Passing::none;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == sizeof(uint64_t) ? Passing::f64 : Passing::f32;
  } else if constexpr (Word<T>) {
    return Passing::word;
  } else {
    return sizeof(T) == sizeof(uint64_t) ? Passing::i64 : Passing::i32;
  }
}

template <typename T>
T take(const rt::Slot*& arguments) {
  if constexpr (std::floating_point<T>) {
    return backstop::detail::Codec<T>::read({}, arguments++);
  } else {
    return static_cast<T>(*arguments++);
  }
}

/// How a parameter is made of Wasm arguments: a number of one, and any other as it says itself.
template <typename T, typename Arguments = void>
struct Decoder {
  static constexpr std::array passings{passing<T>()};
  static T decode(const Call& /*call*/, const rt::Slot*& arguments) { return take<T>(arguments); }
};

template <typename T, typename... Arguments>
struct Decoder<T, MadeOf<Arguments...>> {
  static constexpr std::array passings{passing<Arguments>()...};
  static T decode(const Call& call, const rt::Slot*& arguments) {
    return T{call, take<Arguments>(arguments)...};  // Braces evaluate from left to right.
  }
};

template <typename T>
requires std::is_class_v<T>
struct Decoder<T, void> : Decoder<T, typename T::Arguments> {
};

template <auto Function>
struct Adapter;

template <typename Return, typename Context, typename... Parameters,
          Return (*Function)(Context&, Parameters...)>
struct Adapter<Function> {
  template <typename Parameter>
  using DecoderOf = Decoder<std::remove_cvref_t<Parameter>>;

  static constexpr auto parameters = [] {
    std::array<Passing, (0 + ... + DecoderOf<Parameters>::passings.size())> all{};
    [[maybe_unused]] Passing* end = all.data();
    (..., (end = std::ranges::copy(DecoderOf<Parameters>::passings, end).out));
    return all;
  }();
  static constexpr Passing result = passing<Return>();

  static uint64_t invoke(Call& call, [[maybe_unused]] const rt::Slot* arguments) {
    std::tuple<Context&, std::remove_cvref_t<Parameters>...> decoded{
        static_cast<Context&>(call), DecoderOf<Parameters>::decode(call, arguments)...};
    rt::Slot bits = 0;
    if constexpr (Scalar<Return>) {
      bits = static_cast<rt::Slot>(std::apply(Function, std::move(decoded)));
    } else if constexpr (std::floating_point<Return>) {
      backstop::detail::Codec<Return>::write({}, &bits, std::apply(Function, std::move(decoded)));
    } else {
      std::apply(Function, std::move(decoded));
    }
    return bits;
  }
};

/// A binding, for guests of one width.
struct Choice {
  const Binding* binding;
  Width width;

  [[nodiscard]] FuncType type() const;
  [[nodiscard]] bool has_type(const FuncType& wanted) const;
  /// Replaces the arguments in `slots` by the result. Throws what ends the guest.
  void serve(Call& call, rt::Slot* slots) const;
};

std::optional<Choice> choose(std::span<const Binding> bindings, const Import& import);

Func make_import(Store& store, const Module& module, internal::ImportIndex index, Choice choice,
                 std::unique_ptr<backstop::detail::HostFunction> body);

template <typename Context>
class BoundFunction final : public backstop::detail::HostFunction {
 public:
  BoundFunction(Choice choice, std::shared_ptr<typename Context::State> state)
      : choice_(choice), state_(std::move(state)) {}

  backstop::detail::HostOutcome call(Caller& caller, const backstop::detail::StoreId& /*store*/,
                                     rt::Slot* slots) override {
    Context call(*state_, caller, choice_.width);
    choice_.serve(call, slots);
    return backstop::detail::HostOutcome::returned;
  }

 private:
  Choice choice_;
  std::shared_ptr<typename Context::State> state_;
};

}  // namespace binder

template <auto Function>
constexpr Binding bind(std::string_view name) {
  using Adapter = binder::Adapter<Function>;
  return {name, Adapter::parameters, Adapter::result, &Adapter::invoke};
}

/// A list for a static variable. It lasts until the library is unloaded.
const std::vector<Binding>& join(std::initializer_list<std::span<const Binding>> groups);

/// The function for an import, if one of `bindings`, which must be static, has its name. Several
/// may: the one with its type is chosen, or else the first, for the linker to report.
template <std::derived_from<Call> Context>
std::optional<Extern> link(Store& store, std::span<const Binding> bindings, const Module& module,
                           internal::ImportIndex index,
                           std::shared_ptr<typename Context::State> state) {
  const std::optional<binder::Choice> choice = binder::choose(bindings, import_of(module, index));
  if (!choice) {
    return std::nullopt;
  }
  return binder::make_import(
      store, module, index, *choice,
      std::make_unique<binder::BoundFunction<Context>>(*choice, std::move(state)));
}

}  // namespace backstop::wasi
