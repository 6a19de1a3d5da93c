#include "runtime/module/binary_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "runtime/module/rejection.h"

namespace backstop::rt {
namespace {

// Takes the first character off `text`. False if it is not the shortest encoding of a scalar value.
bool skip_character(std::string_view& text) {
  constexpr std::array<uint32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  constexpr uint32_t first_surrogate = 0xD800;
  constexpr uint32_t last_surrogate = 0xDFFF;
  constexpr uint32_t last_character = 0x10FFFF;
  constexpr unsigned trailing_bits = 6;

  const auto lead = static_cast<uint8_t>(text.front());
  const size_t length = std::countl_one(lead);
  if (length == 0) {
    text.remove_prefix(1);
    return true;
  }
  if (length == 1 || length >= least_of_length.size() || length > text.size()) {
    return false;
  }
  uint32_t character = lead & (UINT8_MAX >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (std::countl_one(static_cast<uint8_t>(byte)) != 1) {
      return false;
    }
    character = (character << trailing_bits) | (byte & ((1 << trailing_bits) - 1));
  }
  text.remove_prefix(length);
  return character >= least_of_length[length] && character <= last_character &&
         (character < first_surrogate || character > last_surrogate);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!skip_character(text)) {
      return false;
    }
  }
  return true;
}

}  // namespace

template <unsigned width, bool is_signed>
uint64_t BinaryReader::read_leb128() {
  constexpr unsigned digit_bits = 7;
  constexpr unsigned last_shift = (width - 1) / digit_bits * digit_bits;
  constexpr unsigned word_bits = sizeof(uint64_t) * CHAR_BIT;
  const auto extend = [](uint64_t value, unsigned bits) -> uint64_t {
    const unsigned spare = word_bits - bits;
    return is_signed ? static_cast<int64_t>(value << spare) >> spare : value;
  };

  uint64_t value = 0;
#pragma GCC unroll 4
  for (unsigned shift = 0; shift < last_shift; shift += digit_bits) {
    const uint8_t byte = read_byte();
    value |= static_cast<uint64_t>(byte & ~continuation_bit) << shift;
    if (byte < continuation_bit) {
      return extend(value, shift + digit_bits);
    }
  }

  const uint8_t last = read_byte();
  if (last >= continuation_bit) {
    reject_malformed("integer representation too long");
  }
  // The bits past the width must be clear, or repeat the sign.
  constexpr unsigned free_bits = width - last_shift - (is_signed ? 1 : 0);
  const unsigned excess = last >> free_bits;
  if (excess != 0 && !(is_signed && excess == (continuation_bit - 1U) >> free_bits)) {
    reject_malformed("integer too large");
  }
  return extend(value | (uint64_t{last} << last_shift), width);
}

uint32_t BinaryReader::read_long_u32() {
  return static_cast<uint32_t>(read_leb128<32, false>());
}

uint64_t BinaryReader::read_long_u64() {
  return read_leb128<64, false>();
}

int32_t BinaryReader::read_long_s32() {
  return static_cast<int32_t>(read_leb128<32, true>());
}

int64_t BinaryReader::read_long_s64() {
  return static_cast<int64_t>(read_leb128<64, true>());
}

int64_t BinaryReader::read_s33() {
  return static_cast<int64_t>(read_leb128<33, true>());
}

bool BinaryReader::ends_within_number() const {
  return std::all_of(position_, end_, [](uint8_t byte) { return byte >= continuation_bit; });
}

uint64_t BinaryReader::read_fixed(uint32_t size) {
  uint64_t value = 0;
  unsigned shift = 0;
  for (const uint8_t byte : read_bytes(size)) {
    value |= uint64_t{byte} << shift;
    shift += CHAR_BIT;
  }
  return value;
}

std::span<const uint8_t> BinaryReader::read_bytes(uint32_t count) {
  if (count > remaining()) {
    reject_malformed("unexpected end: {} bytes are needed but {} remain", count, remaining());
  }
  const std::span<const uint8_t> bytes{position_, count};
  position_ += count;
  return bytes;
}

BinaryReader BinaryReader::read_part() {
  const uint32_t size = read_u32();
  const CodeOffset start = offset();
  return {read_bytes(size), start};
}

std::string_view BinaryReader::read_text() {
  const std::span<const uint8_t> bytes = read_sized();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view BinaryReader::read_name() {
  const std::string_view name = read_text();
  if (!is_utf8(name)) {
    reject_malformed("malformed UTF-8 encoding in a name");
  }
  return name;
}

uint32_t BinaryReader::read_count() {
  const uint32_t count = read_u32();
  if (count > remaining()) {
    reject_malformed("unexpected end: {} entries cannot fit in {} bytes", count, remaining());
  }
  return count;
}

uint32_t BinaryReader::read_count(uint32_t limit, std::string_view what, uint32_t already) {
  const uint32_t count = read_count();
  check_limit(uint64_t{already} + count, limit, what);
  return count;
}

void BinaryReader::reject_end() {
  reject_malformed("unexpected end");
}

}  // namespace backstop::rt
