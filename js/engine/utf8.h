// UTF-8 as the Encoding Standard has it, between bytes that may be anything and QuickJS's strings,
// which may hold half of a surrogate pair.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace backstop::js {

/// The length of the longest beginning of `bytes` that is well-formed.
size_t well_formed_length(std::string_view bytes);

/// With U+FFFD for each part that is not well-formed.
std::string well_formed(std::string_view bytes);

/// Overwrites each half of a pair in a Utf8View's text with U+FFFD, which is as long.
void replace_surrogates(char* text, size_t size);

// QuickJS takes and gives 16-bit code units only in the forms of UTF-8, each by itself.
void append_unit(std::string& text, unsigned value);
/// Removes the first from a text that is not empty.
unsigned take_unit(std::string_view& text);

/// Or of code units, in such a text.
size_t character_count(std::string_view text);

inline bool is_continuation(char byte) {
  constexpr unsigned kind_bits = 0xc0;
  constexpr unsigned continuation_kind = 0x80;
  return (static_cast<unsigned char>(byte) & kind_bits) == continuation_kind;
}

}  // namespace backstop::js
