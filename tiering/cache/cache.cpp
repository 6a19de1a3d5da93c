#include "tiering/cache/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace backstop::tiering {
namespace {

namespace fs = std::filesystem;

constexpr const char* seal_attribute = "user.backstop.seal";
constexpr std::string_view extension = ".backstop";

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};
using OpenFolder = std::unique_ptr<DIR, CloseFolder>;

std::string name_of(const Digest& key) {
  return fmt::format("{:02x}{}", fmt::join(key, ""), extension);
}

// Also of a file whose writer was killed. The folder may hold other things.
bool is_name_of_entry(std::string_view name) {
  constexpr size_t digits = 2 * digest_size;
  return name.find_first_not_of("0123456789abcdef") == digits &&
         name.substr(digits).starts_with(extension);
}

std::optional<struct stat> status_if_private(int descriptor) {
  struct stat status {};
  const bool is_private = fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
                          (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? std::optional{status} : std::nullopt;
}

OpenFolder open_if_private(const fs::path& path) {
  OpenFolder folder{opendir(path.c_str())};
  return folder && status_if_private(dirfd(folder.get())) ? std::move(folder) : nullptr;
}

// It may be a FIFO, which must not block.
SealedFile open_in(DIR* folder, const std::string& name, int flags, const char* mode) {
  const int descriptor = openat(dirfd(folder), name.c_str(),
                                flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
  SealedFile file;
  file.stream.reset(fdopen(descriptor, mode));
  if (!file.stream && descriptor >= 0) {
    close(descriptor);
  }
  return file;
}

// A write past `ulimit -f` would end the process.
bool is_allowed_size(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

void drop_oldest(DIR* folder, uint64_t max_bytes) {
  struct Listed {
    std::string name;
    struct stat status;
  };
  std::vector<Listed> files;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
  while (const dirent* entry = readdir(folder)) {
    Listed file{entry->d_name, {}};
    if (is_name_of_entry(file.name) &&
        fstatat(dirfd(folder), file.name.c_str(), &file.status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back(std::move(file));
    }
  }
  std::ranges::sort(files, std::greater{}, [](const Listed& file) {
    return std::tuple{file.status.st_mtim.tv_sec, file.status.st_mtim.tv_nsec};
  });
  uint64_t bytes = 0;
  for (size_t position = 0; position < files.size(); ++position) {
    bytes += files[position].status.st_size;
    if (bytes > max_bytes || position >= Cache::max_files) {
      unlinkat(dirfd(folder), files[position].name.c_str(), 0);
    }
  }
}

}  // namespace

Cache::Cache(const fs::path& folder, uint64_t max_bytes, bool takes_all)
    : max_bytes_(max_bytes), takes_all_(takes_all) {
  std::error_code ignored;
  folder_ = fs::absolute(folder, ignored);
  if (!folder_.has_filename()) {
    folder_ = folder_.parent_path();
  }
}

void Cache::distrust(const fs::path& directory) {
  std::error_code ignored;
  fs::path ancestor;
  for (const fs::path& name : fs::weakly_canonical(folder_, ignored)) {
    ancestor /= name;
    if (fs::equivalent(ancestor, directory, ignored)) {
      is_trusted_ = false;
    }
  }
}

std::optional<SealedFile> Cache::open(const Digest& key) const {
  const OpenFolder folder = is_trusted_ ? open_if_private(folder_) : nullptr;
  SealedFile file = folder ? open_in(folder.get(), name_of(key), O_RDONLY, "rb") : SealedFile{};
  if (!file.stream) {
    return std::nullopt;
  }
  const int descriptor = fileno(file.stream.get());
  const std::optional<struct stat> status = status_if_private(descriptor);
  if (!status || !S_ISREG(status->st_mode) ||
      fgetxattr(descriptor, seal_attribute, &file.seal, sizeof(Seal)) != sizeof(Seal)) {
    return std::nullopt;
  }
  const auto size = static_cast<uint64_t>(status->st_size);
  if (file.seal.index_size > size || file.seal.index_offset != size - file.seal.index_size) {
    return std::nullopt;
  }
  futimens(descriptor, nullptr);
  return file;
}

void Cache::replace(const Digest& key, uint64_t size,
                    const std::function<Seal(std::FILE*)>& write) const {
  if (!is_trusted_ || size > max_bytes_ || !is_allowed_size(size)) {
    return;
  }
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  const OpenFolder folder = open_if_private(folder_);
  const std::string name = name_of(key);
  const std::string draft = fmt::format("{}.{}", name, gettid());
  SealedFile file =
      folder ? open_in(folder.get(), draft, O_WRONLY | O_CREAT | O_EXCL, "wb") : SealedFile{};
  if (!file.stream) {
    return;
  }

  // It is not synced: what a power cut tears fails its digests.
  std::FILE* const stream = file.stream.get();
  const int at = dirfd(folder.get());
  file.seal = write(stream);
  if (std::fflush(stream) != 0 || std::ferror(stream) != 0 ||
      fsetxattr(fileno(stream), seal_attribute, &file.seal, sizeof(Seal), 0) != 0 ||
      renameat(at, draft.c_str(), at, name.c_str()) != 0) {
    unlinkat(at, draft.c_str(), 0);
  }
  drop_oldest(folder.get(), max_bytes_);
}

}  // namespace backstop::tiering
