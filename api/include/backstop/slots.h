// How C++ types map to WebAssembly types, and how their values are laid out in slots.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>
#include <backstop/value.h>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

namespace backstop::detail {

/// Throws `UsageError` unless `ref` belongs to `store` and fits `(ref null heap)`.
Slot ref_to_slot(StoreId store, const Ref& ref, HeapType heap);
Ref ref_from_slot(StoreId store, Slot slot);

/// Gives a C++ type its WebAssembly `type`, its `width` in slots, and `read` and `write`.
template <typename T>
struct Codec {
  static_assert(sizeof(T) == 0,
                "a WebAssembly value is a 32-bit or 64-bit integer, float, double, V128, FuncRef, "
                "ExternRef, ExnRef or AnyRef; a host function that fails returns a Result");
};

template <typename T>
concept Number = std::is_arithmetic_v<T> &&(sizeof(T) == 4 || sizeof(T) == sizeof(Slot));

template <Number T>
struct Codec<T> {
  static constexpr bool is_wide = sizeof(T) == sizeof(Slot);
  using Bits = std::conditional_t<is_wide, std::uint64_t, std::uint32_t>;

  static constexpr ValueType integer_type = is_wide ? ValueType::i64 : ValueType::i32;
  static constexpr ValueType float_type = is_wide ? ValueType::f64 : ValueType::f32;
  static constexpr ValueType type = std::integral<T> ? integer_type : float_type;
  static constexpr std::size_t width = 1;

  static T read(StoreId /*store*/, const Slot* slots) {
    return std::bit_cast<T>(static_cast<Bits>(*slots));
  }
  static void write(StoreId /*store*/, Slot* slots, T value) {
    *slots = std::bit_cast<Bits>(value);
  }
};

template <>
struct Codec<V128> {
  static constexpr ValueType type = ValueType::v128;
  static constexpr std::size_t width = 2;

  static V128 read(StoreId /*store*/, const Slot* slots) { return {slots[0], slots[1]}; }
  static void write(StoreId /*store*/, Slot* slots, V128 value) {
    slots[0] = value.low;
    slots[1] = value.high;
  }
};

template <HeapType Heap>
struct Codec<RefTo<Heap>> {
  static constexpr ValueType type = ValueType::ref(Heap);
  static constexpr std::size_t width = 1;

  static RefTo<Heap> read(StoreId store, const Slot* slots) { return ref_from_slot(store, *slots); }
  static void write(StoreId store, Slot* slots, const Ref& value) {
    *slots = ref_to_slot(store, value, Heap);
  }
};

/// A sequence of values: `void` is none, a tuple is several, and anything else is one.
template <typename T>
struct Sequence : Codec<T> {
  static std::vector<ValueType> types() { return {Codec<T>::type}; }
};

template <>
struct Sequence<void> {
  static std::vector<ValueType> types() { return {}; }
  static void read(StoreId /*store*/, const Slot* /*slots*/) {}
};

template <typename... Ts>
struct Sequence<std::tuple<Ts...>> {
  static constexpr std::size_t width = (std::size_t{0} + ... + Codec<Ts>::width);
  static constexpr bool has_references = (... || (Codec<Ts>::type.kind == ValueKind::ref));

  static std::vector<ValueType> types() { return {Codec<Ts>::type...}; }

  static std::tuple<Ts...> read([[maybe_unused]] StoreId store,
                                [[maybe_unused]] const Slot* slots) {
    // Braces evaluate from left to right.
    return std::tuple<Ts...>{Codec<Ts>::read(store, advance(slots, Codec<Ts>::width))...};
  }
  static void write_each([[maybe_unused]] StoreId store, [[maybe_unused]] Slot* slots,
                         const Ts&... values) {
    (..., Codec<Ts>::write(store, advance(slots, Codec<Ts>::width), values));
  }
  static void write(StoreId store, Slot* slots, const std::tuple<Ts...>& values) {
    std::apply([&](const Ts&... each) { write_each(store, slots, each...); }, values);
  }

 private:
  template <typename Pointer>
  static Pointer advance(Pointer& cursor, std::size_t count) {
    const Pointer before = cursor;
    cursor += count;
    return before;
  }
};

template <typename... Ts>
using Values = Sequence<std::tuple<Ts...>>;

}  // namespace backstop::detail
