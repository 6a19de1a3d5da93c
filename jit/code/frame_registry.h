// Finds the frame map of the compiled function at an address, in any module. Thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "jit/code/machine_code.h"

namespace backstop::jit {

class FrameRegistry {
 public:
  static FrameRegistry& instance();

  // `origin` is where offset 0 of the code would be, and `first` its first byte that is placed.
  void add(const uint8_t* first, const uint8_t* origin, FrameMap frames);
  void remove_within(std::span<const uint8_t> code);

  // The map, which lasts as long as the code, and the offset of `return_address` in it.
  std::pair<const FrameMap*, uint32_t> find(uintptr_t return_address) const;

 private:
  struct Entry {
    uintptr_t origin;
    FrameMap frames;
  };

  mutable std::mutex mutex_;
  std::map<uintptr_t, Entry> functions_;
};

}  // namespace backstop::jit
