// A directory in memory.
//
// It owns its entries, and lists them in the order in which they were made. A folder has one name
// at most, and knows its parent for as long as it has that name.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "posix/tree/folder.h"
#include "posix/tree/node.h"

namespace backstop::posix {

class MemoryFolder final : public Node, public Folder {
 public:
  MemoryFolder(std::shared_ptr<Volume> volume, mode_t permissions);
  /// One that needs no name in order to take entries.
  static std::shared_ptr<MemoryFolder> make_root(std::shared_ptr<Volume> volume);
  MemoryFolder(const MemoryFolder&) = delete;
  MemoryFolder& operator=(const MemoryFolder&) = delete;
  ~MemoryFolder() override;

  Descriptor open(int flags) override;
  [[nodiscard]] struct stat status() const override;

  std::shared_ptr<Folder> enter(const std::string& name) override;
  std::optional<std::string> find_link(const std::string& name) override;
  Descriptor open(const std::string& name, int flags, mode_t mode) override;
  struct stat status_of(const std::string& name) override;
  struct statvfs volume_status() override {
    return volume()->status();
  }
  void check_access(const std::string& name, int mode) override;
  void create(const std::string& name, mode_t mode, dev_t device) override;
  void create_symbolic_link(const std::string& name, const std::string& target) override;
  void remove_directory(const std::string& name) override;
  void unlink(const std::string& name) override;
  void rename(const std::string& name, Folder& to, const std::string& new_name) override;
  void link(const std::string& name, Folder& to, const std::string& new_name) override;
  void set_times(const std::string& name, const FileTimes& times) override;
  void set_mode(const std::string& name, mode_t mode) override;
  std::string own_path() override;
  [[nodiscard]] bool is_in_memory() const override { return true; }

  // The rest is for the host, and checks no permissions.

  /// The folder of that name, which is made if there is none.
  std::shared_ptr<MemoryFolder> subfolder(const std::string& name);
  /// Replaces any entry of that name that is no folder.
  void put(const std::string& name, std::shared_ptr<Node> node);
  void clear();
  /// For a folder that shows something else: what brings it up to date.
  void set_refresher(std::function<void(MemoryFolder&)> refresher) {
    refresher_ = std::move(refresher);
  }
  void refresh();
  void for_each(const std::function<void(const std::string& name, Node& node)>& visit) const;
  [[nodiscard]] uint64_t end_position() const { return next_position_; }
  /// As File::list.
  void list(uint64_t start, const std::function<bool(const DirectoryEntry&)>& visit) const;

 private:
  struct Entry {
    std::shared_ptr<Node> node;
    uint64_t position;
  };
  using Entries = std::map<std::string, Entry>;

  /// "." and ".." come before.
  static constexpr uint64_t first_position = 2;

  /// Null if there is none.
  Node* find(const std::string& name);
  Node& get(const std::string& name);
  void require_free(const std::string& name);
  void require_changeable() const;
  Node& add_new(const std::string& name, std::shared_ptr<Node> node);
  void attach(const std::string& name, std::shared_ptr<Node> node);
  std::shared_ptr<Node> detach(const std::string& name);

  Entries entries_;
  std::map<uint64_t, Entries::const_iterator> order_;
  uint64_t next_position_ = first_position;
  MemoryFolder* parent_ = nullptr;
  std::string name_;
  std::function<void(MemoryFolder&)> refresher_;
};

}  // namespace backstop::posix
