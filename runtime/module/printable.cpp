#include "runtime/module/printable.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

namespace backstop::rt {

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
  if (!symbol.starts_with("_Z")) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> text{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free};
  return text ? text.get() : symbol;
}

}  // namespace backstop::rt
