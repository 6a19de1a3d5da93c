#include "wasi/preview1/encoding.h"

#include <fcntl.h>

#include <array>
#include <limits>

#include "posix/error.h"

namespace backstop::wasi {
namespace {

constexpr uint64_t nanoseconds_per_second = 1'000'000'000;

// The host's flag for each of the guest's bits, from the lowest up.
constexpr std::array status_flag_of_bit = {O_APPEND, O_DSYNC, O_NONBLOCK, O_RSYNC, O_SYNC};
constexpr std::array open_flag_of_bit = {O_CREAT, O_DIRECTORY, O_EXCL, O_TRUNC};

int host_flags(uint32_t bits, std::span<const int> flag_of_bit) {
  int flags = 0;
  for (const int flag : flag_of_bit) {
    flags |= (bits & 1U) != 0 ? flag : 0;
    bits >>= 1U;
  }
  require(bits == 0, EINVAL);
  return flags;
}

// `fstflags` has two bits for each time.
enum class TimeChange : uint32_t { keep, set, set_to_now };
constexpr unsigned time_change_bits = 2;

timespec host_file_time(Timestamp time, TimeChange change) {
  switch (change) {
    case TimeChange::keep:
      return {.tv_sec = 0, .tv_nsec = UTIME_OMIT};
    case TimeChange::set:
      return {.tv_sec = static_cast<time_t>(time / nanoseconds_per_second),
              .tv_nsec = static_cast<long>(time % nanoseconds_per_second)};
    case TimeChange::set_to_now:
      return {.tv_sec = 0, .tv_nsec = UTIME_NOW};
  }
  fail(EINVAL);
}

}  // namespace

FileType file_type(mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFBLK:
      return FileType::block_device;
    case S_IFCHR:
      return FileType::character_device;
    case S_IFDIR:
      return FileType::directory;
    case S_IFREG:
      return FileType::regular_file;
    case S_IFSOCK:
      return FileType::stream_socket;
    case S_IFLNK:
      return FileType::symbolic_link;
    default:
      return FileType::unknown;
  }
}

int host_status_flags(uint32_t fdflags) {
  return host_flags(fdflags, status_flag_of_bit);
}

uint16_t guest_status_flags(int flags) {
  uint16_t fdflags = 0;
  uint16_t bit = 1;
  for (const int flag : status_flag_of_bit) {
    fdflags |= (flags & flag) == flag ? bit : 0;
    bit <<= 1U;
  }
  return fdflags;
}

int host_open_flags(uint32_t oflags) {
  return host_flags(oflags, open_flag_of_bit);
}

Timestamp to_timestamp(const timespec& time) {
  if (time.tv_sec < 0) {
    return 0;
  }
  constexpr Timestamp latest = std::numeric_limits<Timestamp>::max();
  const auto seconds = static_cast<uint64_t>(time.tv_sec);
  if (seconds >= latest / nanoseconds_per_second) {
    return latest;
  }
  return (seconds * nanoseconds_per_second) + time.tv_nsec;
}

FileTimes host_file_times(Timestamp accessed, Timestamp modified, uint32_t fstflags) {
  return {host_file_time(accessed, TimeChange{fstflags % (1U << time_change_bits)}),
          host_file_time(modified, TimeChange{fstflags >> time_change_bits})};
}

clockid_t host_clock(uint32_t clock) {
  constexpr std::array clocks = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                 CLOCK_THREAD_CPUTIME_ID};
  require(clock < clocks.size(), EINVAL);
  return clocks.at(clock);
}

Timestamp read_clock(clockid_t clock) {
  timespec now{};
  checked(::clock_gettime(clock, &now));
  return to_timestamp(now);
}

int64_t host_offset(uint64_t offset) {
  require(offset <= std::numeric_limits<int64_t>::max(), EINVAL);
  return static_cast<int64_t>(offset);
}

void write_filestat(const Call& call, Pointer address, const struct stat& status,
                    Snapshot snapshot) {
  RecordWriter record(call);
  record.add<uint64_t>(status.st_dev)
      .add<uint64_t>(status.st_ino)
      .add<FileType>(file_type(status.st_mode));
  if (snapshot == Snapshot::unstable) {
    record.add<uint32_t>(status.st_nlink);
  } else {
    record.add<uint64_t>(status.st_nlink);
  }
  record.add<uint64_t>(status.st_size)
      .add<Timestamp>(to_timestamp(status.st_atim))
      .add<Timestamp>(to_timestamp(status.st_mtim))
      .add<Timestamp>(to_timestamp(status.st_ctim))
      .write_to(address);
}

}  // namespace backstop::wasi
