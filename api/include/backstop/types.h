// The types of values, imports and exports, as plain data that belongs to no engine or store.
#pragma once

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
  func,
  no_func,
  external,
  no_external,
  exception,
  no_exception,
  any,
  eq,
  i31,
  structure,
  array,
  none,
  /// A type that a module defines. The host can pass values of it, but cannot declare it.
  concrete,
};

/// The type of a value. `heap` and `nullable` matter only for references.
struct ValueType {
  ValueKind kind = ValueKind::i32;
  HeapType heap = HeapType::none;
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
  std::vector<ValueType> params;
  std::vector<ValueType> results;

  bool operator==(const FuncType&) const = default;
};

/// The type of a table. Sizes count elements.
struct TableType {
  ValueType element = ValueType::funcref;
  std::uint64_t min = 0;
  std::optional<std::uint64_t> max = std::nullopt;
  AddressType address = AddressType::i32;

  bool operator==(const TableType&) const = default;
};

/// The type of a memory. Sizes count pages.
struct MemoryType {
  std::uint64_t min = 0;
  std::optional<std::uint64_t> max = std::nullopt;
  AddressType address = AddressType::i32;

  bool operator==(const MemoryType&) const = default;
};

/// The type of a global.
struct GlobalType {
  ValueType value = ValueType::i32;
  bool is_mutable = false;

  bool operator==(const GlobalType&) const = default;
};

/// The type of a tag, which is that of its exceptions' payload.
struct TagType {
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
