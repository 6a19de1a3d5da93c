// Turns plain C++ functions into imports, for 32-bit and 64-bit guests alike.
//
// A function takes a Call, or a class derived from it, and then the guest's arguments as integers,
// enumerations, doubles or Out<T>. Pointer, Size and Out<T> have the width that the importing
// module declares. Its return type gives the import's result:
//
//   void       an i32 that is 0, or the errno of a CallError
//   int32_t    that value, or the errno of a CallError
//   NoResult   none, and a CallError traps
//   any other  that value, and a CallError traps
#pragma once

#include <backstop/instance.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "wasi/call.h"

namespace backstop::wasi {

struct NoResult {};

enum class Passing : uint8_t { none, i32, i64, f64, word };

struct Binding {
  std::string_view name;
  std::span<const Passing> parameters;
  Passing result;
  /// Returns the bits of the result.
  uint64_t (*invoke)(Call& call, std::span<const Value> arguments);
};

namespace detail {

uint64_t bits_of(const Value& argument);

template <typename T>
constexpr Passing passing() {
  if constexpr (std::is_void_v<T>) {
    return Passing::i32;
  } else if constexpr (std::same_as<T, NoResult>) {
    return Passing::none;
  } else if constexpr (std::same_as<T, double>) {
    return Passing::f64;
  } else if constexpr (Word<T> || !Scalar<T>) {
    return Passing::word;
  } else {
    return sizeof(T) == sizeof(uint64_t) ? Passing::i64 : Passing::i32;
  }
}

template <typename T>
T convert(const Call& call, const Value& argument) {
  if constexpr (std::same_as<T, double>) {
    return argument.f64();
  } else if constexpr (Scalar<T>) {
    return static_cast<T>(bits_of(argument));
  } else {
    return T(call, Pointer{bits_of(argument)});
  }
}

template <auto Function>
struct Adapter;

template <typename Return, typename Context, typename... Parameters,
          Return (*Function)(Context&, Parameters...)>
struct Adapter<Function> {
  static constexpr std::array<Passing, sizeof...(Parameters)> parameters{passing<Parameters>()...};
  static constexpr Passing result = passing<Return>();

  static uint64_t invoke(Call& call, std::span<const Value> arguments) {
    const auto run = [&]<size_t... Index>(std::index_sequence<Index...>) {
      return Function(static_cast<Context&>(call), convert<Parameters>(call, arguments[Index])...);
    };
    if constexpr (Scalar<Return>) {
      return static_cast<uint64_t>(run(std::index_sequence_for<Parameters...>{}));
    } else {
      run(std::index_sequence_for<Parameters...>{});
      return 0;
    }
  }
};

struct Choice {
  const Binding* binding;
  Width width;
  FuncType type;
};

std::optional<Choice> choose(std::span<const Binding> bindings, const Import& import);
Result<> serve(const Binding& binding, Call& call, int error_sign, std::span<const Value> arguments,
               std::span<Value> results);

}  // namespace detail

template <auto Function>
constexpr Binding bind(std::string_view name) {
  using Adapter = detail::Adapter<Function>;
  return {name, Adapter::parameters, Adapter::result, &Adapter::invoke};
}

std::vector<Binding> join(std::initializer_list<std::span<const Binding>> groups);

/// The function for `import`, if one of `bindings`, which must be static, has its name. Several
/// may: the one with its type is chosen, or else the first, for the linker to report.
template <std::derived_from<Call> Context>
std::optional<Extern> link(Store& store, std::span<const Binding> bindings, const Import& import,
                           std::shared_ptr<typename Context::State> state) {
  const std::optional<detail::Choice> choice = detail::choose(bindings, import);
  if (!choice) {
    return std::nullopt;
  }
  return Func(store, choice->type,
              [state = std::move(state), binding = choice->binding, width = choice->width](
                  Caller& caller, std::span<const Value> arguments, std::span<Value> results) {
                Context call(*state, caller, width);
                return detail::serve(*binding, call, Context::error_sign, arguments, results);
              });
}

}  // namespace backstop::wasi
