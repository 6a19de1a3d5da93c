#include <backstop/value.h>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>

#include "api/marshal.h"

namespace backstop {
namespace {

template <ValueKind Kind, typename Variant>
const auto& checked_get(const Variant& value) {
  if (value.index() != rt::raw(Kind)) {
    throw UsageError{fmt::format("expected {}, but the value is {}", detail::name_of(Kind),
                                 detail::name_of(static_cast<ValueKind>(value.index())))};
  }
  return std::get<rt::raw(Kind)>(value);
}

template <typename Float>
auto bits_of(Float value) {
  return std::bit_cast<typename detail::Codec<Float>::Bits>(value);
}

// As the text format writes it, so that a NaN shows its payload unless that is the canonical one.
template <typename Float>
std::string float_text(Float value) {
  constexpr uint64_t quiet_bit = uint64_t{1} << (std::numeric_limits<Float>::digits - 2);
  const uint64_t payload = bits_of(value) & (2 * quiet_bit - 1);
  if (std::isnan(value) && payload != quiet_bit) {
    return fmt::format("{}nan:{:#x}", std::signbit(value) ? "-" : "", payload);
  }
  return fmt::format("{}", value);
}

std::string ref_text(const Ref& ref) {
  const std::string name{detail::name_of(ref.kind())};
  return ref.kind() == RefKind::i31 ? fmt::format("{} {}", name, ref.as_i31()) : name;
}

}  // namespace

Value Value::zero(ValueType type) {
  switch (type.kind) {
    case ValueKind::i32:
      return int32_t{0};
    case ValueKind::i64:
      return int64_t{0};
    case ValueKind::f32:
      return 0.0F;
    case ValueKind::f64:
      return 0.0;
    case ValueKind::v128:
      return V128{};
    case ValueKind::ref:
      break;
  }
  return Ref{};
}

int32_t Value::i32() const {
  return checked_get<ValueKind::i32>(value_);
}

int64_t Value::i64() const {
  return checked_get<ValueKind::i64>(value_);
}

float Value::f32() const {
  return checked_get<ValueKind::f32>(value_);
}

double Value::f64() const {
  return checked_get<ValueKind::f64>(value_);
}

V128 Value::v128() const {
  return checked_get<ValueKind::v128>(value_);
}

const Ref& Value::ref() const {
  return checked_get<ValueKind::ref>(value_);
}

bool Value::operator==(const Value& other) const {
  if (kind() == ValueKind::f32 && other.kind() == ValueKind::f32) {
    return bits_of(f32()) == bits_of(other.f32());
  }
  if (kind() == ValueKind::f64 && other.kind() == ValueKind::f64) {
    return bits_of(f64()) == bits_of(other.f64());
  }
  return value_ == other.value_;
}

std::string to_string(const Value& value) {
  switch (value.kind()) {
    case ValueKind::i32:
      return std::to_string(value.i32());
    case ValueKind::i64:
      return std::to_string(value.i64());
    case ValueKind::f32:
      return float_text(value.f32());
    case ValueKind::f64:
      return float_text(value.f64());
    case ValueKind::v128:
      return fmt::format("0x{:016x}{:016x}", value.v128().high, value.v128().low);
    case ValueKind::ref:
      break;
  }
  return ref_text(value.ref());
}

}  // namespace backstop
