#include "emscripten/dylink/search.h"

#include <fcntl.h>

#include <filesystem>
#include <ranges>
#include <vector>

#include "posix/tree/changes.h"
#include "posix/tree/path.h"

namespace backstop::emscripten {
namespace {

constexpr int64_t largest_library = int64_t{1} << 30U;

std::vector<std::string> search_paths(const System& system, const Library* user) {
  std::vector<std::string> paths;
  const std::string_view variable = system.process->find_variable("LD_LIBRARY_PATH").value_or("");
  for (const auto path : std::views::split(variable, ':')) {
    paths.emplace_back(path.begin(), path.end());
  }
  if (user == nullptr || !user->name.starts_with('/')) {
    return paths;
  }
  constexpr std::string_view origin = "$ORIGIN";
  const std::string own_folder{posix::parent_path(user->name)};
  for (const std::string_view path : user->section.search_paths) {
    paths.push_back(path.starts_with(origin) ? own_folder + std::string{path.substr(origin.size())}
                                             : std::string{path});
  }
  paths.push_back(own_folder);
  return paths;
}

std::optional<std::string> find_file(const System& system, const std::string& path) {
  try {
    const posix::Entry entry = system.files.resolve(path);
    return entry.type() == S_IFREG ? std::optional{entry.path} : std::nullopt;
  } catch (const posix::CallError&) {
    return std::nullopt;
  }
}

Module read_module(const Engine& engine, posix::File& file) {
  const struct stat status = file.status();
  posix::require(S_ISREG(status.st_mode), EINVAL);
  posix::require(status.st_size <= largest_library, EFBIG);
  std::vector<uint8_t> bytes(status.st_size);
  bytes.resize(file.read_all({reinterpret_cast<char*>(bytes.data()), bytes.size()}, 0));
  return Module::from_bytes(engine, std::move(bytes));
}

}  // namespace

std::optional<std::string> find_in_tree(const System& system, std::string_view name,
                                        const Library* user) {
  if (name.find('/') == std::string_view::npos) {
    for (const std::string& folder : search_paths(system, user)) {
      if (auto path = find_file(system, folder + '/' + std::string{name})) {
        return path;
      }
    }
  }
  return find_file(system, std::string{name});
}

Module load_from_tree(const Engine& engine, const System& system, const std::string& path,
                      posix::Charge& charge) try {
  // About what the records of a small module and its instance take.
  constexpr uint64_t overhead = uint64_t{16} << 10U;
  const auto file = posix::open(system.files.resolve(path), O_RDONLY, 0).file;
  const uint64_t size = file->status().st_size + overhead;
  charge.add(size);
  try {
    return read_module(engine, *file);
  } catch (...) {
    charge.remove(size);
    throw;
  }
} catch (const posix::CallError& failure) {
  throw InvalidModule{failure.error == ENOSPC ? "it does not fit in the memory limit"
                                              : describe(failure)};
}

Module load_from_beside(const Engine& engine, const std::string& program_path,
                        std::string_view name) try {
  namespace fs = std::filesystem;
  posix::require(!program_path.empty() && name.find('\0') == std::string_view::npos, ENOENT);
  std::error_code ignored;
  const auto folder = posix::Directory::open_root(
      fs::weakly_canonical(program_path, ignored).parent_path(), posix::Access::read_only);
  // It may be a symbolic link, as libraries often are, but not one that leaves the folder.
  return read_module(engine, *folder->open(fs::path{name}.filename(), O_RDONLY, 0));
} catch (const posix::CallError& failure) {
  throw InvalidModule{describe(failure) + "; keep it beside the program"};
}

}  // namespace backstop::emscripten
