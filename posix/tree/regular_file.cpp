#include "posix/tree/regular_file.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

constexpr int64_t chunk_size = int64_t{64} << 10U;
// A chunk's place in the map.
constexpr uint64_t chunk_overhead = 96;
constexpr int64_t largest_size = int64_t{1} << 44U;

class OpenRegularFile final : public OpenNode {
 public:
  using OpenNode::OpenNode;

  size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& /*waiter*/) override {
    return transfer(buffers, offset, [this](std::span<char> buffer, int64_t at) {
      return contents().read(buffer, at);
    });
  }

  size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& /*waiter*/) override {
    if (!offset && (flags() & O_APPEND) != 0) {
      set_position(contents().size());
    }
    const size_t size = transfer(buffers, offset, [this](std::span<char> buffer, int64_t at) {
      return contents().write({buffer.data(), buffer.size()}, at);
    });
    require(size != 0 || slice(buffers, 0, 1).empty(), ENOSPC);
    return size;
  }

  void resize(int64_t size) const override {
    require(size >= 0, EINVAL);
    contents().resize(size);
  }

  void allocate(int64_t offset, int64_t size) const override {
    require(offset >= 0 && size > 0, EINVAL);
    require(size <= largest_size - offset, EFBIG);
    contents().resize(std::max(contents().size(), offset + size));
  }

  [[nodiscard]] uint64_t available() const override {
    return std::max<int64_t>(contents().size() - position(), 0);
  }

 private:
  [[nodiscard]] RegularFile& contents() const { return static_cast<RegularFile&>(*node()); }

  template <typename Move>
  size_t transfer(Buffers buffers, std::optional<int64_t> offset, const Move& move) {
    const int64_t start = offset.value_or(position());
    require(start >= 0, EINVAL);
    int64_t at = start;
    for (const iovec& buffer : buffers) {
      const size_t size = move({static_cast<char*>(buffer.iov_base), buffer.iov_len}, at);
      at += static_cast<int64_t>(size);
      if (size < buffer.iov_len) {
        break;
      }
    }
    if (!offset) {
      set_position(at);
    }
    return at - start;
  }
};

}  // namespace

RegularFile::RegularFile(std::shared_ptr<Volume> volume, mode_t permissions)
    : Node(std::move(volume), S_IFREG | permissions) {}

Descriptor RegularFile::open(int flags) {
  if ((flags & O_TRUNC) != 0) {
    resize(0);
  }
  return {std::make_shared<OpenRegularFile>(shared_from_this(), flags),
          rights_of_mode(flags, right::of_file)};
}

struct stat RegularFile::status() const {
  struct stat status = Node::status();
  status.st_size = size_;
  status.st_blocks = (size_ + status.st_blksize - 1) / status.st_blksize;
  return status;
}

void RegularFile::resize(int64_t size) {
  require(size <= largest_size, EFBIG);
  auto chunk = chunks_.lower_bound(size / chunk_size);
  if (chunk != chunks_.end() && chunk->first * chunk_size < size) {
    chunk->second.resize(std::min<size_t>(chunk->second.size(), size % chunk_size));
    ++chunk;
  }
  for (; chunk != chunks_.end(); chunk = chunks_.erase(chunk)) {
    charge().remove(chunk->second.capacity() + chunk_overhead);
  }
  size_ = size;
  note_change();
}

size_t RegularFile::read(std::span<char> target, int64_t offset) const {
  const size_t total = std::clamp<int64_t>(size_ - offset, 0, std::ssize(target));
  for (target = target.first(total); !target.empty();) {
    const size_t start = offset % chunk_size;
    const std::span<char> piece = target.first(std::min(target.size(), chunk_size - start));
    size_t copied = 0;
    if (const auto found = chunks_.find(offset / chunk_size); found != chunks_.end()) {
      const std::string_view bytes{found->second.data(), found->second.size()};
      copied = bytes.copy(piece.data(), piece.size(), std::min(start, bytes.size()));
    }
    std::ranges::fill(piece.subspan(copied), 0);
    target = target.subspan(piece.size());
    offset += std::ssize(piece);
  }
  return total;
}

size_t RegularFile::write(std::string_view data, int64_t offset) {
  require(std::ssize(data) <= largest_size - offset, EFBIG);
  size_t written = 0;
  try {
    while (written < data.size()) {
      const size_t start = offset % chunk_size;
      const std::string_view piece = data.substr(written, chunk_size - start);
      piece.copy(&chunk_with(offset / chunk_size, start + piece.size())[start], piece.size());
      written += piece.size();
      offset += std::ssize(piece);
      size_ = std::max(size_, offset);
    }
  } catch (const CallError&) {
    // The volume is full, which a short count reports.
    return written;
  }
  note_change();
  return written;
}

RegularFile::Chunk& RegularFile::chunk_with(int64_t number, size_t size) {
  if (!chunks_.contains(number)) {
    charge().add(chunk_overhead);
  }
  Chunk& chunk = chunks_[number];
  if (size > chunk.capacity()) {
    const size_t capacity = std::clamp<size_t>(2 * chunk.capacity(), size, chunk_size);
    charge().add(capacity - chunk.capacity());
    chunk.reserve(capacity);
  }
  chunk.resize(std::max(chunk.size(), size));
  return chunk;
}

}  // namespace backstop::posix
