// The fd_* functions.

#include <dirent.h>
#include <fcntl.h>

#include <array>
#include <utility>

#include "posix/error.h"
#include "wasi/preview1/encoding.h"
#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

void fd_read(Call& call, const Open<right::fd_read>& file, const IoVectors& buffers,
             Out<Size> size) {
  size.set(Size{file->read(buffers, std::nullopt, call)});
}

void fd_pread(Call& call, const Open<right::fd_read | right::fd_seek>& file,
              const IoVectors& buffers, uint64_t offset, Out<Size> size) {
  size.set(Size{file->read(buffers, host_offset(offset), call)});
}

void fd_write(Call& call, const Open<right::fd_write>& file, const IoVectors& buffers,
              Out<Size> size) {
  size.set(Size{file->write(buffers, std::nullopt, call)});
}

void fd_pwrite(Call& call, const Open<right::fd_write | right::fd_seek>& file,
               const IoVectors& buffers, uint64_t offset, Out<Size> size) {
  size.set(Size{file->write(buffers, host_offset(offset), call)});
}

template <Snapshot Version>
void fd_seek(Call& call, Fd fd, int64_t offset, uint32_t whence, Out<int64_t> position) {
  constexpr std::array origins = Version == Snapshot::unstable
                                     ? std::array{SEEK_CUR, SEEK_END, SEEK_SET}
                                     : std::array{SEEK_SET, SEEK_CUR, SEEK_END};
  require(whence < origins.size(), EINVAL);
  const int origin = origins.at(whence);
  const Rights needed = origin == SEEK_CUR && offset == 0 ? right::fd_tell : right::fd_seek;
  position.set(call.descriptors().file(fd, needed).seek(offset, origin));
}

void fd_tell(Call& /*call*/, const Open<right::fd_tell>& file, Out<int64_t> position) {
  position.set(file->seek(0, SEEK_CUR));
}

void fd_close(Call& call, Fd fd) {
  call.descriptors().close(fd);
}

void fd_renumber(Call& call, Fd from, Fd to) {
  DescriptorTable& table = call.descriptors();
  // Programs such as Yosys move a standard stream aside and back, so its number may be free.
  require(to <= Fd::error || table.find(to) != nullptr, EBADF);
  table.replace(to, std::exchange(table.get(from), {}));
}

void fd_sync(Call& /*call*/, const Open<right::fd_sync>& file) {
  file->sync(Sync::all);
}

void fd_datasync(Call& /*call*/, const Open<right::fd_datasync>& file) {
  file->sync(Sync::data);
}

void fd_advise(Call& /*call*/, const Open<right::fd_advise>& file, uint64_t offset, uint64_t size,
               uint32_t advice) {
  constexpr std::array kinds = {POSIX_FADV_NORMAL,   POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED,   POSIX_FADV_NOREUSE};
  require(advice < kinds.size(), EINVAL);
  file->advise(host_offset(offset), host_offset(size), kinds.at(advice));
}

void fd_allocate(Call& /*call*/, const Open<right::fd_allocate>& file, uint64_t offset,
                 uint64_t size) {
  file->allocate(host_offset(offset), host_offset(size));
}

void fd_fdstat_get(Call& call, Fd fd, Pointer result) {
  const Descriptor& descriptor = call.descriptors().get(fd);
  FileType type = file_type(descriptor.file->status().st_mode);
  // Emscripten's isatty takes every character device for a terminal.
  if (type == FileType::character_device && !descriptor.file->is_terminal()) {
    type = FileType::unknown;
  }
  RecordWriter(call)
      .add<FileType>(type)
      .add<uint16_t>(guest_status_flags(descriptor.file->flags()))
      .add<Rights>(descriptor.rights)
      .add<Rights>(descriptor.inheritable)
      .write_to(result);
}

void fd_fdstat_set_flags(Call& /*call*/, const Open<right::fd_fdstat_set_flags>& file,
                         uint32_t fdflags) {
  file->set_flags(host_status_flags(fdflags));
}

void fd_fdstat_set_rights(Call& call, Fd fd, Rights rights, Rights inheritable) {
  Descriptor& descriptor = call.descriptors().get(fd);
  require((rights & ~descriptor.rights) == 0, not_capable);
  require((inheritable & ~descriptor.inheritable) == 0, not_capable);
  descriptor.rights = rights;
  descriptor.inheritable = inheritable;
}

template <Snapshot Version>
void fd_filestat_get(Call& call, const Open<right::fd_filestat_get>& file, Pointer result) {
  write_filestat(call, result, file->status(), Version);
}

void fd_filestat_set_size(Call& /*call*/, const Open<right::fd_filestat_set_size>& file,
                          uint64_t size) {
  file->resize(host_offset(size));
}

void fd_filestat_set_times(Call& /*call*/, const Open<right::fd_filestat_set_times>& file,
                           Timestamp accessed, Timestamp modified, uint32_t fstflags) {
  file->set_times(host_file_times(accessed, modified, fstflags));
}

const std::string& preopened_name(const Call& call, Fd fd) {
  const Descriptor& descriptor = call.descriptors().get(fd);
  require(descriptor.is_preopened, EBADF);
  return descriptor.guest_path;
}

void fd_prestat_get(Call& call, Fd fd, Pointer result) {
  constexpr uint8_t directory_tag = 0;
  RecordWriter(call)
      .add<uint8_t>(directory_tag)
      .add<Size>(Size{preopened_name(call, fd).size()})
      .write_to(result);
}

void fd_prestat_dir_name(Call& call, Fd fd, Buffer buffer) {
  const std::string& name = preopened_name(call, fd);
  require(name.size() <= buffer.size(), ENAMETOOLONG);
  name.copy(buffer.data(), buffer.size());
}

// The last entry is cut off where the buffer ends, so only a buffer that is not full means the end.
void fd_readdir(Call& call, Fd fd, Buffer target, uint64_t cookie, Out<Size> used) {
  Directory& directory = call.descriptors().directory(fd, right::fd_readdir);
  std::span<char> room = target;
  directory.list(cookie, [&](const DirectoryEntry& entry) {
    RecordWriter record(call);
    record.add<uint64_t>(entry.next)
        .add<uint64_t>(entry.inode)
        .add<uint32_t>(entry.name.size())
        .add<FileType>(file_type(DTTOIF(entry.type)))
        .pad_to(sizeof(uint64_t))
        .add_bytes(entry.name);
    room = room.subspan(record.bytes().copy(room.data(), room.size()));
    return !room.empty();
  });
  used.set(Size{target.size() - room.size()});
}

}  // namespace

std::span<const Binding> descriptor_functions() {
  static constexpr std::array functions = {
      bind<fd_advise>("fd_advise"),
      bind<fd_allocate>("fd_allocate"),
      bind<fd_close>("fd_close"),
      bind<fd_datasync>("fd_datasync"),
      bind<fd_fdstat_get>("fd_fdstat_get"),
      bind<fd_fdstat_set_flags>("fd_fdstat_set_flags"),
      bind<fd_fdstat_set_rights>("fd_fdstat_set_rights"),
      bind<fd_filestat_get<Snapshot::preview1>>("fd_filestat_get"),
      bind<fd_filestat_set_size>("fd_filestat_set_size"),
      bind<fd_filestat_set_times>("fd_filestat_set_times"),
      bind<fd_pread>("fd_pread"),
      bind<fd_prestat_dir_name>("fd_prestat_dir_name"),
      bind<fd_prestat_get>("fd_prestat_get"),
      bind<fd_pwrite>("fd_pwrite"),
      bind<fd_read>("fd_read"),
      bind<fd_readdir>("fd_readdir"),
      bind<fd_renumber>("fd_renumber"),
      bind<fd_seek<Snapshot::preview1>>("fd_seek"),
      bind<fd_sync>("fd_sync"),
      bind<fd_tell>("fd_tell"),
      bind<fd_write>("fd_write"),
  };
  return functions;
}

std::span<const Binding> unstable_descriptor_functions() {
  static constexpr std::array functions = {
      bind<fd_filestat_get<Snapshot::unstable>>("fd_filestat_get"),
      bind<fd_seek<Snapshot::unstable>>("fd_seek"),
  };
  return functions;
}

}  // namespace backstop::wasi
