#include "posix/tree/tree.h"

#include <climits>
#include <utility>

#include "posix/error.h"
#include "posix/tree/path.h"

namespace backstop::posix {

mode_t Entry::type() const {
  try {
    return folder->status_of(name).st_mode & S_IFMT;
  } catch (const CallError&) {
    return 0;
  }
}

Tree::Tree(std::unique_ptr<Quota> quota)
    : memory_(MemoryFolder::make_root(std::make_shared<Volume>(std::move(quota)))) {
  show("/", memory_, ".");
}

void Tree::show(const std::string& path, const std::shared_ptr<MemoryFolder>& parent,
                const std::string& name) {
  mounts_[path] = {[parent] { return parent; }, name};
}

// Returns the folder in memory at `path`, whether or not a grant covers it.
std::shared_ptr<MemoryFolder> Tree::make_way(std::string_view path, Conflict conflict) {
  std::shared_ptr<MemoryFolder> memory = memory_;
  std::optional<Place> place = root();
  for (const std::string_view component : components(path)) {
    const std::string name{component};
    const std::shared_ptr<MemoryFolder> parent = std::exchange(memory, memory->subfolder(name));
    if (!place) {
      continue;
    }
    const Entry entry = entry_in(*place, name);
    const mode_t type = entry.type();
    if (type == S_IFDIR) {
      place = entry.enter();
    } else if (type == 0 || conflict == Conflict::memory_wins) {
      show(entry.path, parent, name);
      place = {memory, entry.path};
    } else {
      place.reset();
    }
  }
  return memory;
}

std::optional<Place> Tree::find_place(std::string_view path) const {
  Place place = root();
  for (const std::string_view name : components(path)) {
    const Entry entry = entry_in(place, std::string{name});
    if (entry.type() != S_IFDIR) {
      return std::nullopt;
    }
    place = entry.enter();
  }
  return place;
}

void Tree::mount(const std::string& path, const std::shared_ptr<Folder>& folder) {
  make_way(path, Conflict::memory_wins);
  mounts_[path] = {[folder] { return folder; }, "."};
}

void Tree::add_live_folder(const std::string& path, std::function<void(MemoryFolder&)> refresh) {
  std::shared_ptr<MemoryFolder> memory = make_way(path, Conflict::grant_wins);
  if (const std::optional<Place> place = find_place(path); place && place->folder == memory) {
    memory->set_refresher(std::move(refresh));
    const auto visit = [memory]() -> std::shared_ptr<Folder> {
      memory->refresh();
      return memory;
    };
    mounts_[path] = {visit, "."};
  }
}

void Tree::add_folder(const std::string& path) {
  make_way(path, Conflict::grant_wins);
}

void Tree::add(const std::string& path, std::shared_ptr<Node> node, Conflict conflict) {
  require(path != "/", EISDIR);
  const std::string name = path.substr(path.rfind('/') + 1);
  const std::shared_ptr<MemoryFolder> memory = make_way(parent_path(path), conflict);
  memory->put(name, std::move(node));
  const std::optional<Place> place = find_place(parent_path(path));
  if (place && place->folder != memory &&
      (conflict == Conflict::memory_wins || entry_in(*place, name).type() == 0)) {
    show(path, memory, name);
  }
}

Entry Tree::entry_at(const std::string& mount_path) const {
  const Mount& mount = mounts_.at(mount_path);
  return {mount.folder(), mount.name, mount_path};
}

Entry Tree::entry_in(const Place& place, const std::string& name) const {
  std::string path = child_path(place.path, name);
  require(path.size() < PATH_MAX, ENAMETOOLONG);
  return mounts_.contains(path) ? entry_at(path) : Entry{place.folder, name, std::move(path)};
}

bool Tree::is_or_leads_to_mount(const std::string& path) const {
  if (const auto mount = mounts_.find(path); mount != mounts_.end() && mount->second.name == ".") {
    return true;
  }
  const auto next = mounts_.lower_bound(path + '/');
  return next != mounts_.end() && is_within(next->first, path);
}

std::vector<std::string> Tree::possible_paths(Folder& folder) const {
  const std::string own_path = folder.own_path();
  if (folder.is_in_memory()) {
    return {own_path};
  }
  std::vector<std::string> paths;
  for (const auto& [path, mount] : mounts_) {
    if (const std::shared_ptr<Folder> top = mount.folder(); !top->is_in_memory()) {
      if (const std::string top_path = top->own_path(); is_within(own_path, top_path)) {
        paths.push_back(normal_path(path + '/' + own_path.substr(top_path.size())));
      }
    }
  }
  return paths;
}

void Tree::for_each_unsaved(const std::function<void(const std::string&)>& visit) const {
  // Each level holds one path, and PATH_MAX bounds the depth.
  using Level =
      std::pair<std::string, std::vector<std::pair<const std::string*, const MemoryFolder*>>>;
  std::vector<Level> levels;
  const auto enter = [&](const MemoryFolder& folder, std::string path) {
    Level& level = levels.emplace_back(std::move(path), Level::second_type{});
    folder.for_each([&](const std::string& name, const Node& node) {
      const std::string child = child_path(level.first, name);
      const bool is_scratch =
          child == "/dev" || (level.first == "/tmp" && !is_or_leads_to_mount(child));
      if (is_scratch || child.size() >= PATH_MAX) {
        return;
      }
      if (node.has_type(S_IFDIR)) {
        level.second.emplace_back(&name, static_cast<const MemoryFolder*>(&node));
      } else if (node.has_type(S_IFREG) && node.is_new()) {
        visit(child);
      }
    });
  };
  enter(*memory_, "/");
  while (!levels.empty()) {
    auto& [path, folders] = levels.back();
    if (folders.empty()) {
      levels.pop_back();
      continue;
    }
    const auto [name, folder] = folders.back();
    folders.pop_back();
    enter(*folder, child_path(path, *name));
  }
}

}  // namespace backstop::posix
