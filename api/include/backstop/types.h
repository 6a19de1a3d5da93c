// The types of values, imports and exports, as plain data that belongs to no engine or store.
#pragma once

#include <backstop/detail/language.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace backstop {

/// The size of a memory page in bytes.
inline constexpr std::uint64_t page_size = 65536;

/// A number type, the vector type, or any reference type.
enum class ValueKind : std::uint8_t { i32, i64, f32, f64, v128, ref };

/// What a reference may point at.
enum class HeapType : std::uint8_t {
  /// Any function.
  func,
  /// Below every function type: only null.
  no_func,
  /// `extern`: anything of the host's, opaque to the guest.
  external,
  /// Below `extern`: only null.
  no_external,
  /// `exn`: a caught exception.
  exception,
  /// Below `exn`: only null.
  no_exception,
  /// What `eq` holds, and host values that the guest has converted.
  any,
  /// What `ref.eq` compares: `i31`, structs and arrays.
  eq,
  /// A 31-bit integer, which needs no allocation.
  i31,
  /// Any struct.
  structure,
  /// Any array.
  array,
  /// Below every type under `any`: only null.
  none,
  /// A type that a module defines. The host can pass values of it, but cannot declare it.
  concrete,
};

/// The type of a value.
struct ValueType {
  /// Which number type it is, or that it is a vector or a reference.
  ValueKind kind = ValueKind::i32;
  /// What a reference may point at.
  HeapType heap = HeapType::none;
  /// Whether a reference may be null.
  bool nullable = false;

  /// The type of references to `heap`.
  static constexpr ValueType ref(HeapType heap, bool nullable = true) {
    return {ValueKind::ref, heap, nullable};
  }

  /// The types that have a short name in the text format.
  static const ValueType i32, i64, f32, f64, v128, funcref, externref, exnref, anyref;

  bool operator==(const ValueType&) const = default;
};

inline constexpr ValueType ValueType::i32{ValueKind::i32};
inline constexpr ValueType ValueType::i64{ValueKind::i64};
inline constexpr ValueType ValueType::f32{ValueKind::f32};
inline constexpr ValueType ValueType::f64{ValueKind::f64};
inline constexpr ValueType ValueType::v128{ValueKind::v128};
inline constexpr ValueType ValueType::funcref = ref(HeapType::func);
inline constexpr ValueType ValueType::externref = ref(HeapType::external);
inline constexpr ValueType ValueType::exnref = ref(HeapType::exception);
inline constexpr ValueType ValueType::anyref = ref(HeapType::any);

/// The width of a memory's addresses or a table's indices.
enum class AddressType : std::uint8_t { i32, i64 };

/// The signature of a function.
struct FuncType {
  /// What it takes, in order.
  std::vector<ValueType> params;
  /// What it returns, in order.
  std::vector<ValueType> results;

  bool operator==(const FuncType&) const = default;
};

/// The type of a table. Sizes count elements.
struct TableType {
  /// A reference type.
  ValueType element = ValueType::funcref;
  /// Its size at first, or the least that an import accepts.
  std::uint64_t min = 0;
  /// The size past which it cannot grow.
  std::optional<std::uint64_t> max = std::nullopt;
  /// The type of its indices.
  AddressType address = AddressType::i32;

  bool operator==(const TableType&) const = default;
};

/// The type of a memory. Sizes count pages.
struct MemoryType {
  /// Its size at first, or the least that an import accepts.
  std::uint64_t min = 0;
  /// The size past which it cannot grow.
  std::optional<std::uint64_t> max = std::nullopt;
  /// The type of its addresses.
  AddressType address = AddressType::i32;
  /// Whether several threads may use it at once. It needs a `max` then.
  bool is_shared = false;

  bool operator==(const MemoryType&) const = default;
};

/// The type of a global.
struct GlobalType {
  /// The type of what it holds.
  ValueType value = ValueType::i32;
  /// Whether it can be set.
  bool is_mutable = false;

  bool operator==(const GlobalType&) const = default;
};

/// The type of a tag, which is that of its exceptions' payload.
struct TagType {
  /// The values of the payload, in order.
  std::vector<ValueType> params;

  bool operator==(const TagType&) const = default;
};

/// The type of anything that a module can import or export.
using ExternType = std::variant<FuncType, TableType, MemoryType, GlobalType, TagType>;

/// The type as the text format writes it: `i32`, `(ref null any)`.
std::string to_string(ValueType type);

/// The type as the text format writes it: `(func (param i32) (result i64))`.
std::string to_string(const ExternType& type);

}  // namespace backstop
