#include "emscripten/system/scratch_tree.h"

#include <backstop/private_files.h>
#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <vector>

#include "posix/error.h"

namespace backstop::emscripten {
namespace {

using posix::Access;
using posix::Directory;

constexpr const char* root_name = "0";

// The trees that exist. The mutex also covers making and discarding one.
struct Registry {
  std::mutex mutex;
  std::set<ScratchTree*> trees;
};

// It is never destroyed, since a guest in a static variable may outlive it.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

std::shared_ptr<Directory> open_directory(int parent, const std::string& name, Access access) {
  const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  posix::UniqueFd opened(posix::checked(::openat(parent, name.c_str(), flags)));
  return std::make_shared<Directory>(std::move(opened), access);
}

std::vector<std::string> names_in(Directory& directory) {
  std::vector<std::string> names;
  directory.list(0, [&](const posix::DirectoryEntry& entry) {
    if (entry.name != "." && entry.name != "..") {
      names.emplace_back(entry.name);
    }
    return true;
  });
  return names;
}

}  // namespace

ScratchTree::ScratchTree() {
  const std::scoped_lock lock{registry().mutex};
  std::error_code error;
  holder_path_ = std::filesystem::temp_directory_path(error) / "backstop-XXXXXX";
  posix::require(!error, error.value());
  if (::mkdtemp(holder_path_.data()) == nullptr) {
    posix::fail(errno);
  }
  try {
    holder_ = open_directory(AT_FDCWD, holder_path_, Access::read_write);
    holder_->create_directory(root_name, S_IRWXU);
    writable_root_ = open_directory(holder_->descriptor(), root_name, Access::read_write);
    read_only_root_ = open_directory(holder_->descriptor(), root_name, Access::read_only);
  } catch (const posix::CallError&) {
    ::rmdir((holder_path_ + '/' + root_name).c_str());
    ::rmdir(holder_path_.c_str());
    throw;
  }
  registry().trees.insert(this);
}

ScratchTree::~ScratchTree() {
  const std::scoped_lock lock{registry().mutex};
  registry().trees.erase(this);
  discard();
}

// The locks are never released, so no guest sees its files vanish or makes new ones.
void ScratchTree::abandon_all() {
  registry().mutex.lock();
  for (ScratchTree* tree : registry().trees) {
    tree->mutex_.lock();
    tree->discard();
  }
}

void ScratchTree::discard() {
  // Removal needs two descriptors, and the guest may hold all the others.
  writable_root_.reset();
  read_only_root_.reset();
  try {
    remove();
  } catch (const posix::CallError&) {
    return;  // Something else is changing the tree, and there is nobody to tell.
  }
}

const Directory& ScratchTree::root(Access access) const {
  return access == Access::read_write ? *writable_root_ : *read_only_root_;
}

// Each directory is moved up into the holder, under the next number, before it is emptied. So depth
// costs no stack, descriptors or path length.
void ScratchTree::remove() const {
  holder_->set_mode(root_name, posix::Follow::no, S_IRWXU);
  for (uint64_t next = 0, count = 1; next < count; ++next) {
    const std::string number = std::to_string(next);
    const auto directory = open_directory(holder_->descriptor(), number, Access::read_write);
    for (const std::string& name : names_in(*directory)) {
      if (::unlinkat(directory->descriptor(), name.c_str(), 0) != 0) {
        directory->set_mode(name, posix::Follow::no, S_IRWXU);
        posix::checked(::renameat(directory->descriptor(), name.c_str(), holder_->descriptor(),
                                  std::to_string(count++).c_str()));
      }
    }
    holder_->remove_directory(number);
  }
  ::rmdir(holder_path_.c_str());
}

}  // namespace backstop::emscripten

void backstop::abandon_private_files() {
  emscripten::ScratchTree::abandon_all();
}
