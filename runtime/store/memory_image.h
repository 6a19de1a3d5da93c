// The bytes of a memory at one moment, which any number of memories can then start from. They share
// each page until they write to it. Immutable, and never on a disk.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>

#include "runtime/store/entities.h"

namespace backstop::rt {

class MemoryImage {
 public:
  // Throws ResourceError.
  explicit MemoryImage(const MemoryInstance& memory);

  uint64_t size() const { return size_; }

  // Replaces the beginning of `memory`, which is at least as large. Throws ResourceError.
  void map_into(const MemoryInstance& memory) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  uint64_t size_;
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace backstop::rt
