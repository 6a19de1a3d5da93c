// A regular file in memory.
//
// Its bytes lie in chunks, of which only the written beginning exists. So a hole takes nothing, a
// small file takes little, and a large one grows without being copied.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "posix/tree/node.h"

namespace backstop::posix {

class RegularFile final : public Node {
 public:
  RegularFile(std::shared_ptr<Volume> volume, mode_t permissions);

  Descriptor open(int flags) override;
  [[nodiscard]] struct stat status() const override;

  [[nodiscard]] int64_t size() const { return size_; }
  void resize(int64_t size);
  /// Returns the number of bytes, which is short only at the end of the file.
  [[nodiscard]] size_t read(std::span<char> target, int64_t offset) const;
  /// Returns the number of bytes, which is short if the volume fills up.
  size_t write(std::string_view data, int64_t offset);

 private:
  using Chunk = std::vector<char>;

  Chunk& chunk_with(int64_t number, size_t size);

  std::map<int64_t, Chunk> chunks_;
  int64_t size_ = 0;
};

}  // namespace backstop::posix
