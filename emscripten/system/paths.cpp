// The system calls that take a path.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "emscripten/system/encoding.h"
#include "emscripten/system/system.h"
#include "posix/open_flags.h"
#include "posix/tree/changes.h"

namespace backstop::emscripten {
namespace {

using posix::Descriptor;
using posix::Entry;
using posix::Fd;
using posix::Folder;
using posix::Follow;
using posix::require;
using wasi::bind;
using wasi::Buffer;
using wasi::CPath;
using wasi::Pointer;
using wasi::Size;

constexpr auto working_directory = static_cast<Fd>(AT_FDCWD);

Follow follow_of(int32_t flags) {
  return (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Follow::no : Follow::yes;
}

// A path, and the directory in which it begins unless it is absolute.
struct PathAt {
  using Arguments = wasi::MadeOf<Fd, Pointer>;
  PathAt(const SystemCall& call, Fd base, std::string path) : text(std::move(path)) {
    require(!text.empty(), ENOENT);
    const bool needs_base = base != working_directory && !text.starts_with('/');
    start =
        needs_base ? posix::place_of(call.descriptors().get(base)) : call.files().start_of(text);
  }
  PathAt(const wasi::Call& call, Fd base, Pointer address)
      : PathAt(static_cast<const SystemCall&>(call), base, CPath(call, address)) {}

  std::string text;
  posix::Place start;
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

// Runs `action` on the entry for `path`, and notes the path if a grant might have avoided an error.
template <typename Action>
auto at_path(const SystemCall& call, const PathAt& path, Follow follow, Action action) {
  posix::Walk walk{call.files().tree(), path.start};
  try {
    return action(walk.resolve(path.text, follow));
  } catch (const posix::CallError& failure) {
    const bool is_missing =
        failure.error == ENOENT && walk.is_in_memory() && !path.text.starts_with(home_directory);
    if (is_missing || failure.error == EROFS) {
      call.process().record_denial(path.text);
    }
    throw;
  }
}

// For a call that only looks at or changes what is there. A trailing slash follows a link.
template <typename Action>
auto at_existing(const SystemCall& call, const PathAt& path, Follow follow, Action action) {
  return at_path(call, path, path.text.ends_with('/') ? Follow::yes : follow,
                 [&](const Entry& entry) {
                   posix::check_trailing_slash(entry);
                   return action(*entry.folder, entry.name);
                 });
}

// For a call that gives a file a new name. A denial of that is noted here, and not blamed on the
// old.
Entry destination(const SystemCall& call, const PathAt& path) {
  return at_path(call, path, Follow::no, [](const Entry& entry) {
    entry.folder->check_access(".", W_OK);
    return entry;
  });
}

mode_t masked(const SystemCall& call, mode_t mode) {
  return mode & ALLPERMS & ~call.files().creation_mask();
}

Descriptor open_path(const SystemCall& call, const PathAt& path, int flags, mode_t mode) {
  const bool is_exclusive = (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0;
  const bool follows = ((flags & O_NOFOLLOW) == 0 && !is_exclusive) || path.text.ends_with('/');
  return at_path(call, path, follows ? Follow::yes : Follow::no,
                 [&](const Entry& entry) { return posix::open(entry, flags, masked(call, mode)); });
}

Fd open_at(SystemCall& call, const PathAt& path, uint32_t guest_flags, Pointer variadic) {
  const int flags = posix::host_open_flags(guest_flags);
  require((flags & O_ACCMODE) != O_ACCMODE, EINVAL);
  const bool has_mode = (flags & O_CREAT) != 0 && variadic != Pointer::null;
  const mode_t mode = has_mode ? call.load<uint32_t>(variadic) : 0;
  const Fd opened = call.descriptors().next_free();
  call.descriptors().replace(opened, open_path(call, path, flags, mode));
  return opened;
}

struct stat status_of(const SystemCall& call, const PathAt& path, Follow follow) {
  return at_existing(call, path, follow, std::mem_fn(&Folder::status_of));
}

void stat_at(SystemCall& call, Fd base, Pointer path, Pointer result, int32_t flags) {
  const bool may_be_empty = (flags & AT_EMPTY_PATH) != 0;
  if (may_be_empty && lacks_path(call, base, path)) {
    write_stat(call, result, call.descriptors().file(base).status());
    return;
  }
  const bool is_empty = may_be_empty && CPath(call, path).empty();
  const PathAt at = is_empty ? PathAt(call, base, ".") : PathAt(call, base, path);
  write_stat(call, result, status_of(call, at, follow_of(flags)));
}

void stat_path(SystemCall& call, const PathHere& path, Pointer result) {
  write_stat(call, result, status_of(call, path, Follow::yes));
}

void stat_link(SystemCall& call, const PathHere& path, Pointer result) {
  write_stat(call, result, status_of(call, path, Follow::no));
}

void stat_volume(SystemCall& call, const PathHere& path, Size /*size*/, Pointer result) {
  at_existing(call, path, Follow::yes, [&](Folder& folder, const std::string& name) {
    folder.check_access(name, F_OK);
    write_statfs(call, result, folder.volume_status());
  });
}

void access_at(SystemCall& call, const PathAt& path, int32_t mode, int32_t /*flags*/) {
  require((mode & ~(R_OK | W_OK | X_OK)) == 0, EINVAL);
  at_existing(call, path, Follow::yes,
              [&](Folder& folder, const std::string& name) { folder.check_access(name, mode); });
}

int32_t readlink_at(SystemCall& call, const PathAt& path, Buffer target) {
  require(!target.empty(), EINVAL);
  return at_existing(call, path, Follow::no, [&](Folder& folder, const std::string& name) {
    const std::optional<std::string> link = folder.find_link(name);
    if (!link) {
      folder.status_of(name);
      posix::fail(EINVAL);
    }
    return static_cast<int32_t>(link->copy(target.data(), target.size()));
  });
}

void mknod_at(SystemCall& call, const PathAt& path, uint32_t mode, uint32_t device) {
  constexpr std::array<mode_t, 5> types{S_IFREG, S_IFIFO, S_IFCHR, S_IFBLK, S_IFSOCK};
  const mode_t type = (mode & S_IFMT) == 0 ? S_IFREG : mode & S_IFMT;
  require(std::ranges::count(types, type) != 0, EINVAL);
  at_path(call, path, Follow::no,
          [&](const Entry& entry) { posix::create(entry, type | masked(call, mode), device); });
}

void mkdir_at(SystemCall& call, const PathAt& path, uint32_t mode) {
  at_path(call, path, Follow::no,
          [&](const Entry& entry) { posix::create(entry, S_IFDIR | masked(call, mode), 0); });
}

void symlink_at(SystemCall& call, const CPath& target, const PathAt& path) {
  at_path(call, path, Follow::no,
          [&](const Entry& entry) { posix::create_symbolic_link(entry, target); });
}

void link_at(SystemCall& call, const PathAt& path, const PathAt& target, int32_t flags) {
  const Entry to = destination(call, target);
  require(!to.wants_directory, ENOENT);
  at_existing(
      call, path, (flags & AT_SYMLINK_FOLLOW) != 0 ? Follow::yes : Follow::no,
      [&](Folder& folder, const std::string& name) { folder.link(name, *to.folder, to.name); });
}

void remove_at(SystemCall& call, const PathAt& path, int32_t flags) {
  require(flags == 0 || flags == AT_REMOVEDIR, EINVAL);
  at_path(call, path, Follow::no, [&](const Entry& entry) {
    if (flags == 0) {
      posix::unlink(entry);
      return;
    }
    // POSIX allows this refusal, and programs have met it under Node.
    require(!entry.folder->is_in_memory() || entry.path != call.files().working_directory().path,
            EBUSY);
    posix::remove_directory(call.files().tree(), entry);
  });
}

void remove_file(SystemCall& call, const PathHere& path) {
  remove_at(call, path, 0);
}

void remove_directory(SystemCall& call, const PathHere& path) {
  remove_at(call, path, AT_REMOVEDIR);
}

void rename_at(SystemCall& call, const PathAt& path, const PathAt& target) {
  const Entry to = destination(call, target);
  at_path(call, path, Follow::no, [&](const Entry& from) {
    // As under Node, the root is refused like any folder above the other path, and not as busy.
    posix::require(from.path != "/", EINVAL);
    posix::require(to.path != "/", ENOTEMPTY);
    posix::rename(call.files().tree(), from, to, call);
  });
}

void chmod_at(SystemCall& call, const PathAt& path, uint32_t mode, int32_t flags) {
  at_existing(call, path, follow_of(flags),
              [&](Folder& folder, const std::string& name) { folder.set_mode(name, mode); });
}

void chmod_following(SystemCall& call, const PathAt& path, uint32_t mode, Pointer /*variadic*/) {
  chmod_at(call, path, mode, 0);
}

void chmod_path(SystemCall& call, const PathHere& path, uint32_t mode) {
  chmod_at(call, path, mode, 0);
}

void chown_at(SystemCall& call, const PathAt& path, int32_t user, int32_t group, int32_t flags) {
  at_existing(call, path, follow_of(flags), [&](Folder& folder, const std::string& name) {
    folder.status_of(name);
    if (!folder.is_in_memory()) {
      require_same_owner(user, group);
    }
  });
}

template <Follow Follows>
void chown_path(SystemCall& call, const PathHere& path, int32_t user, int32_t group) {
  chown_at(call, path, user, group, Follows == Follow::yes ? 0 : AT_SYMLINK_NOFOLLOW);
}

void utimens_at(SystemCall& call, Fd base, Pointer path, Pointer address, int32_t flags) {
  const posix::FileTimes times = read_file_times(call, address);
  if (lacks_path(call, base, path)) {
    call.descriptors().file(base).set_times(times);
    return;
  }
  at_existing(call, PathAt(call, base, path), follow_of(flags),
              [&](Folder& folder, const std::string& name) { folder.set_times(name, times); });
}

void truncate_path(SystemCall& call, const PathHere& path, int64_t size) {
  require(size >= 0, EINVAL);
  open_path(call, path, O_WRONLY, 0).file->resize(size);
}

void change_directory(SystemCall& call, const PathHere& path) {
  at_path(call, path, Follow::yes,
          [&](const Entry& entry) { call.files().set_working_directory(entry.enter()); });
}

void change_to_open_directory(SystemCall& call, Fd fd) {
  call.files().set_working_directory(posix::place_of(call.descriptors().get(fd)));
}

int32_t get_working_directory(SystemCall& call, Pointer buffer, Size size) {
  posix::Walk walk{call.files().tree(), call.files().working_directory()};
  const std::string path = walk.true_path() + '\0';
  require(size != Size{0}, EINVAL);
  require(size >= Size{path.size()}, ERANGE);
  call.write(buffer, path);
  return static_cast<int32_t>(path.size());
}

uint32_t exchange_creation_mask(SystemCall& call, uint32_t mask) {
  const mode_t old = call.files().creation_mask();
  call.files().set_creation_mask(mask);
  return old;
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
      bind<link_at>("__syscall_linkat"),
      bind<stat_link>("__syscall_lstat64"),
      bind<mkdir_at>("__syscall_mkdirat"),
      bind<mknod_at>("__syscall_mknodat"),
      bind<stat_at>("__syscall_newfstatat"),
      bind<open_at>("__syscall_openat"),
      bind<readlink_at>("__syscall_readlinkat"),
      bind<rename_at>("__syscall_renameat"),
      bind<remove_directory>("__syscall_rmdir"),
      bind<stat_path>("__syscall_stat64"),
      bind<stat_volume>("__syscall_statfs64"),
      bind<symlink_at>("__syscall_symlinkat"),
      bind<truncate_path>("__syscall_truncate64"),
      bind<exchange_creation_mask>("__syscall_umask"),
      bind<remove_at>("__syscall_unlinkat"),
      bind<utimens_at>("__syscall_utimensat"),
      // The names in 3.1 releases.
      bind<access_path>("__syscall_access"),
      bind<chown_path<Follow::yes>>("__syscall_chown32"),
      bind<chmod_following>("__syscall_fchmodat"),
      bind<stat_at>("__syscall_fstatat64"),
      bind<chown_path<Follow::no>>("__syscall_lchown32"),
      bind<InWorkingDirectory<mknod_at>::call>("__syscall_mknod"),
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
