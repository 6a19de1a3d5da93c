#include "emscripten/library/files.h"

#include <fmt/format.h>

#include <vector>

namespace backstop::emscripten {
namespace {

ResourceError cannot(std::string_view verb, std::string_view path, posix::CallError failure) {
  return ResourceError{fmt::format("cannot {} the guest's file {}: {}", verb, printable(path),
                                   posix::describe(failure))};
}

// The guest may have put a pipe or a device there, which could keep the host waiting.
std::shared_ptr<posix::File> open_regular(const FileSystem& files, std::string_view path,
                                          int flags) {
  const posix::Entry entry = files.resolve(path);
  const mode_t type = entry.type();
  posix::require(type != S_IFDIR && !entry.wants_directory, EISDIR);
  posix::require(type == 0 || type == S_IFREG, EINVAL);
  return entry.folder->open(entry.name, flags | O_NONBLOCK, DEFFILEMODE & ~files.creation_mask())
      .file;
}

void make_way_to(const FileSystem& files, std::string_view path) {
  for (size_t slash = path.find('/', 1); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    if (const posix::Entry entry = files.resolve(path.substr(0, slash)); entry.type() == 0) {
      entry.folder->create(entry.name, S_IFDIR | (ACCESSPERMS & ~files.creation_mask()), 0);
    }
  }
}

std::string contents_of(const FileSystem& files, std::string_view path) {
  // A hole costs the guest nothing, and would cost the host its whole size.
  constexpr int64_t largest = int64_t{4} << 30U;
  const std::shared_ptr<posix::File> file = open_regular(files, path, O_RDONLY);
  const int64_t size = file->status().st_size;
  posix::require(size <= largest, EFBIG);
  std::string contents(size, '\0');
  contents.resize(file->read_all(contents, 0));
  return contents;
}

bool is_file_in_memory(const FileSystem& files, std::string_view path) try {
  const posix::Entry entry = files.resolve(path);
  return entry.folder->is_in_memory() && entry.type() == S_IFREG;
} catch (const posix::CallError&) {
  return false;
}

}  // namespace

void write_guest_file(System& system, std::string_view path, std::string_view contents) try {
  const auto hold = system.process->lock().hold();
  make_way_to(system.files, path);
  open_regular(system.files, path, O_WRONLY | O_CREAT | O_TRUNC)->write_all(contents, 0);
} catch (const posix::CallError& failure) {
  throw cannot("write", path, failure);
}

std::string read_guest_file(System& system, std::string_view path) try {
  const auto hold = system.process->lock().hold();
  return contents_of(system.files, path);
} catch (const posix::CallError& failure) {
  throw cannot("read", path, failure);
}

// A guest with a snapshot has no threads, so this needs no lock.
std::map<std::string, std::string> files_in_memory(System& system) {
  std::vector<std::string> paths = system.files.packaged_files();
  system.files.tree().for_each_unsaved([&](const std::string& path) { paths.push_back(path); });
  std::map<std::string, std::string> files;
  for (const std::string& path : paths) {
    if (is_file_in_memory(system.files, path)) {
      files.emplace(path, read_guest_file(system, path));
    }
  }
  return files;
}

}  // namespace backstop::emscripten
