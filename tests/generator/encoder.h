// Writes the binary format.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/module/opcode.h"

namespace backstop::generator {

using rt::Opcode;

enum class SectionId : uint8_t {
  custom,
  type,
  import,
  function,
  table,
  memory,
  global,
  export_,
  start,
  element,
  code,
  data,
  data_count,
  tag,
};

class Encoder {
 public:
  // One that starts with a module's magic number and version.
  static Encoder for_module();

  const std::vector<uint8_t>& bytes() const { return bytes_; }

  Encoder& byte(uint8_t value);
  Encoder& append(std::span<const uint8_t> values);
  Encoder& append(std::initializer_list<uint8_t> values);
  // LEB128.
  Encoder& number(uint64_t value);
  Encoder& signed_number(int64_t value);
  // Little-endian.
  Encoder& fixed(uint64_t value, uint32_t size);
  Encoder& name(std::string_view text);
  // Its length, then its bytes.
  Encoder& sized(const Encoder& part);
  Encoder& section(SectionId id, const Encoder& contents);
  // Left out if it has no entries.
  Encoder& section(SectionId id, std::span<const Encoder> entries);

  // An opcode with its unsigned immediates.
  Encoder& op(Opcode opcode, std::initializer_list<uint64_t> immediates = {});
  Encoder& i32(int32_t value) { return op(Opcode::i32_const).signed_number(value); }
  Encoder& i64(int64_t value) { return op(Opcode::i64_const).signed_number(value); }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace backstop::generator
