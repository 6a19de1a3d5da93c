#include "posix/tree/memory_folder.h"

#include <dirent.h>
#include <fcntl.h>

#include <climits>
#include <utility>
#include <vector>

#include "posix/error.h"
#include "posix/tree/pipe.h"
#include "posix/tree/regular_file.h"

namespace backstop::posix {
namespace {

// What a name takes apart from its letters.
constexpr uint64_t entry_bytes = 160;

MemoryFolder* as_folder(Node* node) {
  return node != nullptr && node->has_type(S_IFDIR) ? static_cast<MemoryFolder*>(node) : nullptr;
}

MemoryFolder& in_memory(Folder& folder) {
  require(folder.is_in_memory(), EXDEV);
  return static_cast<MemoryFolder&>(folder);
}

int access_for(int flags) {
  const int mode = flags & O_ACCMODE;
  return (mode == O_WRONLY ? 0 : R_OK) | (mode == O_RDONLY && (flags & O_TRUNC) == 0 ? 0 : W_OK);
}

std::shared_ptr<Node> make_node(const std::shared_ptr<Volume>& volume, mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFDIR:
      return std::make_shared<MemoryFolder>(volume, mode & ALLPERMS);
    case S_IFREG:
      return std::make_shared<RegularFile>(volume, mode & ALLPERMS);
    case S_IFIFO:
      return std::make_shared<Pipe>(volume, mode & ALLPERMS);
    default:
      return std::make_shared<Node>(volume, mode);
  }
}

class OpenFolder final : public OpenNode {
 public:
  using OpenNode::OpenNode;

  size_t read(Buffers /*buffers*/, std::optional<int64_t> /*offset*/, Waiter& /*waiter*/) override {
    fail(EISDIR);
  }

  void list(uint64_t start, const std::function<bool(const DirectoryEntry&)>& visit) override {
    auto& folder = static_cast<MemoryFolder&>(*node());
    if (start == 0) {
      folder.refresh();
    }
    // Entries that are made during a listing stay out of it, so that one which makes them ends.
    end_ = start == 0 || !end_ ? folder.end_position() : *end_;
    folder.list(start,
                [&](const DirectoryEntry& entry) { return entry.next <= *end_ && visit(entry); });
  }

 private:
  std::optional<uint64_t> end_;
};

}  // namespace

MemoryFolder::MemoryFolder(std::shared_ptr<Volume> volume, mode_t permissions)
    : Node(std::move(volume), S_IFDIR | permissions) {}

std::shared_ptr<MemoryFolder> MemoryFolder::make_root(std::shared_ptr<Volume> volume) {
  auto root = std::make_shared<MemoryFolder>(std::move(volume), ACCESSPERMS);
  root->add_link();
  return root;
}

// Without recursion, since a guest can nest folders as deep as it likes.
MemoryFolder::~MemoryFolder() {
  std::vector<std::shared_ptr<Node>> orphans;
  const auto take_entries = [&orphans](MemoryFolder& folder) {
    while (!folder.entries_.empty()) {
      orphans.push_back(folder.detach(folder.entries_.begin()->first));
    }
  };
  take_entries(*this);
  while (!orphans.empty()) {
    const std::shared_ptr<Node> orphan = std::move(orphans.back());
    orphans.pop_back();
    if (MemoryFolder* folder = as_folder(orphan.get())) {
      take_entries(*folder);
    }
  }
}

Descriptor MemoryFolder::open(int flags) {
  require((access_for(flags) & W_OK) == 0 && (flags & O_CREAT) == 0, EISDIR);
  require(links() != 0, ENOENT);
  return {std::make_shared<OpenFolder>(shared_from_this(), flags),
          rights_of_mode(flags, right::of_file) | right::fd_readdir};
}

struct stat MemoryFolder::status() const {
  struct stat status = Node::status();
  status.st_size = status.st_blksize;
  status.st_blocks = 1;
  return status;
}

Node* MemoryFolder::find(const std::string& name) {
  if (name == ".") {
    return this;
  }
  Node::check_access(X_OK);
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? nullptr : entry->second.node.get();
}

Node& MemoryFolder::get(const std::string& name) {
  Node* const node = find(name);
  if (node == nullptr) {
    fail(ENOENT);
  }
  return *node;
}

void MemoryFolder::require_changeable() const {
  require(links() != 0, ENOENT);
  Node::check_access(W_OK | X_OK);
}

void MemoryFolder::require_free(const std::string& name) {
  require(find(name) == nullptr, EEXIST);
  require_changeable();
}

void MemoryFolder::attach(const std::string& name, std::shared_ptr<Node> node) {
  charge().add(entry_bytes + name.size());
  node->add_link();
  if (MemoryFolder* folder = as_folder(node.get())) {
    folder->parent_ = this;
    folder->name_ = name;
  }
  order_[next_position_] = entries_.emplace(name, Entry{std::move(node), next_position_}).first;
  ++next_position_;
  note_change();
}

std::shared_ptr<Node> MemoryFolder::detach(const std::string& name) {
  auto entry = entries_.extract(name);
  order_.erase(entry.mapped().position);
  charge().remove(entry_bytes + entry.key().size());
  std::shared_ptr<Node> node = std::move(entry.mapped().node);
  node->drop_link();
  // A rename gives it the new name first.
  if (MemoryFolder* folder = as_folder(node.get()); folder != nullptr && folder->links() == 0) {
    folder->parent_ = nullptr;
  }
  note_change();
  return node;
}

Node& MemoryFolder::add_new(const std::string& name, std::shared_ptr<Node> node) {
  Node& added = *node;
  added.mark_as_new();
  attach(name, std::move(node));
  return added;
}

std::shared_ptr<Folder> MemoryFolder::enter(const std::string& name) {
  Node& node = get(name);
  require(node.has_type(S_IFDIR), ENOTDIR);
  return std::static_pointer_cast<MemoryFolder>(node.shared_from_this());
}

std::optional<std::string> MemoryFolder::find_link(const std::string& name) {
  const Node* const node = find(name);
  if (node == nullptr || !node->has_type(S_IFLNK)) {
    return std::nullopt;
  }
  return static_cast<const SymbolicLink*>(node)->target();
}

Descriptor MemoryFolder::open(const std::string& name, int flags, mode_t mode) {
  const bool creates = (flags & O_CREAT) != 0;
  if (creates && ((flags & O_EXCL) != 0 || find(name) == nullptr)) {
    require_free(name);
    require((flags & O_DIRECTORY) == 0, EINVAL);
    return add_new(name, make_node(volume(), S_IFREG | (mode & ALLPERMS))).open(flags);
  }
  Node& node = get(name);
  require((flags & O_DIRECTORY) == 0 || node.has_type(S_IFDIR), ENOTDIR);
  node.check_access(access_for(flags));
  return node.open(flags);
}

struct stat MemoryFolder::status_of(const std::string& name) {
  return get(name).status();
}

void MemoryFolder::check_access(const std::string& name, int mode) {
  get(name).check_access(mode);
}

void MemoryFolder::create(const std::string& name, mode_t mode, dev_t device) {
  require_free(name);
  add_new(name, make_node(volume(), mode)).set_device(S_ISCHR(mode) || S_ISBLK(mode) ? device : 0);
}

void MemoryFolder::create_symbolic_link(const std::string& name, const std::string& target) {
  require_free(name);
  add_new(name, std::make_shared<SymbolicLink>(volume(), target));
}

void MemoryFolder::remove_directory(const std::string& name) {
  require(name != ".", EINVAL);
  const MemoryFolder* const folder = as_folder(&get(name));
  require_changeable();
  if (folder == nullptr) {
    fail(ENOTDIR);
  }
  require(folder->entries_.empty(), ENOTEMPTY);
  detach(name);
}

void MemoryFolder::unlink(const std::string& name) {
  const Node& node = get(name);
  require_changeable();
  require(!node.has_type(S_IFDIR), EISDIR);
  detach(name);
}

void MemoryFolder::rename(const std::string& name, Folder& to, const std::string& new_name) {
  MemoryFolder& target = in_memory(to);
  require(name != "." && new_name != ".", EBUSY);
  const std::shared_ptr<Node> node = get(name).shared_from_this();
  Node* const replaced = target.find(new_name);
  if (replaced == node.get()) {
    return;
  }
  for (const MemoryFolder* above = &target; above != nullptr; above = above->parent_) {
    require(above != node.get(), EINVAL);
  }
  for (const MemoryFolder* above = this; above != nullptr; above = above->parent_) {
    require(above != replaced, ENOTEMPTY);
  }
  require_changeable();
  target.require_changeable();
  if (replaced != nullptr && node->has_type(S_IFDIR)) {
    target.remove_directory(new_name);
  } else if (replaced != nullptr) {
    target.unlink(new_name);
  }
  target.attach(new_name, node);
  detach(name);
}

void MemoryFolder::link(const std::string& name, Folder& to, const std::string& new_name) {
  MemoryFolder& target = in_memory(to);
  Node& node = get(name);
  target.require_free(new_name);
  require(!node.has_type(S_IFDIR), EPERM);
  target.attach(new_name, node.shared_from_this());
}

void MemoryFolder::set_times(const std::string& name, const FileTimes& times) {
  get(name).set_times(times);
}

void MemoryFolder::set_mode(const std::string& name, mode_t mode) {
  get(name).set_mode(mode);
}

std::string MemoryFolder::own_path() {
  std::string path;
  for (const MemoryFolder* folder = this; folder->parent_ != nullptr; folder = folder->parent_) {
    path.insert(0, '/' + folder->name_);
    require(path.size() < PATH_MAX, ENAMETOOLONG);
  }
  return path.empty() ? "/" : path;
}

std::shared_ptr<MemoryFolder> MemoryFolder::subfolder(const std::string& name) {
  if (!entries_.contains(name)) {
    attach(name, std::make_shared<MemoryFolder>(volume(), ACCESSPERMS));
  }
  const std::shared_ptr<Node>& node = entries_.at(name).node;
  require(node->has_type(S_IFDIR), ENOTDIR);
  return std::static_pointer_cast<MemoryFolder>(node);
}

void MemoryFolder::put(const std::string& name, std::shared_ptr<Node> node) {
  if (const auto old = entries_.find(name); old != entries_.end()) {
    require(!old->second.node->has_type(S_IFDIR), EISDIR);
    detach(name);
  }
  attach(name, std::move(node));
}

void MemoryFolder::refresh() {
  if (refresher_) {
    refresher_(*this);
  }
}

void MemoryFolder::clear() {
  while (!entries_.empty()) {
    detach(entries_.begin()->first);
  }
}

void MemoryFolder::for_each(const std::function<void(const std::string&, Node&)>& visit) const {
  for (const auto& [name, entry] : entries_) {
    visit(name, *entry.node);
  }
}

void MemoryFolder::list(uint64_t start,
                        const std::function<bool(const DirectoryEntry&)>& visit) const {
  const auto show = [&](uint64_t position, std::string_view name, const Node& node) {
    const struct stat status = node.status();
    return position < start ||
           visit({name, status.st_ino, static_cast<uint8_t>(IFTODT(status.st_mode)), position + 1});
  };
  if (links() == 0 || !show(0, ".", *this) ||
      !show(1, "..", parent_ == nullptr ? *this : *parent_)) {
    return;
  }
  for (auto next = order_.lower_bound(start); next != order_.end(); ++next) {
    const auto& [name, entry] = *next->second;
    if (!show(entry.position, name, *entry.node)) {
      return;
    }
  }
}

}  // namespace backstop::posix
