#include "emscripten/system/file_system.h"

#include <backstop/private_files.h>

#include <algorithm>
#include <climits>
#include <map>
#include <utility>

#include "api/internal.h"
#include "emscripten/program/abi.h"
#include "posix/error.h"
#include "posix/tree/devices.h"
#include "posix/tree/path.h"

namespace backstop::emscripten {
namespace {

using posix::normal_path;

class StoreQuota final : public posix::Quota {
 public:
  explicit StoreQuota(const Store& store) : limit_(internal::memory_limit_of(store)) {}

  bool try_charge(uint64_t bytes) override { return limit_->try_charge(bytes); }
  void refund(uint64_t bytes) override { limit_->refund(bytes); }
  uint64_t room() const override { return limit_->room(); }

 private:
  std::shared_ptr<rt::MemoryLimit> limit_;
};

bool uses_host_files(const Program& program) {
  return program.script() != nullptr && program.script()->uses_host_files();
}

// The C library of most releases keeps the mask itself, and never applies it.
mode_t initial_creation_mask(const Program& program) {
  return imports_any(program.code(), "__syscall_umask") ? S_IWGRP | S_IWOTH : 0;
}

void add_folder_named_by(const wasi::Process& process, std::string_view variable,
                         posix::Tree& tree) try {
  if (const auto path = process.find_variable(variable); path && path->starts_with('/')) {
    tree.add_folder(normal_path(*path));
  }
} catch (const posix::CallError&) {
  return;  // It may name anything, as /dev/null does.
}

bool keeps_host_path(const DirectoryGrant& grant) {
  return grant.guest_path == grant.host_path;
}

std::string mount_path_of(const DirectoryGrant& grant) {
  const bool needs_base = keeps_host_path(grant) && !grant.host_path.starts_with('/');
  return normal_path((needs_base ? wasi::host_working_directory() : "") + '/' + grant.guest_path);
}

}  // namespace

FileSystem::FileSystem(const Store& store, wasi::Process& process, const Program& program)
    : process_(process),
      streams_(process.descriptors()),
      tree_(std::make_unique<StoreQuota>(store)),
      creation_mask_(initial_creation_mask(program)),
      lists_charge_(tree_.volume(), 0) {
  if (process.is_trusted() && uses_host_files(program)) {
    internal::distrust_directory(store.engine(), "/");
  }
  if (!process.grants().empty()) {
    initial_directory_ = mount_grants(process, program);
    furnished();
  } else {
    working_directory_.path = initial_directory_;
  }
}

posix::Tree& FileSystem::furnished() const {
  if (!working_directory_.folder) {
    tree_.add_folder("/tmp");
    tree_.add_folder(std::string{home_directory});
    posix::add_devices(tree_, process_.descriptors(), streams_);
    add_folder_named_by(process_, "HOME", tree_);
    add_folder_named_by(process_, "TMPDIR", tree_);
    working_directory_ =
        posix::Walk{tree_, tree_.root()}.resolve(initial_directory_, posix::Follow::yes).enter();
  }
  return tree_;
}

const posix::Place& FileSystem::working_directory() const {
  furnished();
  return working_directory_;
}

// Returns the directory in which the guest starts.
std::string FileSystem::mount_grants(const wasi::Process& process, const Program& program) {
  const std::string host_directory = wasi::host_working_directory();
  // Sorted, so that outer paths come first. Of two grants at one path, the later counts.
  std::map<std::string, std::shared_ptr<posix::Directory>> mounts;
  std::string first;
  bool shows_host_directory = false;
  for (const auto& [grant, root] : process.grants()) {
    std::string path = mount_path_of(grant);
    if (process.is_trusted() && first.empty() && uses_host_files(program)) {
      first = host_directory;
      mounts["/"] = posix::Directory::open_root("/", posix::Access::read_write);
      continue;
    }
    if (process.is_trusted() && first.empty() && path == "/") {
      path = "/host";  // Such a program takes the root for its own.
    }
    shows_host_directory |= keeps_host_path(grant) && posix::is_within(host_directory, path);
    first = first.empty() ? path : first;
    mounts[path] = root;
  }
  for (const auto& [path, root] : mounts) {
    tree_.mount(path, posix::host_folder(root));
  }
  return uses_host_files(program) && shows_host_directory ? host_directory : normal_path(first);
}

// A program is built to find its packaged files from /, wherever a grant has made it start.
posix::Place FileSystem::start_of(std::string_view path) const {
  if (!packaged_names_.empty() && working_directory_.path == initial_directory_) {
    const std::vector<std::string_view> names = posix::components(path);
    const auto first = std::ranges::find_if(names, [](auto name) { return name != "."; });
    if (first != names.end() && packaged_names_.contains(*first)) {
      return tree().root();
    }
  }
  return working_directory();
}

posix::Entry FileSystem::resolve(std::string_view path) const {
  return posix::Walk{tree(), start_of(path)}.resolve(path, posix::Follow::yes);
}

void FileSystem::change_directory(std::string_view path) {
  set_working_directory(resolve(path).enter());
}

void FileSystem::set_working_directory(posix::Place place) {
  place.folder->check_access(".", X_OK);
  working_directory_ = std::move(place);
}

// Returns the normal path.
std::string FileSystem::note_packaged(std::string_view path) {
  std::string normal = normal_path(path);
  posix::require(normal.size() < PATH_MAX, ENAMETOOLONG);
  lists_charge_.add(sizeof(std::string) + normal.size());
  if (normal != "/") {
    packaged_names_.emplace(posix::components(normal).front());
  }
  return normal;
}

posix::RegularFile& FileSystem::add_packaged_file(std::string_view path) {
  const auto file = std::make_shared<posix::RegularFile>(furnished().volume(), ACCESSPERMS);
  tree_.add(packaged_files_.emplace_back(note_packaged(path)), file, posix::Conflict::grant_wins);
  return *file;
}

void FileSystem::add_packaged_folder(std::string_view path) {
  furnished().add_folder(packaged_folders_.emplace_back(note_packaged(path)));
}

}  // namespace backstop::emscripten

void backstop::abandon_private_files() {}
