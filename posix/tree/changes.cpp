#include "posix/tree/changes.h"

#include <fcntl.h>

#include <random>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// For a file that is no directory, and that a path with a trailing slash therefore cannot name.
void check_new_name(const Entry& entry) {
  require(!entry.wants_directory || entry.type() != 0, ENOENT);
}

void copy_contents(File& from, File& to, Waiter& waiter) {
  constexpr size_t step = size_t{1} << 20U;
  std::string piece(step, '\0');
  int64_t offset = 0;
  while (const size_t size = from.read_all(piece, offset)) {
    to.write_all({piece.data(), size}, offset);
    offset += static_cast<int64_t>(size);
    waiter.check_interruption();
  }
}

// The copy gets its name only when it is whole, and only then does the original go.
void move_by_copy(const Entry& from, const Entry& to, Waiter& waiter) {
  const struct stat status = from.folder->status_of(from.name);
  require(S_ISREG(status.st_mode), EXDEV);
  from.folder->check_access(".", W_OK);
  const Descriptor source = from.folder->open(from.name, O_RDONLY, 0);
  const std::string draft = ".moving-" + std::to_string(std::random_device{}());
  const Descriptor copy = to.folder->open(draft, O_WRONLY | O_CREAT | O_EXCL, status.st_mode);
  try {
    copy_contents(*source.file, *copy.file, waiter);
    copy.file->set_times({status.st_atim, status.st_mtim});
    to.folder->rename(draft, *to.folder, to.name);
  } catch (...) {
    to.folder->unlink(draft);
    throw;
  }
  from.folder->unlink(from.name);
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
