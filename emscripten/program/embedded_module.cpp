#include "emscripten/program/embedded_module.h"

#include <array>
#include <climits>

#include "emscripten/program/scanner.h"

namespace backstop::emscripten {
namespace {

using namespace std::string_view_literals;

// How a module begins in each encoding. A minifier may have escaped the control characters.
constexpr std::string_view base64_start = "AGFzbQEAAAA";
constexpr std::array binary_starts{"\0asm\1"sv, "\\0asm\1"sv, "\\0asm\\x01"sv, "\\x00asm\\x01"sv,
                                   "\\u0000asm\\u0001"sv};

EmbeddedModule decode_base64(std::string_view text) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr unsigned bits_per_letter = 6;
  std::array<int8_t, UCHAR_MAX + 1> values{};
  values.fill(-1);
  for (size_t index = 0; index < alphabet.size(); ++index) {
    values.at(static_cast<uint8_t>(alphabet[index])) = static_cast<int8_t>(index);
  }

  EmbeddedModule module;
  uint32_t bits = 0;
  unsigned bit_count = 0;
  size_t length = 0;
  for (; length < text.size() && values.at(static_cast<uint8_t>(text[length])) >= 0; ++length) {
    bits = bits << bits_per_letter | values.at(static_cast<uint8_t>(text[length]));
    bit_count += bits_per_letter;
    if (bit_count >= CHAR_BIT) {
      bit_count -= CHAR_BIT;
      module.bytes.push_back(static_cast<uint8_t>(bits >> bit_count));
    }
  }
  module.spelling = text.substr(0, length);
  return module;
}

}  // namespace

std::optional<EmbeddedModule> find_embedded_module(std::string_view script) {
  for (const std::string_view start : binary_starts) {
    for (size_t at = script.find(start, 1); at != npos; at = script.find(start, at + 1)) {
      if (is_quote(script[at - 1])) {
        Scanner scanner{script.substr(at - 1)};
        std::vector<uint8_t> bytes = scanner.byte_string();
        const size_t closing_quote = script.size() - scanner.rest().size() - 1;
        return EmbeddedModule{std::move(bytes), script.substr(at, closing_quote - at)};
      }
    }
  }
  std::optional<EmbeddedModule> largest;
  for (size_t at = script.find(base64_start); at != npos; at = script.find(base64_start, at)) {
    EmbeddedModule module = decode_base64(script.substr(at));
    at += module.spelling.size();
    if (!largest || module.bytes.size() > largest->bytes.size()) {
      largest = std::move(module);
    }
  }
  return largest;
}

}  // namespace backstop::emscripten
