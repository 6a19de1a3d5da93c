// Values whose type is known only at run time, and references.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/types.h>

#include <any>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>

namespace backstop {

class Exception;
class Func;
class Store;

/// A 128-bit vector, as its two little-endian halves.
struct V128 {
  /// Bytes 0 to 7.
  std::uint64_t low = 0;
  /// Bytes 8 to 15.
  std::uint64_t high = 0;

  bool operator==(const V128&) const = default;
};

/// What a reference points at.
enum class RefKind : std::uint8_t {
  /// Nothing.
  null,
  /// A function: see `Ref::as_func`.
  func,
  /// A value that `Ref::host` was given.
  host,
  /// A 31-bit integer.
  i31,
  /// A guest's struct, which the host can hold and pass on.
  structure,
  /// A guest's array, likewise.
  array,
  /// A caught exception: see `Ref::as_exception`.
  exception,
};

/// A reference of any type. It keeps its object alive for as long as the store lives.
class Ref {
 public:
  /// The null reference, which fits every nullable type in every store.
  Ref() = default;

  // Moving copies, so that no reference ever lets go of its object.
  Ref(const Ref&) = default;
  Ref& operator=(const Ref&) = default;
  ~Ref() = default;

  /// A reference to `func`.
  Ref(const Func& func);  // NOLINT(google-explicit-constructor)

  /// A reference to `exception`.
  explicit Ref(const Exception& exception);

  /// Wraps a host value, to be passed as an externref or anyref. The value is destroyed some time
  /// after neither guest nor host can reach it, and at the latest with the store.
  static Ref host(Store& store, std::any value);

  /// The low 31 bits of `value` as an i31ref, which fits every store.
  static Ref i31(std::int32_t value);

  /// What it points at.
  [[nodiscard]] RefKind kind() const noexcept { return kind_; }

  /// Whether it is null.
  [[nodiscard]] bool is_null() const noexcept { return kind_ == RefKind::null; }

  /// The function. This and the next three throw `UsageError` for another kind of reference.
  [[nodiscard]] Func as_func() const;

  /// The exception.
  [[nodiscard]] Exception as_exception() const;

  /// The wrapped host value, valid as long as this reference and its store.
  [[nodiscard]] std::any& as_host() const;

  /// The integer, sign-extended.
  [[nodiscard]] std::int32_t as_i31() const;

  /// Whether both point at the same thing.
  bool operator==(const Ref& other) const noexcept {
    return word_ == other.word_ && store_ == other.store_;
  }

 private:
  friend detail::Access;

  detail::StoreId store_;
  detail::Slot word_ = 0;
  /// Set for objects that the store could collect.
  std::shared_ptr<void> root_;
  RefKind kind_ = RefKind::null;
};

/// A `Ref` that stands for the type `(ref null Heap)` in a C++ signature. It is checked against
/// that type when it is passed to a guest.
template <HeapType Heap>
class RefTo : public Ref {
 public:
  using Ref::Ref;

  /// The same reference as `ref`.
  RefTo(const Ref& ref) : Ref(ref) {}  // NOLINT(google-explicit-constructor)
};

/// The reference types with a short name in the text format.
using FuncRef = RefTo<HeapType::func>;
using ExternRef = RefTo<HeapType::external>;
using ExnRef = RefTo<HeapType::exception>;
using AnyRef = RefTo<HeapType::any>;

/// A value of any type. Floating-point values keep their exact bits.
class Value {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  /// A value of the matching WebAssembly type, whose integers have no sign of their own.
  Value(std::int32_t value) : value_(value) {}
  Value(std::uint32_t value) : value_(static_cast<std::int32_t>(value)) {}
  Value(std::int64_t value) : value_(value) {}
  Value(std::uint64_t value) : value_(static_cast<std::int64_t>(value)) {}
  Value(float value) : value_(value) {}
  Value(double value) : value_(value) {}
  Value(V128 value) : value_(value) {}
  Value(const Ref& value) : value_(value) {}
  // NOLINTEND(google-explicit-constructor)

  /// Zero or null, as a value of `type`.
  static Value zero(ValueType type);

  /// Which of the accessors below applies.
  [[nodiscard]] ValueKind kind() const noexcept { return static_cast<ValueKind>(value_.index()); }

  /// The value. Each throws `UsageError` if it is of another kind.
  [[nodiscard]] std::int32_t i32() const;
  [[nodiscard]] std::int64_t i64() const;
  [[nodiscard]] float f32() const;
  [[nodiscard]] double f64() const;
  [[nodiscard]] V128 v128() const;
  [[nodiscard]] const Ref& ref() const;

  /// Whether both have the same kind and the same bits.
  bool operator==(const Value& other) const;

 private:
  /// In the order of `ValueKind`.
  std::variant<std::int32_t, std::int64_t, float, double, V128, Ref> value_;
};

/// The value as text: `-1`, `0.5`, `nan:0x200000`, `null`, `ref.func`.
std::string to_string(const Value& value);

}  // namespace backstop
