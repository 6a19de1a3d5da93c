#include "posix/host_file.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <limits>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// Keeps the SIGPIPE of a write from the process, without changing how the host handles its own.
class PipeSignalGuard {
 public:
  PipeSignalGuard() {
    sigemptyset(&pipe_signal_);
    sigaddset(&pipe_signal_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal_, &previous_mask_);
  }
  PipeSignalGuard(const PipeSignalGuard&) = delete;
  PipeSignalGuard& operator=(const PipeSignalGuard&) = delete;
  ~PipeSignalGuard() { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

  void discard_signal() const {
    const timespec no_wait{};
    retry([&] { return sigtimedwait(&pipe_signal_, nullptr, &no_wait); });
  }

 private:
  sigset_t pipe_signal_{};
  sigset_t previous_mask_{};
};

bool is_stream(int descriptor) {
  struct stat status {};
  return ::fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

int count_of(Buffers buffers) {
  return static_cast<int>(buffers.size());
}

}  // namespace

HostFile::HostFile(UniqueFd owned, int flags, Access access)
    : File(access),
      owned_(std::move(owned)),
      number_(owned_.get()),
      flags_(flags & status_flags),
      is_stream_(is_stream(number_)) {}

HostFile::HostFile(int borrowed, BrokenPipe broken_pipe)
    : File(Access::read_only),
      number_(borrowed),
      flags_(std::max(::fcntl(number_, F_GETFL), 0) & status_flags & ~O_NONBLOCK),
      is_stream_(is_stream(number_)),
      broken_pipe_(broken_pipe) {}

void HostFile::wait_for(short event, Waiter& waiter) const {
  pollfd request{.fd = number_, .events = event, .revents = 0};
  const Deadline deadline = (flags_ & O_NONBLOCK) != 0 ? Deadline{} : Deadline::max();
  require(waiter.wait({&request, 1}, deadline), EAGAIN);
}

size_t HostFile::read(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) {
  if (offset) {
    return checked(
        retry([&] { return ::preadv(number_, buffers.data(), count_of(buffers), *offset); }));
  }
  const bool must_wait = is_stream_ && !slice(buffers, 0, 1).empty();
  while (true) {
    if (must_wait) {
      wait_for(POLLIN, waiter);
    }
    const ssize_t size = ::readv(number_, buffers.data(), count_of(buffers));
    if (size >= 0) {
      return size;
    }
    require(errno == EINTR || (errno == EAGAIN && must_wait), errno);
  }
}

size_t HostFile::write(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) {
  if (is_stream_ && !offset) {
    return write_stream(buffers, waiter);
  }
  return checked(retry([&] {
    return offset ? ::pwritev(number_, buffers.data(), count_of(buffers), *offset)
                  : ::writev(number_, buffers.data(), count_of(buffers));
  }));
}

size_t HostFile::write_stream(Buffers buffers, Waiter& waiter) {
  // A blocking descriptor that polls as writable is sure to take only PIPE_BUF bytes at once.
  const size_t step = owned_.is_open() ? std::numeric_limits<int>::max() : PIPE_BUF;
  const PipeSignalGuard guard;
  size_t written = 0;
  try {
    for (auto rest = slice(buffers, 0, step); !rest.empty(); rest = slice(buffers, written, step)) {
      wait_for(POLLOUT, waiter);
      const ssize_t size = ::writev(number_, rest.data(), count_of(rest));
      require(size >= 0 || errno == EINTR || errno == EAGAIN, errno);
      written += std::max<ssize_t>(size, 0);
    }
  } catch (const CallError& failure) {
    if (failure.error == EPIPE) {
      guard.discard_signal();
      if (broken_pipe_ == BrokenPipe::signals) {
        throw PipeSignal{};
      }
    }
    // After some progress the write is short, and the next one reports the error.
    require(written != 0, failure.error);
  }
  return written;
}

int64_t HostFile::seek(int64_t offset, int whence) {
  return checked(::lseek(number_, offset, whence));
}

struct stat HostFile::status() const {
  struct stat status {};
  checked(::fstat(number_, &status));
  return status;
}

uint64_t HostFile::available() const {
  if (!is_stream_) {
    return std::max<int64_t>(status().st_size - ::lseek(number_, 0, SEEK_CUR), 0);
  }
  int size = 0;
  return ::ioctl(number_, FIONREAD, &size) == 0 ? size : 0;
}

void HostFile::set_flags(int flags) {
  if (owned_.is_open()) {
    checked(::fcntl(number_, F_SETFL, (flags & O_APPEND) | O_NONBLOCK));
  }
  const int changed = owned_.is_open() ? changeable_flags : O_NONBLOCK;
  flags_ = (flags_ & ~changed) | (flags & changed);
}

}  // namespace backstop::posix
