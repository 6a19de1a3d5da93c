#include "tests/generator/encoder.h"

#include <climits>

#include "runtime/module/binary_writer.h"

namespace backstop::generator {

Encoder Encoder::for_module() {
  return Encoder{}.append({0, 'a', 's', 'm', 1, 0, 0, 0});
}

Encoder& Encoder::byte(uint8_t value) {
  bytes_.push_back(value);
  return *this;
}

Encoder& Encoder::append(std::span<const uint8_t> values) {
  bytes_.insert(bytes_.end(), values.begin(), values.end());
  return *this;
}

Encoder& Encoder::append(std::initializer_list<uint8_t> values) {
  return append(std::span{values});
}

Encoder& Encoder::number(uint64_t value) {
  rt::write_unsigned(bytes_, value);
  return *this;
}

Encoder& Encoder::signed_number(int64_t value) {
  rt::write_signed(bytes_, value);
  return *this;
}

Encoder& Encoder::fixed(uint64_t value, uint32_t size) {
  for (uint32_t position = 0; position < size; ++position) {
    byte(value >> (position * CHAR_BIT));
  }
  return *this;
}

Encoder& Encoder::name(std::string_view text) {
  return number(text.size()).append({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

Encoder& Encoder::sized(const Encoder& part) {
  return number(part.bytes_.size()).append(part.bytes_);
}

Encoder& Encoder::section(SectionId id, const Encoder& contents) {
  return byte(static_cast<uint8_t>(id)).sized(contents);
}

Encoder& Encoder::section(SectionId id, std::span<const Encoder> entries) {
  if (entries.empty()) {
    return *this;
  }
  Encoder contents;
  contents.number(entries.size());
  for (const Encoder& entry : entries) {
    contents.append(entry.bytes_);
  }
  return section(id, contents);
}

Encoder& Encoder::op(Opcode opcode, std::initializer_list<uint64_t> immediates) {
  rt::write_opcode(bytes_, opcode);
  for (const uint64_t immediate : immediates) {
    number(immediate);
  }
  return *this;
}

}  // namespace backstop::generator
