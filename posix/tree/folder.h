// A directory of a guest's tree, be it in memory or the host's.
//
// Each operation takes one name, or ".", and follows no symbolic link. A name is never "..", and
// has no slash. So a folder leads only to what is beneath it, and Walk alone interprets paths.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>

#include "posix/descriptor_table.h"

namespace backstop::posix {

class Folder {
 public:
  virtual ~Folder() = default;

  /// Fails with ENOTDIR for anything but a directory.
  virtual std::shared_ptr<Folder> enter(const std::string& name) = 0;
  /// Nothing unless a symbolic link has that name.
  virtual std::optional<std::string> find_link(const std::string& name) = 0;
  /// Takes the flags of open(2).
  virtual Descriptor open(const std::string& name, int flags, mode_t mode) = 0;
  virtual struct stat status_of(const std::string& name) = 0;
  virtual struct statvfs volume_status() = 0;
  /// Takes the mode of access(2).
  virtual void check_access(const std::string& name, int mode) = 0;

  /// Makes a file of the type in `mode`, which is not that of a symbolic link.
  virtual void create(const std::string& name, mode_t mode, dev_t device) = 0;
  virtual void create_symbolic_link(const std::string& name, const std::string& target) = 0;
  virtual void remove_directory(const std::string& name) = 0;
  virtual void unlink(const std::string& name) = 0;
  /// These fail with EXDEV if `to` is of another kind.
  virtual void rename(const std::string& name, Folder& to, const std::string& new_name) = 0;
  virtual void link(const std::string& name, Folder& to, const std::string& new_name) = 0;
  virtual void set_times(const std::string& name, const FileTimes& times) = 0;
  virtual void set_mode(const std::string& name, mode_t mode) = 0;

  /// Where it seems to be now, in the terms of its kind: a hint, which may be wrong.
  virtual std::string own_path() = 0;
  [[nodiscard]] virtual bool is_in_memory() const = 0;
};

/// A directory of the host.
std::shared_ptr<Folder> host_folder(std::shared_ptr<Directory> directory);

}  // namespace backstop::posix
