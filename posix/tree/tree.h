// One guest's tree of files: folders in memory, with directories of the host mounted into them.
//
// A mount says where the name at one path is looked up instead. Most lead to a grant. The others
// show the tree in memory again where a grant covers it, as /tmp under a grant of "/". Nothing that
// leads to a mount can be renamed or removed, so the path of a mount never changes.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posix/tree/folder.h"
#include "posix/tree/memory_folder.h"

namespace backstop::posix {

/// A directory that a walk can stand in. It follows a rename, which leaves `path` out of date.
struct Place {
  std::shared_ptr<Folder> folder;
  std::string path;
};

/// A name in a folder, which need not exist.
struct Entry {
  std::shared_ptr<Folder> folder;
  std::string name;
  std::string path;
  /// The guest's path ended in a slash.
  bool wants_directory = false;

  [[nodiscard]] Place enter() const { return {folder->enter(name), path}; }
  /// The type of what is there, as an S_IF* value, or 0.
  [[nodiscard]] mode_t type() const;
};

/// What to do where a grant already has something at a path that the host provides in memory.
enum class Conflict : bool { grant_wins, memory_wins };

class Tree {
 public:
  explicit Tree(std::unique_ptr<Quota> quota);

  // The host sets the tree up with these. They take normal paths, and make the folders that lead
  // there. They fail with a CallError.

  /// Mount an outer path before those beneath it.
  void mount(const std::string& path, const std::shared_ptr<Folder>& folder);
  /// `refresh` is called before each visit and each listing.
  void add_live_folder(const std::string& path, std::function<void(MemoryFolder&)> refresh);
  void add_folder(const std::string& path);
  void add(const std::string& path, std::shared_ptr<Node> node, Conflict conflict);

  [[nodiscard]] const std::shared_ptr<Volume>& volume() const { return memory_->volume(); }
  [[nodiscard]] Place root() const { return entry_at("/").enter(); }
  [[nodiscard]] Entry entry_in(const Place& place, const std::string& name) const;
  [[nodiscard]] bool is_or_leads_to_mount(const std::string& path) const;
  /// The paths at which `folder` may now be, to judge by where it says that it is.
  [[nodiscard]] std::vector<std::string> possible_paths(Folder& folder) const;

  /// Visits the path of each regular file that the guest has made in memory and not removed, except
  /// for those that it could not expect to last: in /dev, and in /tmp unless they stand beside a
  /// grant.
  void for_each_unsaved(const std::function<void(const std::string& path)>& visit) const;

 private:
  struct Mount {
    std::function<std::shared_ptr<Folder>()> folder;
    std::string name;
  };

  [[nodiscard]] Entry entry_at(const std::string& mount_path) const;
  std::shared_ptr<MemoryFolder> make_way(std::string_view path, Conflict conflict);
  void show(const std::string& path, const std::shared_ptr<MemoryFolder>& parent,
            const std::string& name);
  [[nodiscard]] std::optional<Place> find_place(std::string_view path) const;

  std::shared_ptr<MemoryFolder> memory_;
  std::map<std::string, Mount, std::less<>> mounts_;
};

}  // namespace backstop::posix
