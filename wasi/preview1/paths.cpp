// The path_* functions. Directory confines each path; these check rights and convert arguments.

#include <fcntl.h>

#include <array>
#include <utility>

#include "posix/error.h"
#include "wasi/preview1/encoding.h"
#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

Follow follow_of(uint32_t lookupflags) {
  constexpr uint32_t symlink_follow = 1;
  require(lookupflags <= symlink_follow, EINVAL);
  return lookupflags == symlink_follow ? Follow::yes : Follow::no;
}

// A path, and the descriptor of the directory in which it begins.
struct PathAt {
  using Arguments = MadeOf<Fd, Pointer, Size>;
  PathAt(const Call& call, Fd directory, Pointer address, Size size)
      : fd(directory), path(call, address, size) {}

  Fd fd;
  Path path;
};

// The same, with the lookup flags that some calls pass between the two.
struct LookupAt : PathAt {
  using Arguments = MadeOf<Fd, uint32_t, Pointer, Size>;
  LookupAt(const Call& call, Fd directory, uint32_t lookupflags, Pointer address, Size size)
      : PathAt(call, directory, address, size), follow(follow_of(lookupflags)) {}

  Follow follow;
};

// Runs `action` on a directory and a path in it, and notes the path if the grant is why it fails.
template <typename Action>
void at_path(Call& call, const PathAt& at, Rights needed, Action action) {
  const Directory& directory = call.descriptors().directory(at.fd, needed);
  const std::string& path = at.path;
  try {
    action(directory, path);
  } catch (const CallError& failure) {
    if (failure.error == not_capable || failure.error == EROFS) {
      const std::string& base = call.descriptors().get(at.fd).guest_path;
      const bool stands_alone = base.empty() || path.starts_with('/');
      call.process().record_denial(stands_alone ? path
                                                : base + (base.ends_with('/') ? "" : "/") + path);
    }
    throw;
  }
}

int access_mode(Rights rights) {
  if ((rights & right::writing) == 0) {
    return O_RDONLY;
  }
  return (rights & (right::fd_read | right::fd_readdir)) == 0 ? O_WRONLY : O_RDWR;
}

void path_open(Call& call, const LookupAt& at, uint32_t oflags, Rights rights, Rights inheritable,
               uint32_t fdflags, Out<Fd> result) {
  DescriptorTable& table = call.descriptors();
  int flags = host_open_flags(oflags) | host_status_flags(fdflags) | access_mode(rights);
  flags |= at.follow == Follow::no ? O_NOFOLLOW : 0;
  Rights needed = right::path_open;
  needed |= (flags & O_CREAT) != 0 ? right::path_create_file : right::none;
  needed |= (flags & O_TRUNC) != 0 ? right::path_filestat_set_size : right::none;

  at_path(call, at, needed, [&](const Directory& directory, const auto& path) {
    const Rights allowed = table.get(at.fd).inheritable;
    require(((rights | inheritable) & right::all & ~right::of_socket & ~allowed) == 0, not_capable);
    const Fd opened = table.next_free();
    std::shared_ptr<File> file = directory.open(path, flags, DEFFILEMODE);
    const bool is_directory = dynamic_cast<Directory*>(file.get()) != nullptr;
    table.replace(opened, {.file = std::move(file),
                           .rights = rights & (is_directory ? right::of_directory : right::of_file),
                           .inheritable = is_directory ? inheritable & allowed : right::none});
    result.set(opened);
  });
}

void path_create_directory(Call& call, const PathAt& at) {
  at_path(call, at, right::path_create_directory, [](const Directory& directory, const auto& path) {
    directory.create_directory(path, permission_bits);
  });
}

void path_remove_directory(Call& call, const PathAt& at) {
  at_path(call, at, right::path_remove_directory, std::mem_fn(&Directory::remove_directory));
}

void path_unlink_file(Call& call, const PathAt& at) {
  at_path(call, at, right::path_unlink_file, std::mem_fn(&Directory::unlink));
}

template <Snapshot Version>
void path_filestat_get(Call& call, const LookupAt& at, Pointer result) {
  at_path(call, at, right::path_filestat_get, [&](const Directory& directory, const auto& path) {
    write_filestat(call, result, directory.status_of(path, at.follow), Version);
  });
}

void path_filestat_set_times(Call& call, const LookupAt& at, Timestamp accessed, Timestamp modified,
                             uint32_t fstflags) {
  const FileTimes times = host_file_times(accessed, modified, fstflags);
  at_path(call, at, right::path_filestat_set_times,
          [&](const Directory& directory, const auto& path) {
            directory.set_times(path, at.follow, times);
          });
}

void path_readlink(Call& call, const PathAt& at, Buffer target, Out<Size> used) {
  at_path(call, at, right::path_readlink, [&](const Directory& directory, const auto& path) {
    used.set(Size{directory.read_link(path).copy(target.data(), target.size())});
  });
}

void path_symlink(Call& call, const Path& target, const PathAt& at) {
  at_path(call, at, right::path_symlink, [&](const Directory& directory, const auto& path) {
    directory.check_changeable(path);
    // The guest could never follow it, and to the host it would mean another file.
    require(!target.starts_with('/'), EPERM);
    directory.create_symbolic_link(path, target);
  });
}

// The directory of a new name. A denial of that name is noted here, and so not blamed on the old.
const Directory& destination(Call& call, const PathAt& at, Rights needed) {
  at_path(call, at, needed, std::mem_fn(&Directory::check_changeable));
  return call.descriptors().directory(at.fd, needed);
}

void path_link(Call& call, const LookupAt& at, const PathAt& target) {
  const Directory& to = destination(call, target, right::path_link_target);
  at_path(call, at, right::path_link_source, [&](const Directory& from, const auto& path) {
    from.link(path, at.follow, to, target.path);
  });
}

void path_rename(Call& call, const PathAt& at, const PathAt& target) {
  const Directory& to = destination(call, target, right::path_rename_target);
  at_path(call, at, right::path_rename_source,
          [&](const Directory& from, const auto& path) { from.rename(path, to, target.path); });
}

}  // namespace

std::span<const Binding> path_functions() {
  static constexpr std::array functions = {
      bind<path_create_directory>("path_create_directory"),
      bind<path_filestat_get<Snapshot::preview1>>("path_filestat_get"),
      bind<path_filestat_set_times>("path_filestat_set_times"),
      bind<path_link>("path_link"),
      bind<path_open>("path_open"),
      bind<path_readlink>("path_readlink"),
      bind<path_remove_directory>("path_remove_directory"),
      bind<path_rename>("path_rename"),
      bind<path_symlink>("path_symlink"),
      bind<path_unlink_file>("path_unlink_file"),
  };
  return functions;
}

std::span<const Binding> unstable_path_functions() {
  static constexpr std::array functions = {
      bind<path_filestat_get<Snapshot::unstable>>("path_filestat_get"),
  };
  return functions;
}

}  // namespace backstop::wasi
