// The structs and arrays of a guest that uses garbage collection.
#pragma once

#include <backstop/types.h>
#include <backstop/value.h>

#include <cstdint>

namespace backstop {

/// The type of a struct's field, or of an array's elements.
struct FieldType {
  /// What it is read and written as.
  ValueType value = ValueType::i32;
  /// 8 or 16 for `i8` and `i16`, which are read without sign and keep the low bits; otherwise 0.
  std::uint8_t packed_bits = 0;
  /// Whether it can be set.
  bool is_mutable = false;

  bool operator==(const FieldType&) const = default;
};

/// A struct, which this keeps alive. A field that does not exist is a `UsageError`.
class Struct {
 public:
  /// Throws `UsageError` unless `ref` points at a struct.
  explicit Struct(const Ref& ref);

  /// The reference, to pass back to a guest.
  [[nodiscard]] const Ref& ref() const noexcept { return ref_; }

  /// The number of its fields.
  [[nodiscard]] std::uint32_t size() const;

  /// The type of a field.
  [[nodiscard]] FieldType field_type(std::uint32_t field) const;

  /// The value of a field.
  [[nodiscard]] Value get(std::uint32_t field) const;

  /// Changes a field. Throws `UsageError` if it is immutable or `value` does not fit.
  void set(std::uint32_t field, const Value& value) const;

 private:
  Ref ref_;
};

/// An array, which this keeps alive. An index out of bounds throws a `Trap`.
class Array {
 public:
  /// Throws `UsageError` unless `ref` points at an array.
  explicit Array(const Ref& ref);

  /// The reference, to pass back to a guest.
  [[nodiscard]] const Ref& ref() const noexcept { return ref_; }

  /// The number of its elements.
  [[nodiscard]] std::uint32_t size() const;

  /// The type of its elements.
  [[nodiscard]] FieldType element_type() const;

  /// The element at `index`.
  [[nodiscard]] Value get(std::uint32_t index) const;

  /// Changes an element. Throws `UsageError` if they are immutable or `value` does not fit.
  void set(std::uint32_t index, const Value& value) const;

 private:
  Ref ref_;
};

}  // namespace backstop
