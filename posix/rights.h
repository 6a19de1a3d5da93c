// Rights: which calls a descriptor may be used for. A guest can drop them but not gain them. They
// have WASI's names and numbers, so that no table has to translate them.
//
// A read-only grant does not depend on them (see Directory), so that a write to one fails when the
// file is opened, with EROFS, as programs expect.
#pragma once

#include <fcntl.h>

#include <cstdint>

namespace backstop::posix {

using Rights = uint64_t;

namespace right {

enum : Rights {
  none = 0,
  fd_datasync = 1U << 0,
  fd_read = 1U << 1,
  fd_seek = 1U << 2,
  fd_fdstat_set_flags = 1U << 3,
  fd_sync = 1U << 4,
  fd_tell = 1U << 5,
  fd_write = 1U << 6,
  fd_advise = 1U << 7,
  fd_allocate = 1U << 8,
  path_create_directory = 1U << 9,
  path_create_file = 1U << 10,
  path_link_source = 1U << 11,
  path_link_target = 1U << 12,
  path_open = 1U << 13,
  fd_readdir = 1U << 14,
  path_readlink = 1U << 15,
  path_rename_source = 1U << 16,
  path_rename_target = 1U << 17,
  path_filestat_get = 1U << 18,
  path_filestat_set_size = 1U << 19,
  path_filestat_set_times = 1U << 20,
  fd_filestat_get = 1U << 21,
  fd_filestat_set_size = 1U << 22,
  fd_filestat_set_times = 1U << 23,
  path_symlink = 1U << 24,
  path_remove_directory = 1U << 25,
  path_unlink_file = 1U << 26,
  poll_fd_readwrite = 1U << 27,
  sock_shutdown = 1U << 28,
  sock_accept = 1U << 29,
};

inline constexpr Rights all = (sock_accept << 1U) - 1;
inline constexpr Rights seeking = fd_seek | fd_tell;
inline constexpr Rights writing = fd_write | fd_allocate | fd_filestat_set_size;

/// For a stream or device that the guest may use but does not own.
inline constexpr Rights of_stream = seeking | fd_sync | fd_datasync | fd_advise |
                                    fd_fdstat_set_flags | fd_filestat_get | poll_fd_readwrite;
inline constexpr Rights of_device = of_stream | fd_read | fd_write;
inline constexpr Rights of_file = of_stream | fd_read | writing | fd_filestat_set_times;
inline constexpr Rights of_socket = sock_shutdown | sock_accept;
inline constexpr Rights of_directory = all & ~(seeking | fd_read | writing | of_socket);

}  // namespace right

/// What is left of `rights` for a descriptor that was opened with these flags of open(2).
constexpr Rights rights_of_mode(int flags, Rights rights) {
  const int mode = flags & O_ACCMODE;
  return rights & ~(mode == O_WRONLY ? right::fd_read : right::none) &
         ~(mode == O_RDONLY ? right::writing : right::none);
}

}  // namespace backstop::posix
