#include "cli/invoke.h"

#include <backstop/backtrace.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <optional>
#include <string_view>

#include "cli/status.h"

namespace backstop::cli {
namespace {

constexpr int decimal = 10;
constexpr int hexadecimal = 16;

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

// Takes a sign, if there is one, and tells whether it was a minus.
bool consume_sign(std::string_view& text) {
  return !consume(text, "+") && consume(text, "-");
}

// `text` must be a number without a sign, and nothing else.
template <typename Number, typename Notation>
std::optional<Number> parse_magnitude(std::string_view text, Notation notation) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, notation);
  if (error != std::errc{} || end != text.end() || text.starts_with('-')) {
    return std::nullopt;
  }
  return number;
}

// As in the text format, an integer may be written signed or unsigned.
template <typename Bits>
std::optional<Value> parse_integer(std::string_view text) {
  constexpr Bits most_negative = Bits{1} << (std::numeric_limits<Bits>::digits - 1);
  const bool is_negative = consume_sign(text);
  const int base = consume(text, "0x") ? hexadecimal : decimal;
  const auto magnitude = parse_magnitude<Bits>(text, base);
  if (!magnitude || (is_negative && *magnitude > most_negative)) {
    return std::nullopt;
  }
  return is_negative ? Bits{0} - *magnitude : *magnitude;
}

template <typename Float, typename Bits>
std::optional<Float> parse_nan_payload(std::string_view text) {
  constexpr Bits payload_end = Bits{1} << (std::numeric_limits<Float>::digits - 1);
  const auto payload = parse_magnitude<Bits>(text, hexadecimal);
  if (!payload || *payload == 0 || *payload >= payload_end) {
    return std::nullopt;
  }
  return std::bit_cast<Float>(std::bit_cast<Bits>(std::numeric_limits<Float>::infinity()) |
                              *payload);
}

template <typename Float, typename Bits>
std::optional<Value> parse_float(std::string_view text) {
  const bool is_negative = consume_sign(text);
  std::optional<Float> magnitude;
  if (consume(text, "nan:0x")) {
    magnitude = parse_nan_payload<Float, Bits>(text);
  } else {
    const auto format = consume(text, "0x") ? std::chars_format::hex : std::chars_format::general;
    magnitude = parse_magnitude<Float>(text, format);
  }
  if (!magnitude) {
    return std::nullopt;
  }
  return is_negative ? -*magnitude : *magnitude;
}

std::optional<Value> parse_vector(std::string_view text) {
  constexpr size_t digits_in_half = 16;
  if (!consume(text, "0x")) {
    return std::nullopt;
  }
  const size_t split = text.size() - std::min(text.size(), digits_in_half);
  const auto high = parse_magnitude<uint64_t>(split > 0 ? text.substr(0, split) : "0", hexadecimal);
  const auto low = parse_magnitude<uint64_t>(text.substr(split), hexadecimal);
  if (!high || !low) {
    return std::nullopt;
  }
  return V128{*low, *high};
}

std::optional<Value> parse_value(ValueType type, std::string_view text) {
  switch (type.kind) {
    case ValueKind::i32:
      return parse_integer<uint32_t>(text);
    case ValueKind::i64:
      return parse_integer<uint64_t>(text);
    case ValueKind::f32:
      return parse_float<float, uint32_t>(text);
    case ValueKind::f64:
      return parse_float<double, uint64_t>(text);
    case ValueKind::v128:
      return parse_vector(text);
    case ValueKind::ref:
      break;
  }
  if (text != "null" || !type.nullable) {
    return std::nullopt;
  }
  return Ref{};
}

std::string_view how_to_write(ValueType type) {
  switch (type.kind) {
    case ValueKind::i32:
      return "an integer that fits in 32 bits";
    case ValueKind::i64:
      return "an integer that fits in 64 bits";
    case ValueKind::f32:
    case ValueKind::f64:
      return "a number in its range, such as 1.5, -2e3, inf or nan";
    case ValueKind::v128:
      return "0x and up to 32 hexadecimal digits";
    case ValueKind::ref:
      break;
  }
  return type.nullable ? "null" : "a reference, which a command line cannot give";
}

const FuncType& find_function(const Module& module, const std::string& name) {
  const auto entry = std::ranges::find(module.exports(), name, &Export::name);
  if (entry == module.exports().end()) {
    throw CommandLineError{fmt::format("--invoke: the module has no export \"{}\". {}",
                                       printable(name), list_functions(module))};
  }
  if (!std::holds_alternative<FuncType>(entry->type)) {
    throw CommandLineError{fmt::format("--invoke: \"{}\" is {}, not a function", printable(name),
                                       to_string(entry->type))};
  }
  return std::get<FuncType>(entry->type);
}

}  // namespace

std::vector<Value> parse_arguments(const Module& module, const std::string& name,
                                   std::span<const std::string> texts) {
  const FuncType& type = find_function(module, name);
  if (texts.size() != type.params.size()) {
    throw CommandLineError{fmt::format(
        "--invoke: \"{}\" takes {} argument{}, not {}: it is {}", printable(name),
        type.params.size(), type.params.size() == 1 ? "" : "s", texts.size(), to_string(type))};
  }
  std::vector<Value> values;
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::optional<Value> value = parse_value(type.params[i], texts[i]);
    if (!value) {
      throw CommandLineError{fmt::format("--invoke: argument {} is \"{}\", but {} needs {}", i + 1,
                                         printable(texts[i]), to_string(type.params[i]),
                                         how_to_write(type.params[i]))};
    }
    values.push_back(*value);
  }
  return values;
}

std::string list_functions(const Module& module) {
  constexpr size_t most_listed = 12;
  std::vector<std::string> names;
  size_t count = 0;
  for (const Export& entry : module.exports()) {
    if (std::holds_alternative<FuncType>(entry.type) && ++count <= most_listed) {
      names.push_back(printable(entry.name));
    }
  }
  if (names.empty()) {
    return "It exports no functions.";
  }
  const std::string more =
      count > most_listed ? fmt::format(" and {} more", count - most_listed) : "";
  return fmt::format("It exports the function{} {}{}.", count == 1 ? "" : "s",
                     fmt::join(names, ", "), more);
}

}  // namespace backstop::cli
