// The folder of the code cache: files that are named by a key, private, and replaced whole. Any
// number of threads and processes may use one. Nothing here reports a failure, which only costs
// time.
//
// Whoever can forge a file can run native code. So a file counts only if no other user can write to
// it or to the folder, and if it has a seal: an extended attribute that vouches for its contents.
// No call that a guest is given can set one, so not even a guest that was once granted the folder
// can have left a file that passes.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "tiering/cache/digest.h"

namespace backstop::tiering {

// Where the file's index lies (entry.h), and the digest of the key and that index.
struct Seal {
  uint64_t index_offset = 0;
  uint64_t index_size = 0;
  Digest digest{};
};

struct SealedFile {
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  std::unique_ptr<std::FILE, Close> stream;
  Seal seal;
};

class Cache {
 public:
  static constexpr size_t max_files = 1024;

  // The folder is made when there is something to keep.
  Cache(const std::filesystem::path& folder, uint64_t max_bytes, bool takes_all = false);

  // The size below which something is not worth keeping: `usual`, or for a test nothing.
  uint64_t least(uint64_t usual) const { return takes_all_ ? 0 : usual; }

  // A guest may write to this directory. If the folder lies in it, it is not used from now on.
  void distrust(const std::filesystem::path& directory);

  // The file is as long as its seal says. Opening it makes it the youngest.
  std::optional<SealedFile> open(const Digest& key) const;

  // `write` gives at most `size` bytes. Then the oldest files are dropped until the rest fit.
  void replace(const Digest& key, uint64_t size,
               const std::function<Seal(std::FILE*)>& write) const;

 private:
  std::filesystem::path folder_;
  uint64_t max_bytes_;
  bool takes_all_;
  std::atomic<bool> is_trusted_ = true;
};

}  // namespace backstop::tiering
