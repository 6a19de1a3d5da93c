// A compiled function before it is placed. Its bytes depend only on the module and the options:
// every address is left to a relocation.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jit/code/frame_map.h"

namespace backstop::jit {

struct Relocation {
  enum class Kind : uint8_t {
    stub,      // A branch to the Stub numbered `value`.
    function,  // A branch, replaceable while it runs, to the function numbered `value`.
    own_code,  // 64 bits: `value` bytes into this code.
    type,      // 64 bits: `value`, the address of one of the module's types.
  };

  Kind kind;
  uint32_t offset;
  uint64_t value;
};

struct MachineCode {
  // `bytes` must be placed so that offset 0 would be a multiple of this.
  static constexpr uint32_t alignment = 64;

  std::vector<uint8_t> bytes;
  // A call by reference enters here, where the instance is checked. The bytes before are padding.
  uint32_t checked_entry = 0;
  // A call from the same instance enters here.
  uint32_t direct_entry = 0;
  std::vector<Relocation> relocations;
  FrameMap frames;
  std::string listing;
};

}  // namespace backstop::jit
