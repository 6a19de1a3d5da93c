#include "debug/symbol_map.h"

#include <charconv>
#include <cstdint>
#include <sstream>

#include "debug/companion.h"
#include "runtime/module/byte_order_mark.h"

namespace backstop::debug {
namespace {

// Some releases write the characters that the text format forbids as a backslash and two digits.
std::string unescaped(std::string_view name) {
  constexpr int hexadecimal = 16;
  constexpr size_t digit_count = 2;
  std::string text;
  for (size_t position = 0; position < name.size(); ++position) {
    const std::string_view digits = name.substr(position + 1, digit_count);
    uint8_t byte = 0;
    if (name[position] == '\\' && digits.size() == digit_count &&
        std::from_chars(digits.begin(), digits.end(), byte, hexadecimal).ptr == digits.end()) {
      text += static_cast<char>(byte);
      position += digit_count;
    } else {
      text += name[position];
    }
  }
  return text;
}

std::vector<std::string> parse_symbols(std::string_view text, size_t function_count) {
  std::vector<std::string> names;
  std::istringstream lines{std::string{rt::without_byte_order_mark(text)}};
  for (std::string line; std::getline(lines, line) && names.size() <= function_count;) {
    if (line.ends_with('\r')) {
      line.pop_back();
    }
    const std::string prefix = std::to_string(names.size()) + ':';
    if (line.starts_with(prefix)) {
      names.push_back(unescaped(std::string_view{line}.substr(prefix.size())));
    }
  }
  return names.size() == function_count ? names : std::vector<std::string>{};
}

}  // namespace

std::vector<std::string> read_symbol_map(const std::filesystem::path& module,
                                         size_t function_count) {
  // It is named after whichever file emcc was asked for.
  for (const char* const extension : {".js", ".mjs", ".cjs", ".html", ".wasm", ""}) {
    const std::string name = module.stem().string() + extension + ".symbols";
    std::vector<std::string> names = parse_symbols(read_companion(module, name), function_count);
    if (!names.empty()) {
      return names;
    }
  }
  return {};
}

}  // namespace backstop::debug
