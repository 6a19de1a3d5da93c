// Unpacks one block of the LZ4 format, as Emscripten's file packager writes them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace backstop::emscripten {

/// Nothing if the block is damaged, or holds more than `limit` bytes.
std::optional<std::string> unpack_lz4(std::string_view block, size_t limit);

}  // namespace backstop::emscripten
