// The text format, through libwabt. A byte-order mark before the text is ignored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wabt {
class Features;
}

namespace backstop::detail {

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// As much of Wasm 3.0 as wabt has.
wabt::Features text_features();

// Whether it begins as the text format must: with a parenthesis or a comment.
bool looks_like_text_format(std::string_view text);

// The binary, with a name section. It is not validated. Throws InvalidModule.
std::vector<uint8_t> assemble(std::string_view text);

// What wabt finds invalid in text that assembles. It knows lines, where the decoder knows offsets.
std::optional<std::string> locate_invalid_text(std::string_view text);

}  // namespace backstop::detail
