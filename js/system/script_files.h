// The tree of files that a script sees: its grants, its own package and the packages that it
// imports, each at its path on the host, and a /tmp and /dev in memory.
//
// Packages are read-only. The folders in memory that only lead to a mount refuse new files, so that
// a write outside the grants fails, and is not silently lost. Whoever uses this holds the lock of
// the process.
#pragma once

#include <backstop/binding.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "posix/tree/walk.h"
#include "wasi/guest/process.h"

namespace backstop::js {

class ScriptFiles {
 public:
  /// `script` is a path of the host. Throws InvalidModule if it is no file, and ResourceError if
  /// the working directory is none.
  ScriptFiles(wasi::Process& process, const MemoryAccount& account, const std::string& script);

  [[nodiscard]] const posix::Tree& tree() const { return tree_; }
  /// The script's real path, in this tree as on the host.
  [[nodiscard]] const std::string& script() const { return script_; }

  /// Where relative paths begin.
  [[nodiscard]] posix::Walk walk() const { return {tree_, working_directory_}; }
  void change_directory(std::string_view path);

  /// Looks on the host for `folder`/node_modules/`name`, makes it readable, and returns its real
  /// path. `folder` must hold or lie in a package that is readable already. A symbolic link counts
  /// only if it leads to a package in a node_modules.
  std::optional<std::string> admit_package(const std::string& folder, const std::string& name);
  /// For when the script may have placed a link. From then on, one counts only if that node_modules
  /// stands above `folder`, where the script could have named it anyway.
  void distrust_links() { trusts_links_ = false; }

 private:
  void mount(const std::string& path, std::shared_ptr<posix::Directory> directory);
  void mount_package(const std::string& path);
  void copy_script_and_namesakes();
  void seal_way_to(std::string_view path);
  [[nodiscard]] bool shows_host_folder(const std::string& path) const;
  void enter_first_directory(const wasi::Process& process);

  posix::Tree tree_;
  posix::Place working_directory_;
  std::string script_;
  std::set<std::string> packages_;
  bool trusts_links_ = true;
};

}  // namespace backstop::js
