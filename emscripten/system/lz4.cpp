// A block is a series of sequences. Each has a token with two lengths, that many literal bytes and,
// unless it is the last, the distance back to bytes that are repeated.

#include "emscripten/system/lz4.h"

#include <climits>
#include <cstdint>

namespace backstop::emscripten {
namespace {

constexpr unsigned length_bits = 4;
constexpr size_t longest_in_token = (1U << length_bits) - 1;
constexpr size_t shortest_match = 4;

// 0 past the end.
size_t take_byte(std::string_view& block) {
  if (block.empty()) {
    return 0;
  }
  const auto byte = static_cast<uint8_t>(block.front());
  block.remove_prefix(1);
  return byte;
}

size_t take_length(std::string_view& block, size_t length) {
  for (size_t more = length == longest_in_token ? UINT8_MAX : 0; more == UINT8_MAX;
       length += more) {
    more = take_byte(block);
  }
  return length;
}

}  // namespace

std::optional<std::string> unpack_lz4(std::string_view block, size_t limit) {
  std::string text;
  while (!block.empty()) {
    const size_t token = take_byte(block);
    const size_t literals = take_length(block, token >> length_bits);
    if (literals > block.size() || literals > limit - text.size()) {
      return std::nullopt;
    }
    text += block.substr(0, literals);
    block.remove_prefix(literals);
    if (block.empty()) {
      break;
    }
    size_t distance = take_byte(block);
    distance |= take_byte(block) << CHAR_BIT;
    const size_t length = take_length(block, token & longest_in_token) + shortest_match;
    if (distance == 0 || distance > text.size() || length > limit - text.size()) {
      return std::nullopt;
    }
    // Byte by byte, since a match may overlap its own copy.
    for (size_t copied = 0; copied < length; ++copied) {
      text += text[text.size() - distance];
    }
  }
  return text;
}

}  // namespace backstop::emscripten
