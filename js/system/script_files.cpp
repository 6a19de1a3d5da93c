#include "js/system/script_files.h"

#include <backstop/backtrace.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

#include "posix/tree/devices.h"
#include "posix/tree/path.h"
#include "posix/tree/regular_file.h"
#include "wasi/guest/mounts.h"

namespace backstop::js {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view packages_folder = "node_modules";
constexpr std::string_view scratch_folder = "/tmp";

class AccountQuota final : public posix::Quota {
 public:
  explicit AccountQuota(const MemoryAccount& account) : account_(account) {}

  bool try_charge(uint64_t bytes) override { return account_.try_charge(bytes); }
  void refund(uint64_t bytes) override { account_.refund(bytes); }
  uint64_t room() const override { return account_.room(); }

 private:
  MemoryAccount account_;
};

// node_modules/NAME or node_modules/@SCOPE/NAME.
bool is_installed_package(const fs::path& path) {
  const bool is_scoped = path.parent_path().filename().string().starts_with('@');
  const fs::path holder = is_scoped ? path.parent_path().parent_path() : path.parent_path();
  const std::string name = path.filename();
  return holder.filename() == packages_folder && !name.starts_with('.') && !name.starts_with('@');
}

// The folder that holds the outermost node_modules of an installed package.
std::string project_of(const std::string& package) {
  return posix::normal_path(package.substr(0, package.find(fmt::format("/{}/", packages_folder))) +
                            '/');
}

// Neither a script nor a stray package.json in one of these must open all that lies beneath it.
bool is_common_ground(const fs::path& folder) {
  std::error_code ignored;
  const char* const home = std::getenv("HOME");
  return !folder.has_relative_path() ||
         (home != nullptr && fs::equivalent(folder, home, ignored)) ||
         (fs::status(folder, ignored).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

fs::path package_of(const fs::path& script) {
  std::optional<fs::path> nearest;
  for (fs::path folder = script.parent_path(); !is_common_ground(folder);
       folder = folder.parent_path()) {
    if (is_installed_package(folder)) {
      return folder;
    }
    if (std::error_code ignored; !nearest && fs::exists(folder / "package.json", ignored)) {
      nearest = folder;
    }
  }
  return nearest.value_or(script.parent_path());
}

std::shared_ptr<posix::RegularFile> copy_of(const fs::path& path, const posix::Tree& tree) {
  constexpr size_t chunk_size = size_t{64} << 10U;
  auto copy = std::make_shared<posix::RegularFile>(tree.volume(), S_IRUSR);
  std::ifstream original{path, std::ios::binary};
  std::string chunk(chunk_size, '\0');
  while (original.read(chunk.data(), chunk_size).gcount() > 0) {
    const std::string_view part{chunk.data(), static_cast<size_t>(original.gcount())};
    posix::require(copy->write(part, copy->size()) == part.size(), ENOSPC);
  }
  return copy;
}

std::string real_script_path(const std::string& script) {
  std::error_code error;
  const fs::path path = fs::canonical(script, error);
  if (!error && !fs::is_regular_file(path, error)) {
    throw InvalidModule{printable(script) + ": a script must be a regular file"};
  }
  if (error) {
    throw InvalidModule{
        fmt::format("{}: cannot read the file: {}", printable(script), error.message())};
  }
  return path;
}

}  // namespace

ScriptFiles::ScriptFiles(wasi::Process& process, const MemoryAccount& account,
                         const std::string& script)
    : tree_(std::make_unique<AccountQuota>(account)), script_(real_script_path(script)) {
  // Sorted, so that outer paths come first. Of two grants at one path, the later counts.
  std::map<std::string, std::shared_ptr<posix::Directory>> mounts;
  for (const auto& [grant, root] : process.grants()) {
    mounts[wasi::mount_path_of(grant)] = root;
  }
  for (const auto& [path, root] : mounts) {
    mount(path, root);
  }
  tree_.add_folder(std::string{scratch_folder});
  posix::add_devices(tree_, process.descriptors(), posix::StandardStreams{process.descriptors()});
  process.descriptors().close_preopened();
  if (const fs::path package = package_of(script_); is_common_ground(package)) {
    copy_script_and_namesakes();
  } else {
    mount_package(package);
  }
  enter_first_directory(process);
}

void ScriptFiles::mount(const std::string& path, std::shared_ptr<posix::Directory> directory) {
  tree_.mount(path, posix::host_folder(std::move(directory)));
  seal_way_to(path);
}

// Such as x.wasm and x.data for x.js.
void ScriptFiles::copy_script_and_namesakes() {
  const fs::path script{script_};
  packages_.insert(script_);
  if (shows_host_folder(script.parent_path())) {
    return;
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator{script.parent_path(), ignored}) {
    const bool is_namesake =
        entry.path().filename().string().starts_with(script.stem().string() + '.');
    if (entry.path() == script ||
        (is_namesake && fs::is_regular_file(entry.symlink_status(ignored)))) {
      tree_.add(entry.path(), copy_of(entry.path(), tree_), posix::Conflict::grant_wins);
    }
  }
  seal_way_to(script.parent_path().string());
}

void ScriptFiles::seal_way_to(std::string_view path) {
  constexpr mode_t read_only = ACCESSPERMS & ~(S_IWUSR | S_IWGRP | S_IWOTH);
  for (bool is_done = false; !is_done; path = posix::parent_path(path)) {
    const posix::Place place =
        posix::Walk{tree_, tree_.root()}.resolve(path, posix::Follow::yes).enter();
    if (place.folder->is_in_memory() && path != scratch_folder) {
      place.folder->set_mode(".", read_only);
    }
    is_done = path == "/";
  }
}

bool ScriptFiles::shows_host_folder(const std::string& path) const try {
  const posix::Entry entry = posix::Walk{tree_, tree_.root()}.resolve(path, posix::Follow::yes);
  const struct stat seen = entry.folder->status_of(entry.name);
  struct stat real {};
  return !entry.folder->is_in_memory() && stat(path.c_str(), &real) == 0 &&
         seen.st_dev == real.st_dev && seen.st_ino == real.st_ino;
} catch (const posix::CallError&) {
  return false;
}

void ScriptFiles::mount_package(const std::string& path) {
  if (!packages_.contains(path) && !shows_host_folder(path)) {
    mount(path, posix::Directory::open_root(path, posix::Access::read_only));
  }
  packages_.insert(path);
}

// Relative paths mean what they do under Node, unless the grants are all elsewhere.
void ScriptFiles::enter_first_directory(const wasi::Process& process) {
  const std::string host = posix::normal_path(wasi::host_working_directory());
  const auto is_at_hand = [&](const wasi::OpenGrant& open) {
    const std::string path = wasi::mount_path_of(open.grant);
    return wasi::keeps_host_path(open.grant) &&
           (posix::is_within(host, path) || posix::is_within(path, host));
  };
  const bool stays = process.grants().empty() || std::ranges::any_of(process.grants(), is_at_hand);
  if (stays) {
    tree_.add_folder(host);
    seal_way_to(host);
  }
  working_directory_ = tree_.root();
  change_directory(stays ? host : wasi::mount_path_of(process.grants().front().grant));
  try {
    if (!process.working_directory().empty()) {
      change_directory(process.working_directory());
    }
  } catch (const posix::CallError& failure) {
    throw process.unusable_working_directory(failure);
  }
}

void ScriptFiles::change_directory(std::string_view path) {
  working_directory_ = walk().resolve(path, posix::Follow::yes).enter();
}

std::optional<std::string> ScriptFiles::admit_package(const std::string& folder,
                                                      const std::string& name) {
  const std::string holder = posix::normal_path(folder);
  const std::string named = fs::path{holder} / packages_folder / name;
  const auto is_related = [&](const std::string& package) {
    return posix::is_within(package, holder) || posix::is_within(holder, package);
  };
  const bool is_plain_name = named == posix::normal_path(named) && !name.starts_with('/') &&
                             std::ranges::count(name, '/') == (name.starts_with('@') ? 1 : 0);
  if (!is_plain_name || std::ranges::none_of(packages_, is_related)) {
    return std::nullopt;
  }
  std::error_code error;
  const fs::path real = fs::canonical(named, error);
  if (error || !fs::is_directory(real, error)) {
    return std::nullopt;
  }
  const bool is_in_reach =
      trusts_links_ || posix::is_within(holder, project_of(real)) || real == named;
  if (!(is_installed_package(real) && is_in_reach) && !shows_host_folder(real)) {
    return std::nullopt;
  }
  mount_package(real);
  return real.string();
}

}  // namespace backstop::js
