// The module that -sSINGLE_FILE puts inside a script, as a string in one of two encodings: base64,
// or one character for each byte.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace backstop::emscripten {

struct EmbeddedModule {
  std::vector<uint8_t> bytes;
  // The part of the script that spells them.
  std::string_view spelling;
};

// Of several in base64, the largest. Throws BadLiteral if the string is cut off.
std::optional<EmbeddedModule> find_embedded_module(std::string_view script);

}  // namespace backstop::emscripten
