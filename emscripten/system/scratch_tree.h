// A directory of the host that exists for one guest, and is removed with all that the guest put in
// it, however deep and whatever its permissions.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "posix/directory.h"

namespace backstop::emscripten {

class ScratchTree {
 public:
  /// Makes it in the host's temporary directory. Throws posix::CallError.
  ScratchTree();
  ScratchTree(const ScratchTree&) = delete;
  ScratchTree& operator=(const ScratchTree&) = delete;
  ~ScratchTree();

  [[nodiscard]] const posix::Directory& root(posix::Access access) const;

  /// While this is held, abandon_all leaves the tree alone. Hold it to use a path in the tree.
  using Hold = std::unique_lock<std::recursive_mutex>;
  [[nodiscard]] Hold hold() const { return Hold{mutex_}; }

  /// See abandon_private_files.
  static void abandon_all();

 private:
  void discard();
  void remove() const;

  /// A directory that only this user can enter. The guest's root is inside it.
  std::string holder_path_;
  std::shared_ptr<posix::Directory> holder_;
  std::shared_ptr<posix::Directory> writable_root_;
  std::shared_ptr<posix::Directory> read_only_root_;
  mutable std::recursive_mutex mutex_;
};

}  // namespace backstop::emscripten
