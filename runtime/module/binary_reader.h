// Reads the primitive values of the binary format. It never reads past its end: whatever is
// malformed throws Rejection (rejection.h).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/module/indices.h"

namespace backstop::rt {

class BinaryReader {
 public:
  BinaryReader() = default;
  // `offset` is that of the first byte.
  BinaryReader(std::span<const uint8_t> bytes, CodeOffset offset)
      : position_(bytes.data()),
        end_(bytes.data() + bytes.size()),
        end_offset_(raw(offset) + static_cast<uint32_t>(bytes.size())) {}

  bool at_end() const { return position_ == end_; }
  uint32_t remaining() const { return static_cast<uint32_t>(end_ - position_); }
  CodeOffset offset() const { return CodeOffset{end_offset_ - remaining()}; }

  uint8_t peek() const {
    if (at_end()) [[unlikely]] {
      reject_end();
    }
    return *position_;
  }
  uint8_t read_byte() {
    const uint8_t byte = peek();
    ++position_;
    return byte;
  }
  // Reads the next byte only if it is `expected`.
  bool accept(uint8_t expected) {
    if (peek() != expected) {
      return false;
    }
    ++position_;
    return true;
  }

  // LEB128 numbers.
  uint32_t read_u32() { return is_short() ? *position_++ : read_long_u32(); }
  uint64_t read_u64() { return is_short() ? *position_++ : read_long_u64(); }
  int32_t read_s32() { return is_short() ? read_short_signed() : read_long_s32(); }
  int64_t read_s64() { return is_short() ? read_short_signed() : read_long_s64(); }
  int64_t read_s33();
  bool ends_within_number() const;

  // A little-endian number of `size` bytes, at most 8.
  uint64_t read_fixed(uint32_t size);

  std::span<const uint8_t> read_bytes(uint32_t count);
  // A length, then that many bytes.
  std::span<const uint8_t> read_sized() { return read_bytes(read_u32()); }
  // The same, as a reader of their own.
  BinaryReader read_part();
  // The same, as text that need not be UTF-8.
  std::string_view read_text();
  // The same, as text that must be.
  std::string_view read_name();

  // The length of a vector. It is at most the bytes that remain, so it is safe to reserve.
  uint32_t read_count();
  // The same, refused if there would be more than `limit` of `what` with those `already` there.
  uint32_t read_count(uint32_t limit, std::string_view what, uint32_t already = 0);

 private:
  static constexpr uint8_t continuation_bit = 0x80;

  bool is_short() const { return !at_end() && *position_ < continuation_bit; }
  int32_t read_short_signed() { return static_cast<int8_t>(*position_++ << 1) >> 1; }

  uint32_t read_long_u32();
  uint64_t read_long_u64();
  int32_t read_long_s32();
  int64_t read_long_s64();
  template <unsigned width, bool is_signed>
  uint64_t read_leb128();

  [[noreturn, gnu::cold]] static void reject_end();

  const uint8_t* position_ = nullptr;
  const uint8_t* end_ = nullptr;
  uint32_t end_offset_ = 0;
};

}  // namespace backstop::rt
