#include "posix/tree/pipe.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {

class Pipe::End final : public OpenNode {
 public:
  End(std::shared_ptr<Node> pipe, int flags)
      : OpenNode(std::move(pipe), flags),
        reads_((flags & O_ACCMODE) != O_WRONLY),
        writes_((flags & O_ACCMODE) != O_RDONLY) {
    count(1);
  }
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() override { count(-1); }

  size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) override {
    std::deque<char>& bytes = pipe().bytes_;
    require(!offset, ESPIPE);
    while (bytes.empty() && pipe().writers_ != 0 && !slice(buffers, 0, 1).empty()) {
      require(waiter.has_company() && (flags() & O_NONBLOCK) == 0, EAGAIN);
      waiter.wait_for_change({});
    }
    size_t total = 0;
    for (const iovec& buffer : slice(buffers, 0, bytes.size())) {
      const auto end = bytes.begin() + static_cast<ptrdiff_t>(buffer.iov_len);
      std::copy(bytes.begin(), end, static_cast<char*>(buffer.iov_base));
      bytes.erase(bytes.begin(), end);
      total += buffer.iov_len;
    }
    pipe().charge().remove(total);
    return total;
  }

  size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& /*waiter*/) override {
    require(!offset, ESPIPE);
    require(pipe().readers_ != 0, EPIPE);
    const size_t total = total_size(buffers);
    pipe().charge().add(total);
    for (const iovec& buffer : buffers) {
      const auto* const start = static_cast<const char*>(buffer.iov_base);
      pipe().bytes_.insert(pipe().bytes_.end(), start, start + buffer.iov_len);
    }
    return total;
  }

  int64_t seek(int64_t /*offset*/, int /*whence*/) override { fail(ESPIPE); }

  [[nodiscard]] uint64_t available() const override { return pipe().bytes_.size(); }

  [[nodiscard]] short events() const override {
    int events = 0;
    if (reads_) {
      events |= pipe().bytes_.empty() ? 0 : POLLIN | POLLRDNORM;
      events |= pipe().writers_ == 0 ? POLLHUP : 0;
    }
    if (writes_) {
      events |= POLLOUT | POLLWRNORM | (pipe().readers_ == 0 ? POLLERR : 0);
    }
    return static_cast<short>(events);
  }

 private:
  [[nodiscard]] Pipe& pipe() const { return static_cast<Pipe&>(*node()); }

  void count(int change) const {
    pipe().readers_ += reads_ ? change : 0;
    pipe().writers_ += writes_ ? change : 0;
  }

  bool reads_;
  bool writes_;
};

Pipe::Pipe(std::shared_ptr<Volume> volume, mode_t permissions)
    : Node(std::move(volume), S_IFIFO | permissions) {}

Descriptor Pipe::open(int flags) {
  return {std::make_shared<End>(shared_from_this(), flags),
          rights_of_mode(flags, right::of_device)};
}

}  // namespace backstop::posix
