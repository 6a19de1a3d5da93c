// What all the files that one guest keeps in memory have in common: numbers, and a limit on size.
#pragma once

#include <sys/statvfs.h>

#include <cstdint>
#include <memory>

namespace backstop::posix {

/// Whoever limits the memory that files may take.
class Quota {
 public:
  virtual ~Quota() = default;

  [[nodiscard]] virtual bool try_charge(uint64_t bytes) = 0;
  virtual void refund(uint64_t bytes) = 0;
  /// How many more bytes could be charged.
  [[nodiscard]] virtual uint64_t room() const = 0;
};

class Volume {
 public:
  explicit Volume(std::unique_ptr<Quota> quota) : quota_(std::move(quota)) {}

  uint64_t take_inode() { return ++last_inode_; }
  [[nodiscard]] struct statvfs status() const;

 private:
  friend class Charge;

  /// Fails with ENOSPC, and then changes nothing.
  void take(uint64_t bytes);
  void give_back(uint64_t bytes);

  std::unique_ptr<Quota> quota_;
  uint64_t used_ = 0;
  uint64_t last_inode_ = 0;
};

/// The bytes that one thing takes of a volume. They are given back when it ends.
class Charge {
 public:
  Charge(std::shared_ptr<Volume> volume, uint64_t bytes);
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { remove(bytes_); }

  /// Fails with ENOSPC.
  void add(uint64_t bytes);
  void remove(uint64_t bytes);

  [[nodiscard]] const std::shared_ptr<Volume>& volume() const { return volume_; }

 private:
  std::shared_ptr<Volume> volume_;
  uint64_t bytes_ = 0;
};

}  // namespace backstop::posix
