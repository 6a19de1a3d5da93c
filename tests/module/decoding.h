// Decodes test modules, and keeps their bytes alive.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/module/module_decoder.h"
#include "tests/support/wat.h"

namespace backstop::test {

inline rt::Module decode(std::vector<uint8_t> binary) {
  const auto owner = std::make_shared<const std::vector<uint8_t>>(std::move(binary));
  return rt::decode_module(*owner, owner);
}

inline rt::Module decode_text(std::string_view text) {
  return decode(wat_to_wasm(text));
}

// Why `binary` is refused, or "accepted".
inline std::string refusal_of(std::vector<uint8_t> binary) {
  try {
    decode(std::move(binary));
  } catch (const rt::ModuleError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace backstop::test
