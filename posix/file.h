// An open file, which several of a guest's descriptors may share: a file of the host, one of the
// guest's tree in memory, or a standard stream that the embedder keeps in memory.
//
// No operation blocks except through a Waiter, and none raises SIGPIPE.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

#include <array>
#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posix/unique_fd.h"
#include "posix/wait.h"

namespace backstop::posix {

using Buffers = std::span<const iovec>;

/// The non-empty pieces of at most `limit` bytes that follow the first `skipped` bytes.
std::vector<iovec> slice(Buffers buffers, size_t skipped, size_t limit);

size_t total_size(Buffers buffers);

/// The flags of open(2) that stay with an open file, and those of them that F_SETFL can change.
inline constexpr int changeable_flags = O_APPEND | O_NONBLOCK;
inline constexpr int status_flags = changeable_flags | O_SYNC | O_DSYNC;

/// A guest sets permissions in the host, but never the set-user-id, set-group-id or sticky bit.
inline constexpr mode_t permission_bits = S_IRWXU | S_IRWXG | S_IRWXO;

/// Access and modification time, as utimensat takes them.
using FileTimes = std::array<timespec, 2>;

struct DirectoryEntry {
  std::string_view name;
  uint64_t inode;
  /// A DT_* value.
  uint8_t type;
  /// The position of the entry after this one.
  uint64_t next;
};

enum class Sync : uint8_t { data, all };

/// Whether the grant through which a file was reached lets the guest change it.
enum class Access : uint8_t { read_only, read_write };

class File {
 public:
  explicit File(Access access) : access_(access) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  /// These transfer at `offset` if there is one, else at the file's position. They return the
  /// number of bytes, which may be short.
  virtual size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter);
  virtual size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter);
  virtual int64_t seek(int64_t offset, int whence);

  /// For the host's own transfers, which are short only at the end of the file.
  size_t read_all(std::span<char> target, int64_t offset);
  void write_all(std::string_view data, std::optional<int64_t> offset, Waiter& waiter);
  void write_all(std::string_view data, int64_t offset);

  /// Visits a directory's entries from position `start` on, until `visit` returns false. Positions
  /// count from 0, so they fit a 32-bit guest's `long`, and stay valid while others come and go.
  virtual void list(uint64_t start, const std::function<bool(const DirectoryEntry&)>& visit);

  /// Unless they are overridden, these work on the host's descriptor.
  virtual void resize(int64_t size) const;
  virtual void allocate(int64_t offset, int64_t size) const;
  /// Takes a POSIX_FADV_* value.
  virtual void advise(int64_t offset, int64_t size, int advice) const;
  virtual void sync(Sync what) const;
  virtual void set_mode(mode_t mode) const;
  virtual void set_times(const FileTimes& times) const;
  [[nodiscard]] virtual struct statvfs volume_status() const;

  [[nodiscard]] virtual struct stat status() const;
  /// How many bytes a read could return now, where that is known.
  [[nodiscard]] virtual uint64_t available() const { return 0; }

  /// The O_APPEND, O_NONBLOCK and O_SYNC family of flags, as the guest sees them.
  [[nodiscard]] virtual int flags() const { return 0; }
  /// Changes O_APPEND and O_NONBLOCK, as F_SETFL does.
  virtual void set_flags(int /*flags*/) {}

  /// The POLL* events that a file without a descriptor has now.
  [[nodiscard]] virtual short events() const { return POLLIN | POLLRDNORM | POLLOUT | POLLWRNORM; }
  /// The host's descriptor, or none for a file in memory.
  [[nodiscard]] virtual std::optional<int> find_descriptor() const { return std::nullopt; }
  /// The host's descriptor. Fails with EINVAL, as a pipe would, if there is none.
  [[nodiscard]] int descriptor() const;
  /// The same, for a call that changes the file or what is beneath it. Fails if it is read-only.
  [[nodiscard]] int writable_descriptor() const;

  [[nodiscard]] Access access() const { return access_; }
  /// Fails with EROFS.
  void require_writable() const;
  [[nodiscard]] bool is_terminal() const;

 private:
  Access access_;
};

/// A stream from which `text` can be read.
std::shared_ptr<File> text_input(std::string text);
/// A stream that passes what is written to `callback`, or discards it if that is empty.
std::shared_ptr<File> callback_output(std::function<void(std::string_view)> callback);

}  // namespace backstop::posix
