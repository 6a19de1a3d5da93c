// An open file, which several of a guest's descriptors may share: a file of the host, or a
// standard stream that the embedder keeps in memory.
//
// No operation blocks except through a Waiter, and none raises SIGPIPE.
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include <cstdint>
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

  void resize(int64_t size) const;
  void allocate(int64_t offset, int64_t size) const;
  /// Takes a POSIX_FADV_* value.
  void advise(int64_t offset, int64_t size, int advice) const;

  [[nodiscard]] virtual struct stat status() const;
  /// How many bytes a read could return now, where that is known.
  [[nodiscard]] virtual uint64_t available() const { return 0; }

  /// The O_APPEND, O_NONBLOCK and O_SYNC family of flags, as the guest sees them.
  [[nodiscard]] virtual int flags() const { return 0; }
  /// Changes O_APPEND and O_NONBLOCK, as F_SETFL does.
  virtual void set_flags(int /*flags*/) {}

  /// The host's descriptor, or none for a stream in memory, which is always ready.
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
