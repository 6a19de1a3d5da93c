// A file that exists only in memory, apart from its names and its open descriptors.
//
// A node lives for as long as it has either. Its permissions are checked as under Node: there is
// one user, and a permission holds if any of the three classes has it.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <string>

#include "posix/descriptor_table.h"
#include "posix/tree/volume.h"

namespace backstop::posix {

class Node : public std::enable_shared_from_this<Node> {
 public:
  /// `mode` has the type and the permissions.
  Node(std::shared_ptr<Volume> volume, mode_t mode);
  virtual ~Node() = default;

  /// Takes the flags of open(2), and checks no permission. Fails with ENXIO unless it is
  /// overridden.
  virtual Descriptor open(int flags);
  [[nodiscard]] virtual struct stat status() const { return status_; }

  [[nodiscard]] bool has_type(mode_t type) const { return (status_.st_mode & S_IFMT) == type; }
  /// Takes the mode of access(2). Fails with EACCES.
  void check_access(int mode) const;
  void set_mode(mode_t mode);
  void set_times(const FileTimes& times);
  void set_device(dev_t device) { status_.st_rdev = device; }
  void note_change();

  [[nodiscard]] nlink_t links() const { return status_.st_nlink; }
  void add_link() { ++status_.st_nlink; }
  void drop_link() { --status_.st_nlink; }

  /// Whether the guest has made it, and not the host.
  [[nodiscard]] bool is_new() const { return is_new_; }
  void mark_as_new() { is_new_ = true; }

  [[nodiscard]] const std::shared_ptr<Volume>& volume() const { return charge_.volume(); }

 protected:
  Charge& charge() { return charge_; }

 private:
  Charge charge_;
  struct stat status_ {};
  bool is_new_ = false;
};

class SymbolicLink final : public Node {
 public:
  SymbolicLink(std::shared_ptr<Volume> volume, std::string target);

  Descriptor open(int flags) override;
  [[nodiscard]] struct stat status() const override;
  [[nodiscard]] const std::string& target() const { return target_; }

 private:
  std::string target_;
};

/// A node while it is open. It has a position, which only a regular file and a directory use.
class OpenNode : public File {
 public:
  OpenNode(std::shared_ptr<Node> node, int flags);

  int64_t seek(int64_t offset, int whence) override;
  void advise(int64_t /*offset*/, int64_t /*size*/, int /*advice*/) const override {}
  void sync(Sync /*what*/) const override {}
  void set_mode(mode_t mode) const override { node_->set_mode(mode); }
  void set_times(const FileTimes& times) const override { node_->set_times(times); }

  [[nodiscard]] struct stat status() const override { return node_->status(); }
  [[nodiscard]] struct statvfs volume_status() const override { return node_->volume()->status(); }
  [[nodiscard]] int flags() const override { return flags_; }
  void set_flags(int flags) override;

  [[nodiscard]] const std::shared_ptr<Node>& node() const { return node_; }

 protected:
  [[nodiscard]] int64_t position() const { return position_; }
  void set_position(int64_t position) { position_ = position; }

 private:
  std::shared_ptr<Node> node_;
  int flags_;
  int64_t position_ = 0;
};

}  // namespace backstop::posix
