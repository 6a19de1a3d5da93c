// The system calls that take a path.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <optional>

#include "emscripten/system/encoding.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using posix::Descriptor;
using posix::Fd;
using posix::Follow;
using posix::require;
using wasi::bind;
using wasi::Buffer;
using wasi::CPath;
using wasi::Pointer;
using wasi::Size;
namespace right = posix::right;

constexpr auto working_directory = static_cast<Fd>(AT_FDCWD);

Follow follow_of(int32_t flags) {
  return (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Follow::no : Follow::yes;
}

// A path that is absolute, or relative to the working directory.
struct PathAt : std::string {
  using Arguments = wasi::MadeOf<Fd, Pointer>;
  PathAt(const wasi::Call& call, Fd base, Pointer address) : std::string(CPath(call, address)) {
    require(!empty(), ENOENT);
    if (base != working_directory && !starts_with('/')) {
      const std::string& directory = call.descriptors().get(base).guest_path;
      require(!directory.empty(), ENOTDIR);
      insert(0, directory + '/');
    }
  }
};

// The same, for a call that has no directory descriptor.
struct PathHere : PathAt {
  using Arguments = wasi::MadeOf<Pointer>;
  PathHere(const wasi::Call& call, Pointer address) : PathAt(call, working_directory, address) {}
};

// Whether the call is about the descriptor `base` itself.
bool lacks_path(const SystemCall& call, Fd base, Pointer path) {
  return base != working_directory && (path == Pointer::null || CPath(call, path).empty());
}

// Whether a grant, or a wider one, might have avoided the error.
bool is_denial(const Location& location, int error) {
  if (error == ENOENT) {
    return location.is_private && !is_within(location.guest_path, home_directory);
  }
  return error == posix::not_capable || error == EROFS;
}

// Runs `action` on the location of `path`, and notes the path if it is denied.
template <typename Action>
auto at_path(const SystemCall& call, const std::string& path, Action action) {
  const Location location = call.files().locate(path);
  try {
    return action(location);
  } catch (const posix::CallError& failure) {
    if (is_denial(location, failure.error)) {
      call.process().record_denial(path);
    }
    // Programs know no ENOTCAPABLE, and the user made no read-only file system.
    const bool is_refusal =
        failure.error == posix::not_capable || (failure.error == EROFS && location.is_private);
    posix::fail(is_refusal ? EACCES : failure.error);
  }
}

std::optional<Descriptor> open_device(const SystemCall& call, const std::string& path, int flags) {
  constexpr std::array<std::string_view, 3> streams = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  const std::string name = call.files().absolute(path);
  if (const auto* stream = std::ranges::find(streams, name); stream != streams.end()) {
    return call.descriptors().get(static_cast<Fd>(stream - streams.begin()));
  }
  const bool is_random = name == "/dev/random" || name == "/dev/urandom";
  if (!is_random && name != "/dev/null" && name != "/dev/zero") {
    return std::nullopt;
  }
  const int mode = is_random ? O_RDONLY : O_RDWR;
  posix::UniqueFd device(posix::checked(::open(name.c_str(), mode | O_NONBLOCK | O_CLOEXEC)));
  return Descriptor{
      .file = std::make_shared<posix::HostFile>(std::move(device), flags, posix::Access::read_only),
      .rights = rights_of_mode(flags, right::of_stream | right::fd_read | right::fd_write)};
}

Descriptor open_path(const SystemCall& call, const std::string& path, int flags, mode_t mode) {
  if (std::optional<Descriptor> device = open_device(call, path, flags)) {
    return std::move(*device);
  }
  return at_path(call, path, [&](const Location& at) {
    Descriptor opened{at.root.open(at.path, flags, mode), rights_of_mode(flags, right::of_file)};
    if (dynamic_cast<posix::Directory*>(opened.file.get()) != nullptr) {
      opened.rights |= right::fd_readdir;
      opened.guest_path = at.guest_path;
    }
    return opened;
  });
}

Fd open_at(SystemCall& call, const PathAt& path, uint32_t guest_flags, Pointer variadic) {
  const int flags = host_open_flags(guest_flags);
  require((flags & O_ACCMODE) != O_ACCMODE, EINVAL);
  const bool has_mode = (flags & O_CREAT) != 0 && variadic != Pointer::null;
  const mode_t mode = has_mode ? call.load<uint32_t>(variadic) : 0;
  const Fd opened = call.descriptors().next_free();
  call.descriptors().replace(opened, open_path(call, path, flags, mode));
  return opened;
}

struct stat status_of(const SystemCall& call, const std::string& path, Follow follow) {
  if (const std::optional<Descriptor> device = open_device(call, path, O_RDONLY)) {
    return device->file->status();
  }
  return at_path(call, path,
                 [&](const Location& at) { return at.root.status_of(at.path, follow); });
}

void stat_at(SystemCall& call, Fd base, Pointer path, Pointer result, int32_t flags) {
  const bool may_be_empty = (flags & AT_EMPTY_PATH) != 0;
  if (may_be_empty && lacks_path(call, base, path)) {
    write_stat(call, result, call.descriptors().file(base).status());
    return;
  }
  const bool is_empty = may_be_empty && CPath(call, path).empty();
  const std::string name = is_empty ? std::string(".") : PathAt(call, base, path);
  write_stat(call, result, status_of(call, name, follow_of(flags)));
}

void stat_path(SystemCall& call, const PathHere& path, Pointer result) {
  write_stat(call, result, status_of(call, path, Follow::yes));
}

void stat_link(SystemCall& call, const PathHere& path, Pointer result) {
  write_stat(call, result, status_of(call, path, Follow::no));
}

void stat_volume(SystemCall& call, const PathHere& path, Size /*size*/, Pointer result) {
  at_path(call, path, [&](const Location& at) {
    at.root.check_access(at.path, F_OK);
    write_statfs(call, result, at.root);
  });
}

void access_at(SystemCall& call, const PathAt& path, int32_t mode, int32_t /*flags*/) {
  require((mode & ~(R_OK | W_OK | X_OK)) == 0, EINVAL);
  if (!open_device(call, path, O_RDONLY)) {
    at_path(call, path, [&](const Location& at) { at.root.check_access(at.path, mode); });
  }
}

int32_t readlink_at(SystemCall& call, const PathAt& path, Buffer target) {
  require(!target.empty() && !open_device(call, path, O_RDONLY), EINVAL);
  return at_path(call, path, [&](const Location& at) {
    return static_cast<int32_t>(at.root.read_link(at.path).copy(target.data(), target.size()));
  });
}

void mkdir_at(SystemCall& call, const PathAt& path, uint32_t mode) {
  at_path(call, path, [&](const Location& at) { at.root.create_directory(at.path, mode); });
}

void symlink_at(SystemCall& call, const CPath& target, const PathAt& path) {
  at_path(call, path, [&](const Location& at) { at.root.create_symbolic_link(at.path, target); });
}

void remove_at(SystemCall& call, const PathAt& path, int32_t flags) {
  require(flags == 0 || flags == AT_REMOVEDIR, EINVAL);
  const auto remove = flags == 0 ? &posix::Directory::unlink : &posix::Directory::remove_directory;
  at_path(call, path, [&](const Location& at) { (at.root.*remove)(at.path); });
}

void remove_file(SystemCall& call, const PathHere& path) {
  remove_at(call, path, 0);
}

void remove_directory(SystemCall& call, const PathHere& path) {
  remove_at(call, path, AT_REMOVEDIR);
}

void rename_at(SystemCall& call, const PathAt& path, const PathAt& target) {
  // Each path is tried on its own, so that a denial names the right one.
  at_path(call, target, [](const Location& to) { to.root.check_changeable(to.path); });
  const Location to = call.files().locate(target);
  at_path(call, path, [&](const Location& from) { from.root.rename(from.path, to.root, to.path); });
}

void chmod_at(SystemCall& call, const PathAt& path, uint32_t mode, int32_t flags) {
  at_path(call, path,
          [&](const Location& at) { at.root.set_mode(at.path, follow_of(flags), mode); });
}

void chmod_path(SystemCall& call, const PathHere& path, uint32_t mode) {
  chmod_at(call, path, mode, 0);
}

void chown_at(SystemCall& call, const PathAt& path, int32_t user, int32_t group, int32_t flags) {
  status_of(call, path, follow_of(flags));
  require_same_owner(user, group);
}

void utimens_at(SystemCall& call, Fd base, Pointer path, Pointer address, int32_t flags) {
  posix::FileTimes times{};
  wasi::RecordReader reader(call, address);
  for (timespec& time : times) {
    time.tv_sec = address == Pointer::null ? 0 : reader.next<int64_t>();
    time.tv_nsec = address == Pointer::null ? UTIME_NOW : reader.next<int32_t>();
  }
  if (lacks_path(call, base, path)) {
    posix::checked(::futimens(call.descriptors().file(base).writable_descriptor(), times.data()));
    return;
  }
  at_path(call, PathAt(call, base, path),
          [&](const Location& at) { at.root.set_times(at.path, follow_of(flags), times); });
}

void truncate_path(SystemCall& call, const PathHere& path, int64_t size) {
  at_path(call, path, [&](const Location& at) {
    posix::checked(::ftruncate(at.root.open(at.path, O_WRONLY, 0)->writable_descriptor(), size));
  });
}

void change_directory(SystemCall& call, const PathHere& path) {
  at_path(call, path, [&](const Location& at) { at.root.check_access(at.path + "/.", F_OK); });
  call.files().set_working_directory(path);
}

void change_to_open_directory(SystemCall& call, Fd fd) {
  const std::string& path = call.descriptors().get(fd).guest_path;
  require(!path.empty(), ENOTDIR);
  call.files().set_working_directory(path);
}

int32_t get_working_directory(SystemCall& call, Pointer buffer, Size size) {
  const std::string path = call.files().working_directory() + '\0';
  require(size != Size{0}, EINVAL);
  require(size >= Size{path.size()}, ERANGE);
  call.write(buffer, path);
  return static_cast<int32_t>(path.size());
}

// Early 3.1 releases had these calls without a directory descriptor.
template <auto Function>
struct InWorkingDirectory;

template <typename Return, typename... Parameters,
          Return (*Function)(SystemCall&, const PathAt&, Parameters...)>
struct InWorkingDirectory<Function> {
  static Return call(SystemCall& call, const PathHere& path, Parameters... arguments) {
    return Function(call, path, arguments...);
  }
};

void rename_path(SystemCall& call, const PathHere& path, const PathHere& target) {
  rename_at(call, path, target);
}

void symlink_path(SystemCall& call, const CPath& target, const PathHere& path) {
  symlink_at(call, target, path);
}

void access_path(SystemCall& call, const PathHere& path, int32_t mode) {
  access_at(call, path, mode, 0);
}

}  // namespace

std::span<const wasi::Binding> path_calls() {
  static constexpr std::array calls = {
      bind<change_directory>("__syscall_chdir"),
      bind<chmod_path>("__syscall_chmod"),
      bind<access_at>("__syscall_faccessat"),
      bind<change_to_open_directory>("__syscall_fchdir"),
      bind<chmod_at>("__syscall_fchmodat2"),
      bind<chown_at>("__syscall_fchownat"),
      bind<get_working_directory>("__syscall_getcwd"),
      bind<stat_link>("__syscall_lstat64"),
      bind<mkdir_at>("__syscall_mkdirat"),
      bind<stat_at>("__syscall_newfstatat"),
      bind<open_at>("__syscall_openat"),
      bind<readlink_at>("__syscall_readlinkat"),
      bind<rename_at>("__syscall_renameat"),
      bind<remove_directory>("__syscall_rmdir"),
      bind<stat_path>("__syscall_stat64"),
      bind<stat_volume>("__syscall_statfs64"),
      bind<symlink_at>("__syscall_symlinkat"),
      bind<truncate_path>("__syscall_truncate64"),
      bind<remove_at>("__syscall_unlinkat"),
      bind<utimens_at>("__syscall_utimensat"),
      // The names in 3.1 releases.
      bind<access_path>("__syscall_access"),
      bind<stat_at>("__syscall_fstatat64"),
      bind<InWorkingDirectory<mkdir_at>::call>("__syscall_mkdir"),
      bind<InWorkingDirectory<open_at>::call>("__syscall_open"),
      bind<InWorkingDirectory<readlink_at>::call>("__syscall_readlink"),
      bind<rename_path>("__syscall_rename"),
      bind<symlink_path>("__syscall_symlink"),
      bind<remove_file>("__syscall_unlink"),
  };
  return calls;
}

}  // namespace backstop::emscripten
