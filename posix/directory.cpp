#include "posix/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// The kernel answers EAGAIN when a rename anywhere leaves it unsure that a ".." stayed beneath.
constexpr int resolution_attempts = 256;

int try_open_beneath(int directory, const char* path, int flags, mode_t mode) {
  open_how how{};
  how.flags = static_cast<unsigned>(flags | O_CLOEXEC);
  how.mode = (flags & O_CREAT) != 0 ? mode & permission_bits : 0;
  how.resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS;
  long result = -1;
  for (int attempt = 0; attempt < resolution_attempts; ++attempt) {
    result = retry([&] { return ::syscall(SYS_openat2, directory, path, &how, sizeof how); });
    if (result >= 0 || errno != EAGAIN) {
      break;
    }
  }
  return static_cast<int>(result);
}

UniqueFd open_beneath(int directory, const std::string& path, int flags, mode_t mode = 0) {
  UniqueFd opened(try_open_beneath(directory, path.c_str(), flags, mode));
  require(opened.is_open(), errno == EXDEV ? not_capable : errno);
  return opened;
}

struct stat status_of_open(const UniqueFd& file) {
  struct stat status {};
  checked(::fstat(file.get(), &status));
  return status;
}

// A name for exactly the file that `file` refers to, for calls that take no O_PATH descriptor.
std::string name_in_proc(int file) {
  return "/proc/thread-self/fd/" + std::to_string(file);
}

std::optional<std::string> try_read_link(int directory, const std::string& name) {
  std::array<char, PATH_MAX> target;  // NOLINT(cppcoreguidelines-pro-type-member-init): output.
  const ssize_t size = ::readlinkat(directory, name.c_str(), target.data(), target.size());
  return size < 0 ? std::nullopt : std::optional{std::string(target.data(), size)};
}

}  // namespace

std::shared_ptr<Directory> Directory::open_root(const std::string& host_path, Access access) {
  UniqueFd root(
      checked(::open(host_path.c_str(), O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC)));
  return std::make_shared<Directory>(std::move(root), access);
}

UniqueFd Directory::resolve(const std::string& path, Follow follow) const {
  return open_beneath(descriptor(), path, follow == Follow::yes ? O_PATH : O_PATH | O_NOFOLLOW);
}

Directory::Entry Directory::entry_to_change(const std::string& path) const {
  require_writable();
  require(!path.empty(), ENOENT);
  require(path.front() != '/', not_capable);

  // The name keeps its trailing slashes, which tell the kernel that it must be a directory.
  const size_t end = path.find_last_not_of('/') + 1;
  const size_t start = path.rfind('/', end - 1) + 1;
  if (path.compare(start, end - start, "..") == 0) {
    return {resolve(path, Follow::yes), "."};
  }
  return {resolve(path.substr(0, start) + ".", Follow::yes), path.substr(start)};
}

std::shared_ptr<File> Directory::open(const std::string& path, int flags, mode_t mode) const {
  if ((flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) != 0) {
    require_writable();
  }
  UniqueFd opened = open_beneath(descriptor(), path, flags | O_NONBLOCK | O_NOCTTY, mode);
  if (S_ISDIR(status_of_open(opened).st_mode)) {
    return std::make_shared<Directory>(std::move(opened), access());
  }
  return std::make_shared<HostFile>(std::move(opened), flags, access());
}

std::shared_ptr<Directory> Directory::enter(const std::string& name) const {
  return std::make_shared<Directory>(
      open_beneath(descriptor(), name, O_PATH | O_DIRECTORY | O_NOFOLLOW), access());
}

std::optional<std::string> Directory::find_link(const std::string& name) const {
  require(name.find('/') == std::string::npos, not_capable);
  return try_read_link(descriptor(), name);
}

std::string Directory::host_path() const {
  return try_read_link(AT_FDCWD, name_in_proc(descriptor())).value_or("");
}

struct stat Directory::status_of(const std::string& path, Follow follow) const {
  return status_of_open(resolve(path, follow));
}

std::string Directory::read_link(const std::string& path) const {
  const UniqueFd link = resolve(path, Follow::no);
  std::optional<std::string> target = try_read_link(link.get(), "");
  if (!target) {
    fail(EINVAL);
  }
  return std::move(*target);
}

void Directory::check_access(const std::string& path, int mode) const {
  const UniqueFd file = resolve(path, Follow::yes);
  if ((mode & W_OK) != 0) {
    require_writable();
  }
  if (mode != F_OK) {
    checked(::faccessat(file.get(), "", mode, AT_EMPTY_PATH | AT_EACCESS));
  }
}

void Directory::check_changeable(const std::string& path) const {
  static_cast<void>(entry_to_change(path));
}

void Directory::create_directory(const std::string& path, mode_t mode) const {
  // Programs create each parent of a path and go on after EEXIST, also through read-only ones.
  if (access() == Access::read_only) {
    require(!UniqueFd(try_open_beneath(descriptor(), path.c_str(), O_PATH, 0)).is_open(), EEXIST);
  }
  const Entry entry = entry_to_change(path);
  checked(::mkdirat(entry.parent.get(), entry.name.c_str(), mode & permission_bits));
}

void Directory::create_node(const std::string& path, mode_t mode) const {
  const Entry entry = entry_to_change(path);
  require(S_ISREG(mode) || S_ISFIFO(mode), EPERM);
  checked(::mknodat(entry.parent.get(), entry.name.c_str(), mode & (S_IFMT | permission_bits), 0));
}

void Directory::create_symbolic_link(const std::string& path, const std::string& target) const {
  const Entry entry = entry_to_change(path);
  checked(::symlinkat(target.c_str(), entry.parent.get(), entry.name.c_str()));
}

void Directory::remove_directory(const std::string& path) const {
  const Entry entry = entry_to_change(path);
  checked(::unlinkat(entry.parent.get(), entry.name.c_str(), AT_REMOVEDIR));
}

void Directory::unlink(const std::string& path) const {
  const Entry entry = entry_to_change(path);
  checked(::unlinkat(entry.parent.get(), entry.name.c_str(), 0));
}

void Directory::rename(const std::string& path, const Directory& to,
                       const std::string& new_path) const {
  const Entry source = entry_to_change(path);
  const Entry target = to.entry_to_change(new_path);
  checked(::renameat(source.parent.get(), source.name.c_str(), target.parent.get(),
                     target.name.c_str()));
}

void Directory::link(const std::string& path, Follow follow, const Directory& to,
                     const std::string& new_path) const {
  // A second name elsewhere would be a way to write to a read-only file.
  require_writable();
  // linkat itself would follow a symbolic link before a trailing slash, without confinement.
  const UniqueFd source = resolve(path, follow);
  const Entry target = to.entry_to_change(new_path);
  checked(::linkat(AT_FDCWD, name_in_proc(source.get()).c_str(), target.parent.get(),
                   target.name.c_str(), AT_SYMLINK_FOLLOW));
}

void Directory::set_times(const std::string& path, Follow follow, const FileTimes& times) const {
  require_writable();
  checked(::utimensat(resolve(path, follow).get(), "", times.data(), AT_EMPTY_PATH));
}

void Directory::set_mode(const std::string& path, Follow follow, mode_t mode) const {
  require_writable();
  const UniqueFd file = resolve(path, follow);
  require(!S_ISLNK(status_of_open(file).st_mode), ENOTSUP);
  checked(::chmod(name_in_proc(file.get()).c_str(), mode & permission_bits));
}

void Directory::list(uint64_t start, const std::function<bool(const DirectoryEntry&)>& visit) {
  constexpr size_t batch_size = 4096;
  alignas(dirent64) std::array<char, batch_size + sizeof(dirent64)> batch{};

  uint64_t position = std::min<uint64_t>(start, host_offsets_.size() - 1);
  HostFile::seek(host_offsets_[position], SEEK_SET);
  while (const ssize_t size = checked(::getdents64(descriptor(), batch.data(), batch_size))) {
    for (ssize_t offset = 0; offset < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(&batch[offset]);
      offset += entry.d_reclen;
      if (++position == host_offsets_.size()) {
        host_offsets_.emplace_back();
      }
      host_offsets_[position] = entry.d_off;
      if (position > start && !visit({&entry.d_name[0], entry.d_ino, entry.d_type, position})) {
        return;
      }
    }
  }
}

int64_t Directory::seek(int64_t offset, int whence) {
  const int64_t base = whence == SEEK_CUR ? position_ : 0;
  int64_t position = 0;
  require(whence != SEEK_END && !__builtin_add_overflow(base, offset, &position) && position >= 0,
          EINVAL);
  position_ = position;
  return position_;
}

}  // namespace backstop::posix
