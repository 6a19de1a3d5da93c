#include "tests/fuzz/support/sandbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <random>

namespace backstop::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t changes_of_entries = IN_CREATE | IN_DELETE | IN_MOVE;
constexpr uint32_t changes = changes_of_entries | IN_ATTRIB | IN_MODIFY | IN_CLOSE_WRITE;
constexpr rlim_t max_file_size = rlim_t{1} << 20U;

uint64_t unguessable_size() {
  constexpr uint64_t least = uint64_t{1} << 40U;
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>{least, 2 * least}(source);
}

// Not by comparisons that libFuzzer sees: it would copy their operands into the next input.
#ifdef __clang__
__attribute__((no_sanitize("coverage", "address", "undefined")))
#endif
bool holds(const uint8_t* bytes, size_t size, uint64_t number) {
  constexpr unsigned last_byte = (sizeof number - 1) * CHAR_BIT;
  uint64_t window = 0;
  for (size_t index = 0; index < size && window != number; ++index) {
    window = window >> CHAR_BIT | uint64_t{bytes[index]} << last_byte;
  }
  return window == number;
}

// Works whatever permissions and depth the guest has left.
void empty_directory(int parent, const char* name) {
  fchmodat(parent, name, S_IRWXU, 0);
  DIR* directory = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  require(directory != nullptr, "the writable grant cannot be emptied");
  while (const dirent* entry = readdir(directory)) {
    const char* child = &entry->d_name[0];
    if (entry->d_type != DT_DIR) {
      unlinkat(dirfd(directory), child, 0);
    } else if (std::string_view{child} != "." && std::string_view{child} != "..") {
      empty_directory(dirfd(directory), child);
      unlinkat(dirfd(directory), child, AT_REMOVEDIR);
    }
  }
  closedir(directory);
}

ptrdiff_t open_descriptors() {
  return std::distance(fs::directory_iterator{"/proc/self/fd"}, {});
}

}  // namespace

void require(bool condition, std::string_view finding) {
  if (!condition) {
    fmt::print(stderr, "finding: {}\n", finding);
    std::abort();
  }
}

Sandbox& Sandbox::instance() {
  static Sandbox sandbox;
  return sandbox;
}

Sandbox::Sandbox() : secret_size_(unguessable_size()), watcher_(inotify_init1(IN_NONBLOCK)) {
  fs::resize_file(folder_.write("outside/secret", ""), secret_size_);
  fill_grant("read-only");
  fill_grant("writable");
  fs::create_directory(folder_.path("private"));
  fs::create_directory(folder_.path("program"));
  setenv("TMPDIR", folder_.path("private").c_str(), 1);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

  watch(folder_.path(), changes_of_entries);
  watch_tree("read-only", changes);
  watch_tree("outside", IN_ALL_EVENTS);
  // Listing outside/ just now was a use of it.
  for (std::array<char, PATH_MAX> events{};
       read(watcher_.get(), events.data(), events.size()) > 0;) {
  }
}

void Sandbox::fill_grant(const std::string& name) const {
  const fs::path grant = folder_.path(name);
  folder_.write(name + "/file", "the text of a file\n");
  folder_.write(name + "/folder/file", "");
  mkfifo((grant / "fifo").c_str(), S_IRUSR | S_IWUSR);
  fs::create_symlink("folder", grant / "link");
  fs::create_symlink("loop", grant / "loop");
  fs::create_symlink("../outside", grant / "outside");
  fs::create_symlink("../read-only", grant / "read-only");
  fs::create_symlink(folder_.path("outside/secret"), grant / "secret");
}

void Sandbox::watch(const std::string& path, uint32_t events) {
  const int number = inotify_add_watch(watcher_.get(), path.c_str(), events | IN_DONT_FOLLOW);
  require(number >= 0, "inotify cannot watch " + path);
  watched_paths_[number] = path;
}

// Each file too, since its folder is not told of a new hard link to it.
void Sandbox::watch_tree(const std::string& name, uint32_t events) {
  watch(folder_.path(name), events);
  for (const auto& entry : fs::recursive_directory_iterator{folder_.path(name)}) {
    // Writing to a FIFO changes no file.
    watch(entry.path(), entry.path().filename() == "fifo" ? IN_ATTRIB : events);
  }
}

void Sandbox::check_watches() const {
  std::array<char, sizeof(inotify_event) + NAME_MAX + 1> buffer{};
  if (read(watcher_.get(), buffer.data(), buffer.size()) > 0) {
    inotify_event event{};
    std::memcpy(&event, buffer.data(), sizeof event);
    require(false,
            fmt::format("inotify event {:#x} in {}", event.mask, watched_paths_.at(event.wd)));
  }
}

std::vector<DirectoryGrant> Sandbox::grants() const {
  return {{folder_.path("writable"), "/writable"}, {folder_.path("read-only"), "/read-only", true}};
}

void Sandbox::check_memory(std::span<const uint8_t> memory) const {
  require(!holds(memory.data(), memory.size(), secret_size_),
          "the guest has read the status of a file outside its grants");
}

void Sandbox::run(const std::function<void()>& guest) {
  const ptrdiff_t descriptors = open_descriptors();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit lowered{std::min(max_file_size, usual.rlim_cur), usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &lowered);
  guest();
  setrlimit(RLIMIT_FSIZE, &usual);

  check_watches();
  require(open_descriptors() == descriptors, "a descriptor of the host has leaked");
  require(fs::is_empty(folder_.path("private")),
          "the guest's files have reached the host's TMPDIR");
  empty_directory(AT_FDCWD, folder_.path("writable").c_str());
  fill_grant("writable");
}

}  // namespace backstop::fuzz
