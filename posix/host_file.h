// A file that is a descriptor of the host.
//
// A descriptor that it owns is always non-blocking in the host, and one that it borrows keeps the
// flags it came with, since other processes share them. Either way, the guest's O_NONBLOCK only
// says whether to wait.
#pragma once

#include "posix/file.h"

namespace backstop::posix {

/// What a write does when nothing can read it any more: fail with EPIPE, or throw PipeSignal.
enum class BrokenPipe : uint8_t { fails, signals };

/// Ends the guest, as SIGPIPE ends a native program.
struct PipeSignal {};

class HostFile : public File {
 public:
  /// Takes a descriptor that has O_NONBLOCK. `flags` are those that the guest asked for.
  HostFile(UniqueFd owned, int flags, Access access);
  /// Uses a descriptor that stays its owner's.
  HostFile(int borrowed, BrokenPipe broken_pipe);

  size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) override;
  size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) override;
  int64_t seek(int64_t offset, int whence) override;

  [[nodiscard]] struct stat status() const override;
  [[nodiscard]] uint64_t available() const override;
  [[nodiscard]] int flags() const override { return flags_; }
  void set_flags(int flags) override;
  [[nodiscard]] std::optional<int> find_descriptor() const override { return number_; }

  /// Blocks until the POLLIN or POLLOUT `event`, or fails with EAGAIN if the guest would not wait.
  void wait_for(short event, Waiter& waiter) const;

 private:
  size_t write_stream(Buffers buffers, Waiter& waiter);

  UniqueFd owned_;
  int number_;
  int flags_;
  /// Anything but a regular file or a directory: it can block, and its reader can go away.
  bool is_stream_;
  BrokenPipe broken_pipe_ = BrokenPipe::fails;
};

}  // namespace backstop::posix
