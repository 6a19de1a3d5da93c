// A guest's descriptors. All of its calls, in whichever encoding, share one table.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "posix/directory.h"
#include "posix/rights.h"

namespace backstop::posix {

/// A descriptor's number in the guest, which says nothing of the host's.
enum class Fd : uint32_t { input, output, error };

struct Descriptor {
  /// Never null.
  std::shared_ptr<File> file;
  Rights rights = right::none;
  /// The most that a descriptor opened through this one may have.
  Rights inheritable = right::none;
  /// The guest's name for it when it was opened, where it has one.
  std::string guest_path = {};
  bool is_preopened = false;
};

class DescriptorTable {
 public:
  /// Numbers stay below `limit`.
  explicit DescriptorTable(uint32_t limit) : limit_(limit) {}

  /// Null if the number is free. Valid, as is the result of get(), until the table changes.
  Descriptor* find(Fd fd);
  /// Fails unless the descriptor is open and has the `needed` rights.
  Descriptor& get(Fd fd, Rights needed = right::none);
  File& file(Fd fd, Rights needed = right::none) { return *get(fd, needed).file; }
  Directory& directory(Fd fd, Rights needed);

  /// The lowest free number from `lowest` on. Fails with EMFILE.
  Fd next_free(Fd lowest = {});
  Fd add(Descriptor descriptor, Fd lowest = {});
  /// Closes whatever had that number.
  void replace(Fd fd, Descriptor descriptor);
  void close(Fd fd);
  void close_preopened();
  void for_each(const std::function<void(Fd, const Descriptor&)>& visit) const;

  /// It grows whenever a descriptor is opened or closed.
  [[nodiscard]] uint64_t changes() const { return changes_; }
  [[nodiscard]] uint32_t limit() const { return limit_; }

 private:
  uint32_t limit_;
  uint64_t changes_ = 0;
  /// A free slot has no file.
  std::vector<Descriptor> slots_;
};

}  // namespace backstop::posix
