// An open directory, and the only way in which a guest's path reaches the host's file system.
//
// The kernel resolves every path beneath the directory (openat2 with RESOLVE_BENEATH), so no "..",
// symbolic link or concurrent rename leads out of it; such a path fails with not_capable. A call
// that has no such option gets a descriptor that was opened this way, and at most one name in it
// which the call does not follow.
//
// Whatever is opened through a read-only directory is read-only too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posix/host_file.h"

namespace backstop::posix {

/// Whether a symbolic link at the end of a path is followed.
enum class Follow : bool { no, yes };

class Directory final : public HostFile {
 public:
  /// Opens a directory that the host chose.
  static std::shared_ptr<Directory> open_root(const std::string& host_path, Access access);

  Directory(UniqueFd owned, Access access) : HostFile(std::move(owned), 0, access) {}

  /// Takes the flags of open(2). The result is a Directory if the path names one.
  [[nodiscard]] std::shared_ptr<File> open(const std::string& path, int flags, mode_t mode) const;
  /// The directory of that one name, which is no symbolic link. It serves only to resolve paths.
  [[nodiscard]] std::shared_ptr<Directory> enter(const std::string& name) const;
  /// The target of the symbolic link of that one name, if there is such a link.
  [[nodiscard]] std::optional<std::string> find_link(const std::string& name) const;
  /// Where the host has it now.
  [[nodiscard]] std::string host_path() const;
  [[nodiscard]] struct stat status_of(const std::string& path, Follow follow) const;
  [[nodiscard]] std::string read_link(const std::string& path) const;
  /// Takes the mode of access(2).
  void check_access(const std::string& path, int mode) const;
  /// Fails as a change to the entry `path` would for want of a grant or of its parent.
  void check_changeable(const std::string& path) const;

  void create_directory(const std::string& path, mode_t mode) const;
  /// Makes a regular file or a FIFO.
  void create_node(const std::string& path, mode_t mode) const;
  void create_symbolic_link(const std::string& path, const std::string& target) const;
  void remove_directory(const std::string& path) const;
  void unlink(const std::string& path) const;
  void rename(const std::string& path, const Directory& to, const std::string& new_path) const;
  void link(const std::string& path, Follow follow, const Directory& to,
            const std::string& new_path) const;
  using File::set_mode;
  using File::set_times;
  void set_times(const std::string& path, Follow follow, const FileTimes& times) const;
  void set_mode(const std::string& path, Follow follow, mode_t mode) const;

  void list(uint64_t start, const std::function<bool(const DirectoryEntry&)>& visit) override;

  /// Moves and reports the position at which the next getdents call lists.
  int64_t seek(int64_t offset, int whence) override;

 private:
  struct Entry {
    UniqueFd parent;
    std::string name;
  };

  [[nodiscard]] UniqueFd resolve(const std::string& path, Follow follow) const;
  [[nodiscard]] Entry entry_to_change(const std::string& path) const;

  /// The host's offset for each position that a listing has reached.
  std::vector<int64_t> host_offsets_{0};
  int64_t position_ = 0;
};

}  // namespace backstop::posix
