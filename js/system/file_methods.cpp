// The system calls beneath `fs`, on the script's own tree. js/lib/node/fs/ gives them Node's shape.

#include <dirent.h>
#include <fcntl.h>

#include <chrono>
#include <climits>
#include <cmath>
#include <utility>
#include <vector>

#include "js/engine/utf8.h"
#include "js/system/agent.h"
#include "js/system/waiting.h"
#include "posix/open_flags.h"
#include "posix/tree/changes.h"

namespace backstop::js {
namespace {

using posix::Entry;
using posix::Follow;
namespace right = posix::right;

constexpr int known_flags =
    O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_DIRECTORY | posix::status_flags;

std::string path_in(const Arguments& arguments, size_t index) {
  std::string path = arguments.text(index);
  posix::require(path.find('\0') == std::string::npos, EINVAL);
  posix::require(path.size() < PATH_MAX, ENAMETOOLONG);
  return path;
}

Entry entry_in(const SystemCall& call, const Arguments& arguments, size_t index, Follow follow) {
  return call.files().walk().resolve(path_in(arguments, index), follow);
}

// For a call that a grant might have let succeed, which the report on a failed script mentions.
template <typename Action>
auto noting_denial(const SystemCall& call, const std::string& path, Follow follow, Action action) {
  posix::Walk walk = call.files().walk();
  try {
    return action(walk.resolve(path, follow));
  } catch (const posix::CallError& failure) {
    const bool is_outside =
        walk.is_in_memory() && (failure.error == ENOENT || failure.error == EACCES);
    if (is_outside || failure.error == EROFS) {
      call.process().record_denial(path);
    }
    throw;
  }
}

posix::Descriptor open_path(const SystemCall& call, const std::string& path, int flags,
                            mode_t mode) {
  const bool is_exclusive = (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0;
  const Follow follow = is_exclusive || (flags & O_NOFOLLOW) != 0 ? Follow::no : Follow::yes;
  return noting_denial(call, path, follow, [&](const Entry& entry) {
    return posix::open(entry, flags & known_flags, mode & posix::permission_bits);
  });
}

// Another thread may close the descriptor while this one waits.
std::shared_ptr<posix::File> file_in(const SystemCall& call, const Arguments& arguments,
                                     posix::Rights needed) {
  const int64_t number = arguments.integer(0);
  posix::require(number >= 0 && number <= INT_MAX, EBADF);
  const posix::Descriptor& descriptor = call.process().descriptors().get(posix::Fd(number));
  posix::require((descriptor.rights & needed) == needed, EBADF);
  return descriptor.file;
}

JsValue open_file(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  posix::DescriptorTable& descriptors = call.process().descriptors();
  descriptors.next_free();
  const std::string path = path_in(arguments, 0);
  const int flags = posix::host_open_flags(static_cast<uint32_t>(arguments.integer(1)));
  const posix::Fd fd = descriptors.add(open_path(call, path, flags, arguments.integer(2)));
  return agent.realm().number(static_cast<uint32_t>(fd));
}

template <posix::Rights Direction>
JsValue transfer(Agent& agent, const Arguments& arguments) {
  SystemCall call{agent};
  const std::shared_ptr<posix::File> file = file_in(call, arguments, Direction);
  const int64_t position = arguments.integer(2);
  const std::optional<int64_t> offset = position < 0 ? std::nullopt : std::optional{position};
  const std::span<uint8_t> bytes = arguments.bytes(1);
  size_t count = bytes.size();
  if constexpr (Direction == right::fd_write) {
    file->write_all(as_text(bytes), offset, call);
  } else {
    const iovec buffer{bytes.data(), bytes.size()};
    count = file->read({&buffer, 1}, offset, call);
  }
  return agent.realm().number(static_cast<double>(count));
}

// The source of a module, or a package.json.
JsValue read_text(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  const auto file = open_path(call, path_in(arguments, 0), O_RDONLY, 0).file;
  const struct stat status = file->status();
  posix::require(S_ISREG(status.st_mode), S_ISDIR(status.st_mode) ? EISDIR : EINVAL);
  posix::require(status.st_size <= INT_MAX, EFBIG);
  const Charge charge{agent.realm().heap().account(), static_cast<uint64_t>(status.st_size)};
  std::string text(status.st_size, '\0');
  text.resize(file->read_all(text, 0));
  return agent.realm().string(well_formed_length(text) == text.size() ? text : well_formed(text));
}

// In the order in which js/lib/node/fs/stats.js names them.
JsValue fields_of(const Realm& realm, const struct stat& status) {
  const auto number = [&](auto field) { return realm.number(static_cast<double>(field)); };
  const auto time = [&](const timespec& when) {
    const Milliseconds whole = std::chrono::seconds{when.tv_sec};
    const Milliseconds part = std::chrono::nanoseconds{when.tv_nsec};
    return number((whole + part).count());
  };
  return realm.array({number(status.st_dev), number(status.st_mode), number(status.st_nlink),
                      number(status.st_uid), number(status.st_gid), number(status.st_rdev),
                      number(status.st_blksize), number(status.st_ino), number(status.st_size),
                      number(status.st_blocks), time(status.st_atim), time(status.st_mtim),
                      time(status.st_ctim)});
}

bool names_descriptor(const Arguments& arguments) {
  return JS_IsNumber(arguments.raw(0)) != 0;
}

Follow follow_in(const Arguments& arguments, size_t index) {
  return arguments.flag(index) ? Follow::yes : Follow::no;
}

JsValue status_of(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  if (names_descriptor(arguments)) {
    return fields_of(agent.realm(), file_in(call, arguments, right::none)->status());
  }
  const Entry entry = entry_in(call, arguments, 0, follow_in(arguments, 1));
  posix::check_trailing_slash(entry);
  return fields_of(agent.realm(), entry.folder->status_of(entry.name));
}

JsValue volume_status(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  const Entry entry = entry_in(call, arguments, 0, Follow::yes);
  const struct statvfs volume =
      (entry.type() == S_IFDIR ? entry.enter().folder : entry.folder)->volume_status();
  posix::require(entry.type() != 0, ENOENT);
  JsValue fields = agent.realm().object();
  for (const auto& [name, value] :
       {std::pair{"bsize", volume.f_bsize}, std::pair{"blocks", volume.f_blocks},
        std::pair{"bfree", volume.f_bfree}, std::pair{"bavail", volume.f_bavail},
        std::pair{"files", volume.f_files}, std::pair{"ffree", volume.f_ffree}}) {
    fields.set(name, agent.realm().number(static_cast<double>(value)));
  }
  return fields;
}

// For the many guesses of `require`, which an Error each would slow down.
JsValue type_at(Agent& agent, const Arguments& arguments) try {
  const SystemCall call{agent};
  const mode_t type = entry_in(call, arguments, 0, Follow::yes).type();
  return type == 0 ? JsValue{} : agent.realm().string(type == S_IFDIR ? "directory" : "file");
} catch (const posix::CallError&) {
  return {};
}

JsValue list_directory(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  const Realm& realm = agent.realm();
  JsValue list = realm.array();
  uint32_t index = 0;
  const auto add = [&](const posix::DirectoryEntry& entry) {
    if (entry.name != "." && entry.name != "..") {
      list.set(index++, realm.array({realm.string(well_formed(entry.name)),
                                     realm.number(DTTOIF(entry.type))}));
    }
    return true;
  };
  open_path(call, path_in(arguments, 0), O_RDONLY | O_DIRECTORY, 0).file->list(0, add);
  return list;
}

JsValue real_path(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  const Entry entry = entry_in(call, arguments, 0, Follow::yes);
  posix::require(entry.type() != 0, ENOENT);
  return agent.realm().string(entry.path);
}

JsValue read_link(Agent& agent, const Arguments& arguments) {
  const SystemCall call{agent};
  const Entry entry = entry_in(call, arguments, 0, Follow::no);
  posix::require(entry.type() != 0, ENOENT);
  const std::optional<std::string> target = entry.folder->find_link(entry.name);
  posix::require(target.has_value(), EINVAL);
  return agent.realm().string(well_formed(*target));
}

timespec time_in(const Arguments& arguments, size_t index) {
  constexpr double most_seconds = 1e15;
  const double seconds = arguments.number(index);
  posix::require(std::abs(seconds) < most_seconds, EINVAL);
  const double whole = std::floor(seconds);
  return {static_cast<time_t>(whole), static_cast<long>((seconds - whole) * std::nano::den)};
}

// Those that return nothing.

template <void (*Change)(SystemCall&, const Arguments&)>
JsValue effect(Agent& agent, const Arguments& arguments) {
  SystemCall call{agent};
  Change(call, arguments);
  return {};
}

void close_file(SystemCall& call, const Arguments& arguments) {
  file_in(call, arguments, right::none);
  call.process().descriptors().close(posix::Fd(arguments.integer(0)));
}

void resize_file(SystemCall& call, const Arguments& arguments) {
  file_in(call, arguments, right::fd_filestat_set_size)->resize(arguments.integer(1));
}

void sync_file(SystemCall& call, const Arguments& arguments) {
  file_in(call, arguments, right::fd_sync)->sync(posix::Sync::all);
}

void check_access(SystemCall& call, const Arguments& arguments) {
  const Entry entry = entry_in(call, arguments, 0, Follow::yes);
  const auto mode = static_cast<int>(arguments.integer(1) & (R_OK | W_OK | X_OK));
  entry.folder->check_access(entry.name, mode);
}

void set_mode(SystemCall& call, const Arguments& arguments) {
  const mode_t mode = arguments.integer(1) & posix::permission_bits;
  if (names_descriptor(arguments)) {
    file_in(call, arguments, right::fd_filestat_set_times)->set_mode(mode);
  } else {
    const Entry entry = entry_in(call, arguments, 0, Follow::yes);
    entry.folder->set_mode(entry.name, mode);
  }
}

void set_times(SystemCall& call, const Arguments& arguments) {
  const posix::FileTimes times{time_in(arguments, 1), time_in(arguments, 2)};
  if (names_descriptor(arguments)) {
    file_in(call, arguments, right::fd_filestat_set_times)->set_times(times);
  } else {
    const Entry entry = entry_in(call, arguments, 0, follow_in(arguments, 3));
    entry.folder->set_times(entry.name, times);
  }
}

void make_directory(SystemCall& call, const Arguments& arguments) {
  const mode_t mode = S_IFDIR | (arguments.integer(1) & posix::permission_bits);
  noting_denial(call, path_in(arguments, 0), Follow::no,
                [&](const Entry& entry) { posix::create(entry, mode, 0); });
}

void remove_directory(SystemCall& call, const Arguments& arguments) {
  posix::remove_directory(call.files().tree(), entry_in(call, arguments, 0, Follow::no));
}

void unlink_file(SystemCall& call, const Arguments& arguments) {
  noting_denial(call, path_in(arguments, 0), Follow::no, posix::unlink);
}

void rename_file(SystemCall& call, const Arguments& arguments) {
  call.files().distrust_links();
  posix::rename(call.files().tree(), entry_in(call, arguments, 0, Follow::no),
                entry_in(call, arguments, 1, Follow::no), call);
}

void make_link(SystemCall& call, const Arguments& arguments) {
  call.files().distrust_links();
  const Entry from = entry_in(call, arguments, 0, Follow::no);
  const Entry to = entry_in(call, arguments, 1, Follow::no);
  from.folder->link(from.name, *to.folder, to.name);
}

void make_symbolic_link(SystemCall& call, const Arguments& arguments) {
  call.files().distrust_links();
  posix::create_symbolic_link(entry_in(call, arguments, 1, Follow::no), path_in(arguments, 0));
}

void change_directory(SystemCall& call, const Arguments& arguments) {
  call.files().change_directory(path_in(arguments, 0));
}

}  // namespace

void define_file_methods(Agent& agent, const JsValue& target) {
  define_methods<Agent>(
      agent.realm(), target, agent,
      {
          {"open", open_file},
          {"close", effect<close_file>},
          {"read", transfer<right::fd_read>},
          {"write", transfer<right::fd_write>},
          {"readText", read_text},
          {"resize", effect<resize_file>},
          {"sync", effect<sync_file>},
          {"stat", status_of},
          {"volumeStatus", volume_status},
          {"typeAt", type_at},
          {"access", effect<check_access>},
          {"list", list_directory},
          {"realPath", real_path},
          {"readLink", read_link},
          {"setMode", effect<set_mode>},
          {"setTimes", effect<set_times>},
          {"makeDirectory", effect<make_directory>},
          {"removeDirectory", effect<remove_directory>},
          {"unlink", effect<unlink_file>},
          {"rename", effect<rename_file>},
          {"link", effect<make_link>},
          {"symlink", effect<make_symbolic_link>},
          {"changeDirectory", effect<change_directory>},
          {"workingDirectory",
           [](Agent& agent, const Arguments& /*arguments*/) {
             const SystemCall call{agent};
             return agent.realm().string(call.files().walk().true_path());
           }},
          {"isTerminal",
           [](Agent& agent, const Arguments& arguments) {
             const SystemCall call{agent};
             return agent.realm().boolean(file_in(call, arguments, right::none)->is_terminal());
           }},
          {"admitPackage",
           [](Agent& agent, const Arguments& arguments) {
             const SystemCall call{agent};
             const auto path =
                 call.files().admit_package(path_in(arguments, 0), path_in(arguments, 1));
             return path ? agent.realm().string(*path) : JsValue{};
           }},
      });
}

}  // namespace backstop::js
