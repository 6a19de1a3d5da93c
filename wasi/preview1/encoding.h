// Conversions between preview 1's flags, types and times and those of the host.
#pragma once

#include <cstdint>
#include <ctime>

#include "wasi/guest/call.h"

namespace backstop::wasi {

enum class FileType : uint8_t {
  unknown,
  block_device,
  character_device,
  directory,
  regular_file,
  datagram_socket,
  stream_socket,
  symbolic_link,
};

FileType file_type(mode_t mode);

/// `fdflags` to O_* flags and back, and `oflags` to O_* flags. Unknown bits fail with EINVAL.
int host_status_flags(uint32_t fdflags);
uint16_t guest_status_flags(int flags);
int host_open_flags(uint32_t oflags);

/// Nanoseconds since the clock's epoch.
using Timestamp = uint64_t;

/// Saturates, so a time before 1970 becomes 0.
Timestamp to_timestamp(const timespec& time);
FileTimes host_file_times(Timestamp accessed, Timestamp modified, uint32_t fstflags);

clockid_t host_clock(uint32_t clock);
Timestamp read_clock(clockid_t clock);

/// Checks that an unsigned file size or offset fits the host's signed one.
int64_t host_offset(uint64_t offset);

enum class Snapshot : uint8_t { unstable, preview1 };

void write_filestat(const Call& call, Pointer address, const struct stat& status,
                    Snapshot snapshot);

}  // namespace backstop::wasi
