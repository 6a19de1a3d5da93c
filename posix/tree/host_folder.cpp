// A Directory as a Folder.

#include <fcntl.h>

#include <utility>

#include "posix/error.h"
#include "posix/tree/folder.h"

namespace backstop::posix {
namespace {

class HostFolder final : public Folder {
 public:
  explicit HostFolder(std::shared_ptr<Directory> directory) : directory_(std::move(directory)) {}

  std::shared_ptr<Folder> enter(const std::string& name) override {
    return host_folder(name == "." ? directory_ : directory_->enter(name));
  }

  std::optional<std::string> find_link(const std::string& name) override {
    return directory_->find_link(name);
  }

  Descriptor open(const std::string& name, int flags, mode_t mode) override {
    Descriptor opened{directory_->open(name, flags | O_NOFOLLOW, mode),
                      rights_of_mode(flags, right::of_file)};
    if (dynamic_cast<Directory*>(opened.file.get()) != nullptr) {
      opened.rights |= right::fd_readdir;
    }
    return opened;
  }

  struct stat status_of(const std::string& name) override {
    return directory_->status_of(name, Follow::no);
  }

  struct statvfs volume_status() override {
    return directory_->volume_status();
  }

  void check_access(const std::string& name, int mode) override {
    directory_->check_access(name, mode);
  }

  void create(const std::string& name, mode_t mode, dev_t /*device*/) override {
    if (S_ISDIR(mode)) {
      directory_->create_directory(name, mode);
    } else {
      directory_->create_node(name, mode);
    }
  }

  void create_symbolic_link(const std::string& name, const std::string& target) override {
    directory_->create_symbolic_link(name, target);
  }

  void remove_directory(const std::string& name) override { directory_->remove_directory(name); }
  void unlink(const std::string& name) override { directory_->unlink(name); }

  void rename(const std::string& name, Folder& to, const std::string& new_name) override {
    directory_->rename(name, directory_of(to), new_name);
  }

  void link(const std::string& name, Folder& to, const std::string& new_name) override {
    directory_->link(name, Follow::no, directory_of(to), new_name);
  }

  void set_times(const std::string& name, const FileTimes& times) override {
    directory_->set_times(name, Follow::no, times);
  }

  void set_mode(const std::string& name, mode_t mode) override {
    directory_->set_mode(name, Follow::no, mode);
  }

  std::string own_path() override { return directory_->host_path(); }
  [[nodiscard]] bool is_in_memory() const override { return false; }

 private:
  static const Directory& directory_of(const Folder& folder) {
    require(!folder.is_in_memory(), EXDEV);
    return *static_cast<const HostFolder&>(folder).directory_;
  }

  std::shared_ptr<Directory> directory_;
};

}  // namespace

std::shared_ptr<Folder> host_folder(std::shared_ptr<Directory> directory) {
  return std::make_shared<HostFolder>(std::move(directory));
}

}  // namespace backstop::posix
