// The resolution of a guest's path in its tree, one name at a time.
//
// Confinement rests on one rule: a walk only ever steps down, by a single name that the host does
// not follow. It reads symbolic links as text and goes on with that, from the guest's root if they
// are absolute. For ".." it comes down from the root again. So whatever it reaches lies beneath a
// mount.
#pragma once

#include <string>
#include <string_view>

#include "posix/tree/tree.h"

namespace backstop::posix {

class Walk {
 public:
  /// Relative paths begin at `start`.
  Walk(const Tree& tree, Place start);

  /// The last name of `path`, after which the walk stands in the folder that holds it.
  Entry resolve(std::string_view path, Follow follow);

  /// The path of the place in which it stands, after any renames. Fails if that has been removed.
  const std::string& true_path();

  /// Whether the last name was looked up in memory, where the host may have what the guest lacks.
  [[nodiscard]] bool is_in_memory() const { return is_in_memory_; }

 private:
  Entry step(const std::string& name);
  Place descend(std::string_view normal_path);
  bool is_at(const std::string& path);

  const Tree& tree_;
  Place place_;
  bool is_path_true_ = false;
  bool is_in_memory_;
  int steps_ = 0;
};

/// The place of an open directory. Fails with ENOTDIR.
Place place_of(const Descriptor& descriptor);

}  // namespace backstop::posix
