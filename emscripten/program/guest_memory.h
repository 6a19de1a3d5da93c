// A guest's memory as its C code sees it: in words of 32 or 64 bits, the size of its pointers and
// of its `long`. An access out of bounds throws a Trap.
#pragma once

#include <backstop/memory.h>
#include <backstop/value.h>

#include <cstdint>

namespace backstop::emscripten {

class GuestMemory : public Memory {
 public:
  explicit GuestMemory(const Memory& memory)
      : Memory(memory), is_64_bit_(memory.type().address == AddressType::i64) {}

  bool is_64_bit() const { return is_64_bit_; }
  uint64_t words(uint64_t count) const {
    return count * (is_64_bit_ ? sizeof(uint64_t) : sizeof(uint32_t));
  }

  uint64_t word(uint64_t address) const {
    return is_64_bit_ ? read<uint64_t>(address) : read<uint32_t>(address);
  }
  void set_word(uint64_t address, uint64_t value) const {
    if (is_64_bit_) {
      write(address, value);
    } else {
      write(address, static_cast<uint32_t>(value));
    }
  }
  int64_t signed_word(uint64_t address) const {
    return is_64_bit_ ? read<int64_t>(address) : read<int32_t>(address);
  }

  // Pointers as arguments, results and payloads.
  Value to_value(uint64_t pointer) const {
    return is_64_bit_ ? Value{pointer} : Value{static_cast<uint32_t>(pointer)};
  }
  uint64_t from_value(const Value& pointer) const {
    return is_64_bit_ ? static_cast<uint64_t>(pointer.i64()) : static_cast<uint32_t>(pointer.i32());
  }

 private:
  bool is_64_bit_;
};

}  // namespace backstop::emscripten
