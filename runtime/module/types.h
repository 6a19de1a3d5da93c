// The types of Wasm 3.0.
//
// Defined types are canonical within the process (type_registry.h): two types are equivalent
// exactly when they are the same object, so everything here compares by value, across modules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/module/representation.h"

namespace backstop::rt {

struct DefinedType;
class RecursiveGroup;

enum class AbstractType : uint8_t {
  func,
  nofunc,
  extern_,
  noextern,
  any,
  eq,
  i31,
  struct_,
  array,
  none,
  exn,
  noexn,
  bottom,  // Only during validation: the heap type of a reference in unreachable code.
};

class HeapType {
 public:
  constexpr HeapType(AbstractType type) : bits_(static_cast<uintptr_t>(type) << tag_bits) {}
  HeapType(const DefinedType& type) : bits_(reinterpret_cast<uintptr_t>(&type)) {}

  constexpr bool is_abstract() const { return bits_ < first_address; }
  constexpr AbstractType abstract() const { return static_cast<AbstractType>(bits_ >> tag_bits); }
  const DefinedType& defined() const { return *reinterpret_cast<const DefinedType*>(bits_); }

  constexpr bool operator==(const HeapType&) const = default;

 private:
  friend class ValueType;
  // The low bits stay clear, for ValueType's kind.
  static constexpr uintptr_t tag_bits = 3;
  static constexpr uintptr_t first_address = 4096;

  constexpr explicit HeapType(uintptr_t bits) : bits_(bits) {}

  uintptr_t bits_;
};

class ValueType {
 public:
  // Only during validation: the type of an operand in unreachable code.
  constexpr ValueType() = default;
  // A number or vector type.
  constexpr explicit ValueType(Representation number) : bits_(static_cast<uintptr_t>(number)) {}

  static constexpr ValueType reference(HeapType heap, bool nullable) {
    ValueType type;
    type.bits_ = heap.bits_ | (nullable ? nullable_kind : reference_kind);
    return type;
  }

  constexpr bool is_bottom() const { return kind() == bottom_kind; }
  constexpr bool is_nullable() const { return kind() == nullable_kind; }
  constexpr bool is_reference() const { return kind() == reference_kind || is_nullable(); }
  constexpr bool is_defaultable() const { return kind() != reference_kind; }
  constexpr HeapType heap_type() const { return HeapType{bits_ & ~kind_mask}; }
  constexpr Representation representation() const {
    return is_nullable() ? Representation::ref : static_cast<Representation>(kind());
  }

  constexpr bool operator==(const ValueType&) const = default;

 private:
  static constexpr auto reference_kind = static_cast<uintptr_t>(Representation::ref);
  static constexpr uintptr_t nullable_kind = reference_kind + 1;
  static constexpr uintptr_t bottom_kind = reference_kind + 2;
  static constexpr uintptr_t kind_mask = (uintptr_t{1} << HeapType::tag_bits) - 1;
  static_assert(bottom_kind <= kind_mask);

  constexpr uintptr_t kind() const { return bits_ & kind_mask; }

  uintptr_t bits_ = bottom_kind;
};

inline constexpr ValueType i32_type{Representation::i32};
inline constexpr ValueType i64_type{Representation::i64};
inline constexpr ValueType f32_type{Representation::f32};
inline constexpr ValueType f64_type{Representation::f64};
inline constexpr ValueType v128_type{Representation::v128};
inline constexpr ValueType funcref_type = ValueType::reference(AbstractType::func, true);
inline constexpr ValueType externref_type = ValueType::reference(AbstractType::extern_, true);
inline constexpr ValueType exnref_type = ValueType::reference(AbstractType::exn, true);

enum class Packing : uint8_t { none, i8, i16 };

// The bytes before a struct's first field, and before an array's first element.
inline constexpr uint32_t object_header_size = sizeof(void*);
inline constexpr uint32_t array_header_size = object_header_size + sizeof(uint64_t);

struct FieldType {
  ValueType type;  // i32 when packed.
  Packing packing = Packing::none;
  bool is_mutable = false;
  uint8_t size = 0;     // In bytes.
  uint32_t offset = 0;  // From the start of the object; for an array, that of element 0.
};

enum class TypeKind : uint8_t {
  function,
  struct_,
  array,
  // Heap objects that no module can declare a type for.
  exception,
  host_value,
};

struct DefinedType {
  TypeKind kind = TypeKind::function;
  bool is_final = true;
  // The type's `depth` ancestors, root first, in a list that it shares with its siblings. Compiled
  // code reads both members to do what is_subtype does.
  uint32_t depth = 0;
  const DefinedType* const* ancestry = nullptr;

  // Functions and tags.
  std::vector<ValueType> params;
  std::vector<ValueType> results;
  uint32_t param_slots = 0;
  uint32_t result_slots = 0;
  bool has_floats = false;  // Or vectors. Compiled code passes them in registers of their own.

  // Structs, and arrays, which have one field.
  std::vector<FieldType> fields;
  uint32_t object_size = 0;    // For an array, without its elements.
  bool is_defaultable = true;  // Every field is.

  const RecursiveGroup* group = nullptr;  // Its owner.
  std::array<ValueType, 2> references{};  // To this type: without null, then with it.
};

struct Limits {
  uint64_t minimum = 0;
  std::optional<uint64_t> maximum;
};

struct MemoryType {
  ValueType address_type = i32_type;
  Limits pages;
  bool is_shared = false;
};

struct TableType {
  ValueType address_type = i32_type;
  Limits size;
  ValueType element_type = funcref_type;
};

struct GlobalType {
  ValueType type;
  bool is_mutable = false;
};

inline constexpr uint64_t page_size = 65536;

inline bool is_subtype(const DefinedType& sub, const DefinedType& super) {
  return &sub == &super || (sub.depth > super.depth && sub.ancestry[super.depth] == &super);
}
bool is_subtype(HeapType sub, HeapType super);
bool is_subtype(ValueType sub, ValueType super);
bool are_subtypes(std::span<const ValueType> subs, std::span<const ValueType> supers);

// The top of the hierarchy that `type` belongs to: func, extern, any or exn.
AbstractType top_type(HeapType type);

// A list of just `type`, which lasts as long as the type does.
std::span<const ValueType> as_list(ValueType type);

// As in the text format, for messages.
std::string to_string(ValueType type);
std::string to_string(const DefinedType& type);
std::string to_string(const MemoryType& type);
std::string to_string(const TableType& type);
std::string to_string(const GlobalType& type);

}  // namespace backstop::rt
