// The one tree of absolute paths that Emscripten's libc expects, put together from mounts.
//
// Each grant is a mount. The rest is a private scratch tree, made when it is first used: /tmp, the
// home directory and packaged files are writable there, and the other directories only lead to
// them and to the grants. This class merely picks the mount for a path; posix::Directory confines
// what is left of the path to it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emscripten/system/scratch_tree.h"
#include "wasi/guest/process.h"

namespace backstop::emscripten {

inline constexpr std::string_view home_directory = "/home/web_user";

/// Where a guest's path leads.
struct Location {
  const posix::Directory& root;
  /// Relative to `root`. It keeps its ".." components, which may follow symbolic links.
  std::string path;
  /// Absolute, without "." and "..".
  std::string guest_path;
  /// It is in the scratch tree, so what the host has at that path was not granted.
  bool is_private;
  ScratchTree::Hold hold;
};

/// `path` made absolute and free of "." and "..", by its text alone.
std::string normal_path(std::string_view path);

/// Whether the normal path `path` is `directory` or lies beneath it.
bool is_within(std::string_view path, std::string_view directory);

class FileSystem {
 public:
  explicit FileSystem(const std::vector<wasi::OpenGrant>& grants);

  /// `path` may be relative to the working directory.
  Location locate(std::string_view path);
  /// The same as locate(path).guest_path, with no need for the scratch tree.
  [[nodiscard]] std::string absolute(std::string_view path) const;

  [[nodiscard]] const std::string& working_directory() const { return working_directory_; }
  /// Follows the symbolic links in `path`, so that ".." then leads to the directory's true parent.
  void set_working_directory(std::string_view path);

  /// Starts in the host's working directory, if a grant shows it under its own name.
  void adopt_host_working_directory();

  /// Creates an empty file, and the directories above it, for one that came with the program.
  std::shared_ptr<posix::File> create_packaged_file(std::string_view path);

 private:
  struct Mount {
    std::string guest_path;
    /// Null for a part of the scratch tree.
    std::shared_ptr<posix::Directory> grant;
    posix::Access access;
    bool keeps_host_path = false;
  };

  [[nodiscard]] const Mount& mount_of(std::string_view guest_path) const;
  [[nodiscard]] std::string_view base_of(std::string_view path) const;
  std::optional<std::string> link_target(std::string_view guest_path);
  [[nodiscard]] bool is_granted(std::string_view guest_path) const;
  void mount_private(std::string_view guest_path, posix::Access access);
  const ScratchTree& scratch();
  void create_private_directories(std::string_view guest_path);

  /// The first is the scratch tree's root. Of two at one path, the later counts.
  std::vector<Mount> mounts_;
  std::optional<ScratchTree> scratch_;
  std::string initial_directory_ = "/";
  std::string working_directory_;
  /// The entries of / that hold packaged files.
  std::set<std::string, std::less<>> packaged_names_;
  /// The mounts of those that no grant has, by path. A program may have very many.
  std::map<std::string, Mount, std::less<>> packaged_mounts_;
};

}  // namespace backstop::emscripten
