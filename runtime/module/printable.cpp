#include "runtime/module/printable.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

namespace backstop::rt {
namespace {

// The demangler has no limit of its own, and 300 bytes can spell terabytes. Each reference to an
// earlier part (S_, S0_, T_ and so on) at most doubles the text, and each expansion of a pack (Dp,
// sp) repeats its pattern for fewer elements than the symbol has bytes.
bool may_explode(std::string_view symbol) {
  constexpr size_t largest_bound = size_t{1} << 24U;
  size_t bound = symbol.size();
  bool in_reference = false;
  for (size_t index = 0; index < symbol.size() && bound <= largest_bound; ++index) {
    const char letter = symbol[index];
    const std::string_view pair = symbol.substr(index, 2);
    if (pair == "Dp" || pair == "sp") {
      bound *= symbol.size();
    } else if (in_reference && letter == '_') {
      bound *= 2;
    }
    const bool is_digit = (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z');
    in_reference = letter == 'S' || letter == 'T' || (in_reference && is_digit);
  }
  return bound > largest_bound;
}

}  // namespace

std::string printable(std::string_view text) {
  // fmt's debug format escapes just what is unsafe, but also writes a string literal's quoting.
  const std::string literal = fmt::format("{:?}", text);
  std::string result;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\\' && (literal[i + 1] == '"' || literal[i + 1] == '\\')) {
      ++i;
    }
    result += literal[i];
  }
  return result;
}

std::string demangle(std::string_view name) {
  std::string symbol{name};
  // Without the prefix, a C function named `f` would be read as the type `float`.
  if (!symbol.starts_with("_Z") || may_explode(symbol)) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> text{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free};
  return text ? text.get() : symbol;
}

}  // namespace backstop::rt
