#include "posix/tree/changes.h"

#include <fcntl.h>

#include <random>
#include <vector>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// For a file that is no directory, and that a path with a trailing slash therefore cannot name.
void check_new_name(const Entry& entry) {
  require(!entry.wants_directory || entry.type() != 0, ENOENT);
}

void copy_contents(File& from, File& to, Waiter& waiter) {
  constexpr size_t step = size_t{64} << 10U;
  std::string piece(step, '\0');
  int64_t offset = 0;
  while (const size_t size = from.read_all(piece, offset)) {
    to.write_all({piece.data(), size}, offset);
    offset += static_cast<int64_t>(size);
    waiter.check_interruption();
  }
}

// Moving a directory recurses this deep at most.
constexpr int deepest_move = 64;

std::vector<std::string> names_in(Folder& folder) {
  std::vector<std::string> names;
  folder.open(".", O_RDONLY | O_DIRECTORY, 0).file->list(0, [&](const DirectoryEntry& entry) {
    if (entry.name != "." && entry.name != "..") {
      names.emplace_back(entry.name);
    }
    return true;
  });
  return names;
}

void copy(Folder& from, const std::string& name, Folder& to, const std::string& new_name, int depth,
          Waiter& waiter) {
  const struct stat status = from.status_of(name);
  waiter.check_interruption();
  if (const std::optional<std::string> target = from.find_link(name)) {
    to.create_symbolic_link(new_name, *target);
  } else if (S_ISREG(status.st_mode)) {
    const Descriptor source = from.open(name, O_RDONLY, 0);
    copy_contents(*source.file,
                  *to.open(new_name, O_WRONLY | O_CREAT | O_EXCL, status.st_mode).file, waiter);
  } else {
    require(S_ISDIR(status.st_mode) && depth < deepest_move, EXDEV);
    from.check_access(name, W_OK);
    to.create(new_name, status.st_mode | S_IRWXU, 0);
    const std::shared_ptr<Folder> source = from.enter(name);
    const std::shared_ptr<Folder> target_folder = to.enter(new_name);
    for (const std::string& child : names_in(*source)) {
      copy(*source, child, *target_folder, child, depth + 1, waiter);
    }
  }
  to.set_times(new_name, {status.st_atim, status.st_mtim});
}

void remove_all(const Entry& entry, int depth) {
  const mode_t type = entry.type();
  if (type == S_IFDIR) {
    require(depth < deepest_move, ENOTEMPTY);
    const std::shared_ptr<Folder> folder = entry.folder->enter(entry.name);
    for (const std::string& child : names_in(*folder)) {
      remove_all({folder, child, ""}, depth + 1);
    }
    entry.folder->remove_directory(entry.name);
  } else if (type != 0) {
    entry.folder->unlink(entry.name);
  }
}

// The copy gets its name only when it is whole, and only then does the original go.
void move_by_copy(const Entry& from, const Entry& to, Waiter& waiter) {
  require(from.name != "." && to.name != ".", EBUSY);
  from.folder->check_access(".", W_OK);
  const Entry draft{to.folder, ".moving-" + std::to_string(std::random_device{}()), ""};
  require(draft.type() == 0, EEXIST);
  try {
    copy(*from.folder, from.name, *to.folder, draft.name, 0, waiter);
    to.folder->rename(draft.name, *to.folder, to.name);
  } catch (...) {
    remove_all(draft, 0);
    throw;
  }
  remove_all(from, 0);
}

}  // namespace

void check_trailing_slash(const Entry& entry) {
  if (entry.wants_directory) {
    require(S_ISDIR(entry.folder->status_of(entry.name).st_mode), ENOTDIR);
  }
}

Descriptor open(const Entry& entry, int flags, mode_t mode) {
  require(!entry.wants_directory || (flags & O_CREAT) == 0, EISDIR);
  check_trailing_slash(entry);
  Descriptor opened = entry.folder->open(entry.name, flags, mode);
  opened.guest_path = entry.path;
  return opened;
}

void create(const Entry& entry, mode_t mode, dev_t device) {
  if (!S_ISDIR(mode)) {
    check_new_name(entry);
  }
  entry.folder->create(entry.name, mode, device);
}

void create_symbolic_link(const Entry& entry, const std::string& target) {
  require(!target.empty(), ENOENT);
  check_new_name(entry);
  entry.folder->create_symbolic_link(entry.name, target);
}

void unlink(const Entry& entry) {
  check_trailing_slash(entry);
  entry.folder->unlink(entry.name);
}

void remove_directory(const Tree& tree, const Entry& entry) {
  require(!tree.is_or_leads_to_mount(entry.path), EBUSY);
  entry.folder->remove_directory(entry.name);
}

void rename(const Tree& tree, const Entry& from, const Entry& to, Waiter& waiter) {
  require(!tree.is_or_leads_to_mount(from.path) && !tree.is_or_leads_to_mount(to.path), EBUSY);
  if (from.wants_directory || to.wants_directory) {
    require(S_ISDIR(from.folder->status_of(from.name).st_mode), ENOTDIR);
  }
  if (from.folder->is_in_memory() == to.folder->is_in_memory()) {
    from.folder->rename(from.name, *to.folder, to.name);
  } else {
    move_by_copy(from, to, waiter);
  }
}

}  // namespace backstop::posix
