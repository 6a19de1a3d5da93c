#include "spec-tests/runner/values.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <any>
#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace backstop::spec {
namespace {

using nlohmann::json;
using VectorBytes = std::array<uint8_t, sizeof(V128)>;

// A number type, or the type of a vector's lanes.
struct NumberType {
  std::string_view name;
  size_t size;
  uint64_t canonical_nan = 0;

  uint64_t mask() const { return UINT64_MAX >> (CHAR_BIT * (sizeof(uint64_t) - size)); }
};

const NumberType& number_type(const std::string& name) {
  static constexpr std::array<NumberType, 6> types{{{"i8", 1},
                                                    {"i16", 2},
                                                    {"i32", 4},
                                                    {"i64", 8},
                                                    {"f32", 4, 0x7FC0'0000},
                                                    {"f64", 8, 0x7FF8'0000'0000'0000}}};
  const auto* const found = std::ranges::find(types, name, &NumberType::name);
  if (found == types.end()) {
    throw std::runtime_error{fmt::format("unknown type \"{}\"", name)};
  }
  return *found;
}

uint64_t parse_bits(const std::string& text) {
  const bool is_negative = text.starts_with('-');
  const char* const end = text.data() + text.size();
  uint64_t magnitude = 0;
  const auto parsed = std::from_chars(text.data() + (is_negative ? 1 : 0), end, magnitude);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    throw std::runtime_error{fmt::format("\"{}\" is not a number", text)};
  }
  return is_negative ? 0 - magnitude : magnitude;
}

const NumberType& lane_type(const json& vector) {
  const NumberType& type = number_type(vector.at("lane_type"));
  if (vector.at("value").size() * type.size != sizeof(V128)) {
    throw std::runtime_error{"a vector has the wrong number of lanes"};
  }
  return type;
}

V128 parse_vector(const json& vector) {
  const size_t lane_size = lane_type(vector).size;
  VectorBytes bytes{};
  size_t offset = 0;
  for (const json& lane : vector.at("value")) {
    const uint64_t bits = parse_bits(lane);
    std::memcpy(&bytes.at(offset), &bits, lane_size);
    offset += lane_size;
  }
  return std::bit_cast<V128>(bytes);
}

bool matches_number(const std::string& pattern, const NumberType& type, uint64_t bits) {
  const uint64_t without_sign = bits & (type.mask() >> 1);
  if (type.canonical_nan != 0 && pattern == "nan:canonical") {
    return without_sign == type.canonical_nan;
  }
  if (type.canonical_nan != 0 && pattern == "nan:arithmetic") {
    return (without_sign & type.canonical_nan) == type.canonical_nan;
  }
  return ((parse_bits(pattern) ^ bits) & type.mask()) == 0;
}

bool matches_scalar(const json& pattern, const std::string& type, uint64_t bits) {
  return pattern.at("type") == type && matches_number(pattern.at("value"), number_type(type), bits);
}

bool matches_vector(const json& pattern, V128 vector) {
  const NumberType& type = lane_type(pattern);
  const auto bytes = std::bit_cast<VectorBytes>(vector);
  size_t offset = 0;
  return std::ranges::all_of(pattern.at("value"), [&](const json& lane) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes.at(offset), type.size);
    offset += type.size;
    return matches_number(lane, type, bits);
  });
}

bool is_of_type(RefKind kind, const std::string& type) {
  const bool is_eq = kind == RefKind::i31 || kind == RefKind::structure || kind == RefKind::array;
  const std::map<std::string_view, bool> membership{
      {"funcref", kind == RefKind::func},         {"exnref", kind == RefKind::exception},
      {"i31ref", kind == RefKind::i31},           {"structref", kind == RefKind::structure},
      {"arrayref", kind == RefKind::array},       {"eqref", is_eq},
      {"anyref", is_eq || kind == RefKind::host}, {"externref", is_eq || kind == RefKind::host}};
  return membership.contains(type) && membership.at(type);
}

bool matches_reference(const json& pattern, const Ref& reference) {
  const std::string type = pattern.at("type");
  const std::string value = pattern.value("value", "");
  if (value == "null" || type == "refnull" || type.starts_with("null")) {
    return reference.is_null();
  }
  if (!is_of_type(reference.kind(), type)) {
    return false;
  }
  // wast2json writes `(ref.func)` with a number that means nothing.
  return value.empty() || type == "funcref" ||
         (reference.kind() == RefKind::host &&
          std::any_cast<uint64_t>(reference.as_host()) == parse_bits(value));
}

}  // namespace

Value ScriptValues::argument(const json& value) {
  const std::string type = value.at("type");
  if (type == "v128") {
    return parse_vector(value);
  }
  const std::string text = value.value("value", "null");
  if (type.find("ref") != std::string::npos) {
    return text == "null" ? Ref{} : host_reference(parse_bits(text));
  }
  const uint64_t bits = parse_bits(text);
  const NumberType& number = number_type(type);
  const bool is_float = number.canonical_nan != 0;
  if (number.size == sizeof bits) {
    return is_float ? Value{std::bit_cast<double>(bits)} : Value{bits};
  }
  const auto low_bits = static_cast<uint32_t>(bits);
  return is_float ? Value{std::bit_cast<float>(low_bits)} : Value{low_bits};
}

Ref ScriptValues::host_reference(uint64_t number) {
  Ref& reference = host_references_[number];
  if (reference.is_null()) {
    reference = Ref::host(store_, number);
  }
  return reference;
}

bool matches(const json& pattern, const Value& value) {
  if (pattern.at("type") == "either") {
    return std::ranges::any_of(pattern.at("values"),
                               [&](const json& choice) { return matches(choice, value); });
  }
  switch (value.kind()) {
    case ValueKind::i32:
      return matches_scalar(pattern, "i32", static_cast<uint32_t>(value.i32()));
    case ValueKind::i64:
      return matches_scalar(pattern, "i64", static_cast<uint64_t>(value.i64()));
    case ValueKind::f32:
      return matches_scalar(pattern, "f32", std::bit_cast<uint32_t>(value.f32()));
    case ValueKind::f64:
      return matches_scalar(pattern, "f64", std::bit_cast<uint64_t>(value.f64()));
    case ValueKind::v128:
      return pattern.at("type") == "v128" && matches_vector(pattern, value.v128());
    case ValueKind::ref:
      break;
  }
  return matches_reference(pattern, value.ref());
}

}  // namespace backstop::spec
