#include "posix/file.h"

#include <fcntl.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

class TextInput final : public File {
 public:
  explicit TextInput(std::string text) : File(Access::read_only), text_(std::move(text)) {}

  size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& /*waiter*/) override {
    require(!offset, ESPIPE);
    const size_t start = position_;
    for (const iovec& buffer : buffers) {
      position_ += text_.copy(static_cast<char*>(buffer.iov_base), buffer.iov_len, position_);
    }
    return position_ - start;
  }

  [[nodiscard]] uint64_t available() const override { return text_.size() - position_; }

 private:
  std::string text_;
  size_t position_ = 0;
};

class CallbackOutput final : public File {
 public:
  explicit CallbackOutput(std::function<void(std::string_view)> callback)
      : File(Access::read_only), callback_(std::move(callback)) {}

  size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& /*waiter*/) override {
    require(!offset, ESPIPE);
    // A copy, because the callback may call the guest, which may change or move its memory.
    std::string text;
    for (const iovec& buffer : buffers) {
      const size_t size = std::min(buffer.iov_len, longest_write - text.size());
      text.append(static_cast<const char*>(buffer.iov_base), size);
    }
    if (callback_ && !text.empty()) {
      callback_(text);
    }
    return text.size();
  }

 private:
  static constexpr size_t longest_write = size_t{16} << 20U;

  std::function<void(std::string_view)> callback_;
};

}  // namespace

std::vector<iovec> slice(Buffers buffers, size_t skipped, size_t limit) {
  std::vector<iovec> pieces;
  for (const iovec& buffer : buffers) {
    const size_t start = std::min(skipped, buffer.iov_len);
    const size_t size = std::min(buffer.iov_len - start, limit);
    skipped -= start;
    limit -= size;
    if (size != 0) {
      pieces.push_back({static_cast<char*>(buffer.iov_base) + start, size});
    }
  }
  return pieces;
}

size_t total_size(Buffers buffers) {
  return std::transform_reduce(buffers.begin(), buffers.end(), size_t{0}, std::plus{},
                               std::mem_fn(&iovec::iov_len));
}

size_t File::read(Buffers /*buffers*/, std::optional<int64_t> /*offset*/, Waiter& /*waiter*/) {
  fail(EBADF);
}

size_t File::write(Buffers /*buffers*/, std::optional<int64_t> /*offset*/, Waiter& /*waiter*/) {
  fail(EBADF);
}

int64_t File::seek(int64_t /*offset*/, int /*whence*/) {
  fail(ESPIPE);
}

void File::list(uint64_t /*start*/, const std::function<bool(const DirectoryEntry&)>& /*visit*/) {
  fail(ENOTDIR);
}

size_t File::read_all(std::span<char> target, int64_t offset) {
  Waiter waiter;
  size_t filled = 0;
  while (filled < target.size()) {
    const iovec buffer{&target[filled], target.size() - filled};
    const size_t size = read({&buffer, 1}, offset + filled, waiter);
    if (size == 0) {
      break;
    }
    filled += size;
  }
  return filled;
}

void File::write_all(std::string_view data, int64_t offset) {
  Waiter waiter;
  write_all(data, offset, waiter);
}

void File::write_all(std::string_view data, std::optional<int64_t> offset, Waiter& waiter) {
  while (!data.empty()) {
    const iovec buffer{const_cast<char*>(data.data()), data.size()};
    const size_t size = write({&buffer, 1}, offset, waiter);
    data.remove_prefix(size);
    if (offset) {
      *offset += static_cast<int64_t>(size);
    }
  }
}

void File::resize(int64_t size) const {
  checked(retry([&] { return ::ftruncate(writable_descriptor(), size); }));
}

void File::allocate(int64_t offset, int64_t size) const {
  const int error = ::posix_fallocate(writable_descriptor(), offset, size);
  require(error == 0, error);
}

void File::advise(int64_t offset, int64_t size, int advice) const {
  const int error = ::posix_fadvise(descriptor(), offset, size, advice);
  require(error == 0, error);
}

void File::sync(Sync what) const {
  checked(what == Sync::data ? ::fdatasync(descriptor()) : ::fsync(descriptor()));
}

void File::set_mode(mode_t mode) const {
  checked(::fchmod(writable_descriptor(), mode & permission_bits));
}

void File::set_times(const FileTimes& times) const {
  checked(::futimens(writable_descriptor(), times.data()));
}

struct statvfs File::volume_status() const {
  struct statvfs status {};
  checked(::fstatvfs(descriptor(), &status));
  status.f_fsid = 0;
  status.f_flag = access_ == Access::read_only ? ST_RDONLY : 0;
  return status;
}

struct stat File::status() const {
  struct stat status {};
  status.st_mode = S_IFIFO | S_IRUSR | S_IWUSR;
  status.st_nlink = 1;
  return status;
}

int File::descriptor() const {
  const std::optional<int> number = find_descriptor();
  if (!number) {
    fail(EINVAL);
  }
  return *number;
}

void File::require_writable() const {
  require(access_ == Access::read_write, EROFS);
}

int File::writable_descriptor() const {
  require_writable();
  return descriptor();
}

bool File::is_terminal() const {
  const std::optional<int> descriptor = find_descriptor();
  return descriptor && ::isatty(*descriptor) == 1;
}

std::shared_ptr<File> text_input(std::string text) {
  return std::make_shared<TextInput>(std::move(text));
}

std::shared_ptr<File> callback_output(std::function<void(std::string_view)> callback) {
  return std::make_shared<CallbackOutput>(std::move(callback));
}

}  // namespace backstop::posix
