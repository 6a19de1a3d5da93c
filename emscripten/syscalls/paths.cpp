// The system calls that take a path.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <optional>

#include "emscripten/syscalls/encoding.h"
#include "emscripten/syscalls/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Descriptor;
using wasi::Fd;
using wasi::Follow;
using wasi::Pointer;
using wasi::require;
using wasi::Size;
namespace right = wasi::right;

constexpr auto working_directory = static_cast<Fd>(AT_FDCWD);

Follow follow_of(int32_t flags) {
  return (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Follow::no : Follow::yes;
}

// A path that is absolute, or relative to the working directory.
std::string read_path(const SystemCall& call, Fd base, Pointer address) {
  std::string path = call.path(address);
  require(!path.empty(), ENOENT);
  if (base == working_directory || path.starts_with('/')) {
    return path;
  }
  const std::string& directory = call.descriptors().get(base).guest_path;
  require(!directory.empty(), ENOTDIR);
  return directory + '/' + path;
}

// Whether the call is about the descriptor `base` itself.
bool lacks_path(const SystemCall& call, Fd base, Pointer path) {
  return base != working_directory && (path == Pointer::null || call.path(path).empty());
}

// Whether a grant, or a wider one, might have avoided the error.
bool is_denial(const Location& location, int error) {
  if (error == ENOENT) {
    return location.is_private && !is_within(location.guest_path, home_directory);
  }
  return error == wasi::not_capable || error == EROFS;
}

// Runs `action` on the location of `path`, and notes the path if it is denied.
template <typename Action>
auto at_path(const SystemCall& call, const std::string& path, Action action) {
  const Location location = call.files().locate(path);
  try {
    return action(location);
  } catch (const wasi::CallError& failure) {
    if (is_denial(location, failure.error)) {
      call.process().record_denial(path);
    }
    // Programs know no ENOTCAPABLE, and the user made no read-only file system.
    const bool is_refusal =
        failure.error == wasi::not_capable || (failure.error == EROFS && location.is_private);
    wasi::fail(is_refusal ? EACCES : failure.error);
  }
}

template <typename Action>
auto at_path(const SystemCall& call, Fd base, Pointer path, Action action) {
  return at_path(call, read_path(call, base, path), action);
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
  wasi::UniqueFd device(wasi::checked(::open(name.c_str(), mode | O_NONBLOCK | O_CLOEXEC)));
  return Descriptor{
      .file = std::make_shared<wasi::HostFile>(std::move(device), flags, wasi::Access::read_only),
      .rights = rights_of_mode(flags, right::of_stream | right::fd_read | right::fd_write)};
}

Descriptor open_path(const SystemCall& call, const std::string& path, int flags, mode_t mode) {
  if (std::optional<Descriptor> device = open_device(call, path, flags)) {
    return std::move(*device);
  }
  return at_path(call, path, [&](const Location& at) {
    Descriptor opened{at.root.open(at.path, flags, mode), rights_of_mode(flags, right::of_file)};
    if (dynamic_cast<wasi::Directory*>(opened.file.get()) != nullptr) {
      opened.rights |= right::fd_readdir;
      opened.guest_path = at.guest_path;
    }
    return opened;
  });
}

Fd open_at(SystemCall& call, Fd base, Pointer path, uint32_t guest_flags, Pointer variadic) {
  const int flags = host_open_flags(guest_flags);
  require((flags & O_ACCMODE) != O_ACCMODE, EINVAL);
  const bool has_mode = (flags & O_CREAT) != 0 && variadic != Pointer::null;
  const mode_t mode = has_mode ? call.load<uint32_t>(variadic) : 0;
  const Fd opened = call.descriptors().next_free();
  call.descriptors().replace(opened, open_path(call, read_path(call, base, path), flags, mode));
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
  const bool is_empty = may_be_empty && call.path(path).empty();
  const std::string name = is_empty ? "." : read_path(call, base, path);
  write_stat(call, result, status_of(call, name, follow_of(flags)));
}

void stat_path(SystemCall& call, Pointer path, Pointer result) {
  stat_at(call, working_directory, path, result, 0);
}

void stat_link(SystemCall& call, Pointer path, Pointer result) {
  stat_at(call, working_directory, path, result, AT_SYMLINK_NOFOLLOW);
}

void stat_volume(SystemCall& call, Pointer path, Size /*size*/, Pointer result) {
  at_path(call, working_directory, path, [&](const Location& at) {
    at.root.check_access(at.path, F_OK);
    write_statfs(call, result, at.root);
  });
}

void access_at(SystemCall& call, Fd base, Pointer address, int32_t mode, int32_t /*flags*/) {
  require((mode & ~(R_OK | W_OK | X_OK)) == 0, EINVAL);
  const std::string path = read_path(call, base, address);
  if (!open_device(call, path, O_RDONLY)) {
    at_path(call, path, [&](const Location& at) { at.root.check_access(at.path, mode); });
  }
}

int32_t readlink_at(SystemCall& call, Fd base, Pointer address, Pointer buffer, Size size) {
  const std::span<char> target = call.bytes(buffer, size);
  const std::string path = read_path(call, base, address);
  require(!target.empty() && !open_device(call, path, O_RDONLY), EINVAL);
  return at_path(call, path, [&](const Location& at) {
    return static_cast<int32_t>(at.root.read_link(at.path).copy(target.data(), target.size()));
  });
}

void mkdir_at(SystemCall& call, Fd base, Pointer path, uint32_t mode) {
  at_path(call, base, path, [&](const Location& at) { at.root.create_directory(at.path, mode); });
}

void symlink_at(SystemCall& call, Pointer target, Fd base, Pointer path) {
  at_path(call, base, path,
          [&](const Location& at) { at.root.create_symbolic_link(at.path, call.path(target)); });
}

void remove_at(SystemCall& call, Fd base, Pointer path, int32_t flags) {
  require(flags == 0 || flags == AT_REMOVEDIR, EINVAL);
  const auto remove = flags == 0 ? &wasi::Directory::unlink : &wasi::Directory::remove_directory;
  at_path(call, base, path, [&](const Location& at) { (at.root.*remove)(at.path); });
}

void remove_file(SystemCall& call, Pointer path) {
  remove_at(call, working_directory, path, 0);
}

void remove_directory(SystemCall& call, Pointer path) {
  remove_at(call, working_directory, path, AT_REMOVEDIR);
}

void rename_at(SystemCall& call, Fd base, Pointer path, Fd new_base, Pointer new_path) {
  // Each path is tried on its own, so that a denial names the right one.
  const std::string target = read_path(call, new_base, new_path);
  at_path(call, target, [](const Location& to) { to.root.check_changeable(to.path); });
  const Location to = call.files().locate(target);
  at_path(call, base, path,
          [&](const Location& from) { from.root.rename(from.path, to.root, to.path); });
}

void chmod_at(SystemCall& call, Fd base, Pointer path, uint32_t mode, int32_t flags) {
  at_path(call, base, path,
          [&](const Location& at) { at.root.set_mode(at.path, follow_of(flags), mode); });
}

void chmod_path(SystemCall& call, Pointer path, uint32_t mode) {
  chmod_at(call, working_directory, path, mode, 0);
}

void chown_at(SystemCall& call, Fd base, Pointer path, int32_t user, int32_t group, int32_t flags) {
  status_of(call, read_path(call, base, path), follow_of(flags));
  require_same_owner(user, group);
}

void utimens_at(SystemCall& call, Fd base, Pointer path, Pointer address, int32_t flags) {
  wasi::FileTimes times{};
  wasi::RecordReader reader(call, address);
  for (timespec& time : times) {
    time.tv_sec = address == Pointer::null ? 0 : reader.next<int64_t>();
    time.tv_nsec = address == Pointer::null ? UTIME_NOW : reader.next<int32_t>();
  }
  if (lacks_path(call, base, path)) {
    wasi::checked(::futimens(call.descriptors().file(base).writable_descriptor(), times.data()));
    return;
  }
  at_path(call, base, path,
          [&](const Location& at) { at.root.set_times(at.path, follow_of(flags), times); });
}

void truncate_path(SystemCall& call, Pointer path, int64_t size) {
  at_path(call, working_directory, path, [&](const Location& at) {
    wasi::checked(::ftruncate(at.root.open(at.path, O_WRONLY, 0)->writable_descriptor(), size));
  });
}

void change_directory(SystemCall& call, Pointer address) {
  const std::string path = read_path(call, working_directory, address);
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
          Return (*Function)(SystemCall&, Fd, Parameters...)>
struct InWorkingDirectory<Function> {
  static Return call(SystemCall& call, Parameters... arguments) {
    return Function(call, working_directory, arguments...);
  }
};

void rename_path(SystemCall& call, Pointer path, Pointer new_path) {
  rename_at(call, working_directory, path, working_directory, new_path);
}

void symlink_path(SystemCall& call, Pointer target, Pointer path) {
  symlink_at(call, target, working_directory, path);
}

void access_path(SystemCall& call, Pointer path, int32_t mode) {
  access_at(call, working_directory, path, mode, 0);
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
