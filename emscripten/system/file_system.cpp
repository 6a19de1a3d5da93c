#include "emscripten/system/file_system.h"

#include <fcntl.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "posix/error.h"

namespace backstop::emscripten {
namespace {

using posix::Access;

constexpr std::string_view temporary_directory = "/tmp";
// As many as Linux follows in one path.
constexpr int max_links = 40;

// The names between the slashes of `path`.
std::vector<std::string_view> components(std::string_view path) {
  std::vector<std::string_view> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty()) {
      names.push_back(name);
    }
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return names;
}

// Takes one step from a normal path.
void step(std::string& path, std::string_view name) {
  if (name == "..") {
    path.resize(std::max<size_t>(path.rfind('/'), 1));
  } else if (name != ".") {
    path += path == "/" ? "" : "/";
    path += name;
  }
}

// What leads from `directory` to `path`, which is within it.
std::string relative_path(std::string_view path, std::string_view directory) {
  return path == directory ? "." : std::string(path.substr(directory.size() + (directory != "/")));
}

std::string host_working_directory() {
  std::error_code error;
  return std::filesystem::current_path(error);
}

bool exists(const posix::Directory& root, const std::string& path) {
  try {
    root.check_access(path, F_OK);
    return true;
  } catch (const posix::CallError&) {
    return false;
  }
}

}  // namespace

std::string normal_path(std::string_view path) {
  std::string normal = "/";
  for (const std::string_view name : components(path)) {
    step(normal, name);
  }
  return normal;
}

bool is_within(std::string_view path, std::string_view directory) {
  return directory == "/" || path == directory ||
         (path.starts_with(directory) && path[directory.size()] == '/');
}

FileSystem::FileSystem(const std::vector<wasi::OpenGrant>& grants) {
  mounts_.push_back({.guest_path = "/", .grant = nullptr, .access = Access::read_only});
  for (const auto& [grant, root] : grants) {
    const bool keeps_host_path = grant.guest_path == grant.host_path;
    const bool needs_base = keeps_host_path && !grant.host_path.starts_with('/');
    const std::string base = needs_base ? host_working_directory() : "";
    mounts_.push_back(
        {normal_path(base + '/' + grant.guest_path), root, root->access(), keeps_host_path});
  }
  if (!grants.empty()) {
    initial_directory_ = mounts_[1].guest_path;
  }
  working_directory_ = initial_directory_;

  mount_private(temporary_directory, Access::read_write);
  mount_private(home_directory, Access::read_write);
  // The directories that lead to a grant take no files, even in /tmp: a file that the guest meant
  // to put beside the grant would be lost without a word.
  for (size_t index = 1; index <= grants.size(); ++index) {
    const std::string path = mounts_[index].guest_path;
    if (is_within(path, temporary_directory)) {
      mount_private(path.substr(0, path.find('/', temporary_directory.size() + 1)),
                    Access::read_only);
    }
  }
}

// Whether a grant has something at that path, which no private mount may then hide.
bool FileSystem::is_granted(std::string_view guest_path) const {
  const Mount& mount = mount_of(guest_path);
  return mount.grant && exists(*mount.grant, relative_path(guest_path, mount.guest_path));
}

void FileSystem::mount_private(std::string_view guest_path, Access access) {
  if (!is_granted(guest_path)) {
    mounts_.push_back({.guest_path = std::string(guest_path), .grant = nullptr, .access = access});
  }
}

const FileSystem::Mount& FileSystem::mount_of(std::string_view guest_path) const {
  const Mount* innermost = &mounts_.front();
  for (const Mount& mount : mounts_) {
    if (is_within(guest_path, mount.guest_path) &&
        mount.guest_path.size() >= innermost->guest_path.size()) {
      innermost = &mount;
    }
  }
  const std::string_view top = guest_path.substr(0, guest_path.find('/', 1));
  const auto packaged = packaged_mounts_.find(top);
  const bool is_packaged =
      packaged != packaged_mounts_.end() && top.size() >= innermost->guest_path.size();
  return is_packaged ? packaged->second : *innermost;
}

// A program is built to find its packaged files from /, wherever a grant has made it start.
std::string_view FileSystem::base_of(std::string_view path) const {
  if (path.starts_with('/')) {
    return "/";
  }
  if (!packaged_names_.empty() && working_directory_ == initial_directory_) {
    const std::vector<std::string_view> names = components(path);
    const auto first = std::ranges::find_if(names, [](auto name) { return name != "."; });
    if (first != names.end() && packaged_names_.contains(*first)) {
      return "/";
    }
  }
  return working_directory_;
}

std::string FileSystem::absolute(std::string_view path) const {
  return normal_path(std::string(base_of(path)) + '/' + std::string(path));
}

Location FileSystem::locate(std::string_view path) {
  posix::require(!path.empty(), ENOENT);
  std::string guest_path(base_of(path));
  const Mount* mount = nullptr;
  std::string rest;
  const auto enter_mount = [&] {
    mount = &mount_of(guest_path);
    rest = relative_path(guest_path, mount->grant ? mount->guest_path : "/");
  };

  enter_mount();
  for (const std::string_view name : components(path)) {
    step(guest_path, name);
    if (&mount_of(guest_path) != mount || guest_path == "/") {
      enter_mount();
    } else {
      rest = rest == "." ? std::string(name) : rest + '/' + std::string(name);
    }
  }
  rest += path.ends_with('/') ? "/" : "";

  ScratchTree::Hold hold = mount->grant ? ScratchTree::Hold{} : scratch().hold();
  const posix::Directory& root = mount->grant ? *mount->grant : scratch().root(mount->access);
  return {root, std::move(rest), std::move(guest_path), !mount->grant, std::move(hold)};
}

std::optional<std::string> FileSystem::link_target(std::string_view guest_path) {
  // What leads to a mount is a directory to the guest, whatever the host has there.
  const auto lies_beneath = [&](const Mount& mount) {
    return is_within(mount.guest_path, guest_path);
  };
  if (std::ranges::any_of(mounts_, lies_beneath)) {
    return std::nullopt;
  }
  try {
    const Location link = locate(guest_path);
    return link.root.read_link(link.path);
  } catch (const posix::CallError&) {
    return std::nullopt;
  }
}

void FileSystem::set_working_directory(std::string_view path) {
  std::string directory(base_of(path));
  // The next name is the last.
  std::vector<std::string> pending;
  const auto prepend = [&pending](std::string_view part) {
    const std::vector<std::string_view> names = components(part);
    pending.insert(pending.end(), names.rbegin(), names.rend());
  };

  prepend(path);
  for (int links = 0; !pending.empty();) {
    step(directory, pending.back());
    pending.pop_back();
    posix::require(directory.size() < PATH_MAX, ENAMETOOLONG);
    if (const std::optional<std::string> target = link_target(directory)) {
      posix::require(++links <= max_links, ELOOP);
      posix::require(!target->starts_with('/'), EACCES);
      step(directory, "..");
      prepend(*target);
    }
  }
  working_directory_ = std::move(directory);
}

void FileSystem::adopt_host_working_directory() {
  const std::string directory = host_working_directory();
  if (mount_of(directory).keeps_host_path) {
    initial_directory_ = directory;
    working_directory_ = directory;
  }
}

const ScratchTree& FileSystem::scratch() {
  if (!scratch_) {
    scratch_.emplace();
    create_private_directories("/dev");
    for (const Mount& mount : mounts_) {
      create_private_directories(mount.guest_path);
    }
  }
  return *scratch_;
}

void FileSystem::create_private_directories(std::string_view guest_path) {
  const ScratchTree::Hold hold = scratch_->hold();
  const posix::Directory& root = scratch_->root(Access::read_write);
  std::string path = ".";
  for (const std::string_view name : components(guest_path)) {
    step(path, name);
    if (!exists(root, path)) {
      root.create_directory(path, posix::permission_bits);
    }
  }
}

std::shared_ptr<posix::File> FileSystem::create_packaged_file(std::string_view path) {
  const std::string guest_path = normal_path(path);
  posix::require(guest_path != "/", EISDIR);
  const ScratchTree::Hold hold = scratch().hold();
  const posix::Directory& root = scratch().root(Access::read_write);
  create_private_directories(guest_path.substr(0, guest_path.rfind('/')));

  const std::string first(components(guest_path).front());
  if (const std::string top = '/' + first;
      packaged_names_.insert(first).second && !is_granted(top)) {
    packaged_mounts_.emplace(top, Mount{top, nullptr, Access::read_write});
  }
  return root.open(relative_path(guest_path, "/"), O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
}

}  // namespace backstop::emscripten
