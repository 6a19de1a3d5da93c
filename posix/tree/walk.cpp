#include "posix/tree/walk.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "posix/error.h"
#include "posix/tree/path.h"

namespace backstop::posix {
namespace {

// As many as Linux follows in one path.
constexpr int max_links = 40;
// Each ".." takes as many steps as the directory is deep, and a walk cannot be interrupted.
constexpr int max_steps = 100'000;

bool is_same(Folder& one, Folder& other) {
  const struct stat first = one.status_of(".");
  const struct stat second = other.status_of(".");
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// The names that are still to be taken. The next is the last.
class Names {
 public:
  void prepend(std::string_view path) {
    const std::vector<std::string_view> names = components(path);
    names_.insert(names_.end(), names.rbegin(), names.rend());
  }

  [[nodiscard]] bool empty() const { return names_.empty(); }

  std::string take() {
    std::string name = std::move(names_.back());
    names_.pop_back();
    return name;
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

Walk::Walk(const Tree& tree, Place start)
    : tree_(tree), place_(std::move(start)), is_in_memory_(place_.folder->is_in_memory()) {}

Entry Walk::step(const std::string& name) {
  require(++steps_ <= max_steps, ELOOP);
  Entry entry = tree_.entry_in(place_, name);
  is_in_memory_ = entry.folder->is_in_memory();
  return entry;
}

Place Walk::descend(std::string_view normal_path) {
  Place place = tree_.root();
  for (const std::string_view name : components(normal_path)) {
    require(++steps_ <= max_steps, ELOOP);
    place = tree_.entry_in(place, std::string{name}).enter();
  }
  return place;
}

bool Walk::is_at(const std::string& path) {
  try {
    return is_same(*descend(path).folder, *place_.folder);
  } catch (const CallError& failure) {
    require(failure.error == ENOENT || failure.error == ENOTDIR, failure.error);
    return false;
  }
}

const std::string& Walk::true_path() {
  if (!is_path_true_ && !is_at(place_.path)) {
    const std::vector<std::string> paths = tree_.possible_paths(*place_.folder);
    const auto found = std::ranges::find_if(paths, [this](auto& path) { return is_at(path); });
    require(found != paths.end(), ENOENT);
    place_.path = *found;
  }
  is_path_true_ = true;
  return place_.path;
}

Entry Walk::resolve(std::string_view path, Follow follow) {
  Names names;
  bool wants_directory = false;
  const auto go_on_with = [&](std::string_view part) {
    require(!part.empty(), ENOENT);
    wants_directory |= names.empty() && part.ends_with('/');
    names.prepend(part);
    if (part.starts_with('/')) {
      place_ = tree_.root();
      is_path_true_ = true;
    }
  };

  go_on_with(path);
  for (int links = 0; !names.empty();) {
    const std::string name = names.take();
    if (name == "..") {
      place_ = descend(parent_path(true_path()));
    }
    if (name == "." || name == "..") {
      continue;
    }
    Entry entry = step(name);
    const bool follows = !names.empty() || follow == Follow::yes;
    if (const auto target = follows ? entry.folder->find_link(entry.name) : std::nullopt) {
      require(++links <= max_links, ELOOP);
      go_on_with(*target);
    } else if (names.empty()) {
      entry.wants_directory = wants_directory;
      return entry;
    } else {
      place_ = entry.enter();
    }
  }
  is_in_memory_ = place_.folder->is_in_memory();
  return {place_.folder, ".", place_.path};
}

Place place_of(const Descriptor& descriptor) {
  const std::string path = normal_path(descriptor.guest_path);
  if (auto directory = std::dynamic_pointer_cast<Directory>(descriptor.file)) {
    return {host_folder(std::move(directory)), path};
  }
  const auto* const open = dynamic_cast<const OpenNode*>(descriptor.file.get());
  if (open == nullptr || !open->node()->has_type(S_IFDIR)) {
    fail(ENOTDIR);
  }
  return {std::static_pointer_cast<MemoryFolder>(open->node()), path};
}

}  // namespace backstop::posix
