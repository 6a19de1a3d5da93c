// The tree of files that a guest has under Node, with its grants mounted into it, and the guest's
// place in that tree.
//
// Many guests never name a file. So unless there are grants, the tree stays empty until it is first
// looked at; those few folders and devices are within what a volume gives for free.
#pragma once

#include <backstop/store.h>
#include <sys/stat.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emscripten/program/program.h"
#include "posix/tree/devices.h"
#include "posix/tree/regular_file.h"
#include "posix/tree/walk.h"
#include "wasi/guest/process.h"

namespace backstop::emscripten {

inline constexpr std::string_view home_directory = "/home/web_user";

class FileSystem {
 public:
  /// Files in memory count against the limit of `store`. `process` must outlive this. Throws
  /// posix::CallError.
  FileSystem(const Store& store, wasi::Process& process, const Program& program);
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;

  [[nodiscard]] const posix::Tree& tree() const { return furnished(); }

  /// Where `path` begins if it is relative to the working directory.
  [[nodiscard]] posix::Place start_of(std::string_view path) const;
  /// `path` may be relative to the working directory.
  [[nodiscard]] posix::Entry resolve(std::string_view path) const;
  [[nodiscard]] const posix::Place& working_directory() const;
  [[nodiscard]] const std::string& working_path() const { return working_directory_.path; }
  void change_directory(std::string_view path);
  void set_working_directory(posix::Place place);

  /// The permissions that a new file does not get.
  [[nodiscard]] mode_t creation_mask() const { return creation_mask_; }
  void set_creation_mask(mode_t mask) { creation_mask_ = mask & ACCESSPERMS; }

  /// For what came with the program. The file is empty, and lasts until the guest next runs.
  posix::RegularFile& add_packaged_file(std::string_view path);
  void add_packaged_folder(std::string_view path);
  /// The normal paths of those, in the order in which they came.
  [[nodiscard]] const std::vector<std::string>& packaged_files() const { return packaged_files_; }
  [[nodiscard]] const std::vector<std::string>& packaged_folders() const {
    return packaged_folders_;
  }

 private:
  std::string mount_grants(const wasi::Process& process, const Program& program);
  std::string note_packaged(std::string_view path);

  posix::Tree& furnished() const;

  wasi::Process& process_;
  posix::StandardStreams streams_;
  mutable posix::Tree tree_;
  /// It has no folder until the tree is furnished.
  mutable posix::Place working_directory_;
  std::string initial_directory_ = "/";
  mode_t creation_mask_;
  /// The entries of / that hold packaged files.
  std::set<std::string, std::less<>> packaged_names_;
  std::vector<std::string> packaged_files_;
  std::vector<std::string> packaged_folders_;
  /// For these lists, which a guest can add to.
  posix::Charge lists_charge_;
};

}  // namespace backstop::emscripten
