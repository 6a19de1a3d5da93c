// The system calls on open descriptors. Reading, writing, seeking and closing are WASI's.

#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "emscripten/system/encoding.h"
#include "emscripten/system/system.h"
#include "posix/open_flags.h"
#include "posix/tree/pipe.h"

namespace backstop::emscripten {
namespace {

using posix::checked;
using posix::Descriptor;
using posix::Fd;
using posix::require;
using wasi::bind;
using wasi::Open;
using wasi::Pointer;
using wasi::RecordWriter;
using wasi::Size;
namespace right = posix::right;

Fd duplicate_from(const SystemCall& call, Fd fd, Fd lowest) {
  require(lowest < Fd{call.descriptors().limit()}, EINVAL);
  return call.descriptors().add(call.descriptors().get(fd), lowest);
}

Fd duplicate(SystemCall& call, Fd fd) {
  return duplicate_from(call, fd, Fd{0});
}

Fd duplicate_onto(SystemCall& call, Fd fd, Fd target, int32_t /*flags*/) {
  require(fd != target, EINVAL);
  call.descriptors().replace(target, call.descriptors().get(fd));
  return target;
}

void make_pipe_with(SystemCall& call, Pointer result, uint32_t guest_flags) {
  posix::DescriptorTable& table = call.descriptors();
  const Fd reader = table.next_free();
  const Fd writer = table.next_free(Fd{static_cast<uint32_t>(reader) + 1});
  RecordWriter(call).add<Fd>(reader).add<Fd>(writer).write_to(result);

  const auto pipe = std::make_shared<posix::Pipe>(call.files().tree().volume(), S_IRUSR | S_IWUSR);
  const int flags = posix::host_open_flags(guest_flags) & O_NONBLOCK;
  table.replace(reader, pipe->open(O_RDONLY | flags));
  table.replace(writer, pipe->open(O_WRONLY | flags));
}

void make_pipe(SystemCall& call, Pointer result) {
  make_pipe_with(call, result, 0);
}

int32_t status_flags(const Descriptor& descriptor) {
  int mode = O_RDONLY;
  if ((descriptor.rights & right::fd_write) != 0) {
    mode = (descriptor.rights & right::fd_read) != 0 ? O_RDWR : O_WRONLY;
  }
  return posix::guest_open_flags(mode | descriptor.file->flags());
}

enum class LockRequest : uint8_t { test, set, set_and_wait };

// Locks are the host's own, so a guest and a native program can share a database. A file in
// memory has no other user, so every lock on it is free.
void lock_file(SystemCall& call, const Descriptor& descriptor, LockRequest request,
               Pointer address) {
  require((descriptor.rights & right::fd_filestat_set_times) != 0, ENOLCK);
  const std::optional<int> file = descriptor.file->find_descriptor();
  wasi::RecordReader reader(call, address);
  struct flock lock {};
  lock.l_type = reader.next<int16_t>();
  lock.l_whence = reader.next<int16_t>();
  lock.l_start = reader.next<int64_t>();
  lock.l_len = reader.next<int64_t>();

  if (request == LockRequest::test) {
    if (file) {
      checked(::fcntl(*file, F_GETLK, &lock));
    } else {
      lock.l_type = F_UNLCK;
    }
    RecordWriter(call)
        .add<int16_t>(lock.l_type)
        .add<int16_t>(lock.l_whence)
        .add<int64_t>(lock.l_start)
        .add<int64_t>(lock.l_len)
        .add<int32_t>(0)  // The holder's process id.
        .write_to(address);
    return;
  }
  // F_SETLKW could not be interrupted.
  constexpr std::chrono::milliseconds retry_interval{10};
  while (file && ::fcntl(*file, F_SETLK, &lock) != 0) {
    require(request == LockRequest::set_and_wait && (errno == EAGAIN || errno == EACCES), errno);
    call.wait({}, posix::deadline_after(retry_interval));
  }
}

int32_t control_file(SystemCall& call, Fd fd, uint32_t command, Pointer variadic) {
  // A copy, since another thread may close it while this one waits for a lock.
  const Descriptor descriptor = call.descriptors().get(fd);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return static_cast<int32_t>(duplicate_from(call, fd, call.load<Fd>(variadic)));
    case F_GETFD:
    case F_SETFD:
      return 0;  // The only such flag is about exec, which a guest cannot call.
    case F_GETFL:
      return status_flags(descriptor);
    case F_SETFL:
      descriptor.file->set_flags(posix::host_open_flags(call.load<uint32_t>(variadic)));
      return 0;
    default:
      break;
  }
  // The three requests begin at F_GETLK or at F_GETLK64, depending on the release and the width.
  constexpr uint32_t get_lock = 5;
  constexpr uint32_t get_lock_64 = 12;
  const uint32_t request = command - (command < get_lock_64 ? get_lock : get_lock_64);
  require(request <= static_cast<uint32_t>(LockRequest::set_and_wait), EINVAL);
  lock_file(call, descriptor, static_cast<LockRequest>(request), call.load<Pointer>(variadic));
  return 0;
}

void control_device(SystemCall& call, Fd fd, uint32_t request, Pointer variadic) {
  const posix::File& file = call.descriptors().file(fd);
  if (request == FIONREAD) {
    const auto available = static_cast<int32_t>(std::min<uint64_t>(file.available(), INT_MAX));
    call.store(call.load<Pointer>(variadic), available);
  } else if (fd <= Fd::error && !file.is_terminal() &&
             (request == TIOCGWINSZ || request == TIOCSWINSZ)) {
    // Under Node a standard stream has this size, wherever it leads.
    constexpr std::array<uint16_t, 2> rows_and_columns{24, 80};
    if (request == TIOCGWINSZ) {
      call.store(call.load<Pointer>(variadic), std::bit_cast<uint32_t>(rows_and_columns));
    }
  } else {
    call.terminals().control(call, file, request, variadic);
  }
}

int32_t list_directory(SystemCall& call, Fd fd, Pointer buffer, Size size) {
  constexpr size_t record_size = 280;
  posix::File& directory = call.descriptors().file(fd);
  require((call.descriptors().get(fd).rights & right::fd_readdir) != 0, ENOTDIR);
  const std::span<char> target = call.bytes(buffer, std::min(size, Size{INT_MAX}));
  require(target.size() >= record_size, EINVAL);

  size_t used = 0;
  directory.list(directory.seek(0, SEEK_CUR), [&](const posix::DirectoryEntry& entry) {
    RecordWriter(call)
        .add<uint64_t>(entry.inode)
        .add<uint64_t>(entry.next)
        .add<uint16_t>(record_size)
        .add<uint8_t>(entry.type)
        .add_bytes(entry.name.substr(0, NAME_MAX))
        .pad_to(record_size)
        .write_to(buffer + used);
    used += record_size;
    directory.seek(static_cast<int64_t>(entry.next), SEEK_SET);
    return target.size() - used >= record_size;
  });
  return static_cast<int32_t>(used);
}

void stat_file(SystemCall& call, const Open<>& file, Pointer result) {
  write_stat(call, result, file->status());
}

void stat_volume_of_file(SystemCall& call, const Open<>& file, Size /*size*/, Pointer result) {
  write_statfs(call, result, file->volume_status());
}

void chmod_file(SystemCall& /*call*/, const Open<>& file, uint32_t mode) {
  file->set_mode(mode);
}

void chown_file(SystemCall& /*call*/, const Open<>& file, int32_t user, int32_t group) {
  if (file->find_descriptor()) {
    require_same_owner(user, group);
  }
}

void truncate_file(SystemCall& call, Fd fd, int64_t size) {
  const Descriptor& descriptor = call.descriptors().get(fd);
  require((descriptor.rights & right::fd_write) != 0, EINVAL);
  descriptor.file->resize(size);
}

void allocate(SystemCall& /*call*/, const Open<right::fd_write>& file, int32_t mode, int64_t offset,
              int64_t size) {
  require(mode == 0, ENOTSUP);
  file->allocate(offset, size);
}

void advise(SystemCall& /*call*/, const Open<>& file, int64_t offset, int64_t size,
            int32_t advice) {
  file->advise(offset, size, advice);
}

void sync_data(SystemCall& /*call*/, const Open<>& file) {
  file->sync(posix::Sync::data);
}

}  // namespace

std::span<const wasi::Binding> descriptor_calls() {
  static constexpr std::array calls = {
      bind<duplicate>("__syscall_dup"),
      bind<duplicate_onto>("__syscall_dup3"),
      bind<advise>("__syscall_fadvise64"),
      bind<advise>("__syscall_fadvise64_64"),
      bind<allocate>("__syscall_fallocate"),
      bind<chmod_file>("__syscall_fchmod"),
      bind<chown_file>("__syscall_fchown32"),
      bind<control_file>("__syscall_fcntl64"),
      bind<sync_data>("__syscall_fdatasync"),
      bind<stat_file>("__syscall_fstat64"),
      bind<stat_volume_of_file>("__syscall_fstatfs64"),
      bind<truncate_file>("__syscall_ftruncate64"),
      bind<list_directory>("__syscall_getdents64"),
      bind<control_device>("__syscall_ioctl"),
      bind<make_pipe>("__syscall_pipe"),
      bind<make_pipe_with>("__syscall_pipe2"),
  };
  return calls;
}

}  // namespace backstop::emscripten
