// Each way out of a grant is refused, and leaves the files outside as they were.

#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <thread>

#include "tests/wasi/guest.h"

namespace backstop::test {
namespace {

namespace fs = std::filesystem;

// The names, times and contents of everything beneath `root`.
std::set<std::string> snapshot(const std::string& root) {
  std::set<std::string> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const std::string path = entry.path();
    if (entry.is_symlink() || entry.is_directory()) {
      entries.insert(path);
    } else {
      entries.insert(fmt::format("{} {} {} {}", path, entry.hard_link_count(), read_file(path),
                                 entry.last_write_time().time_since_epoch().count()));
    }
  }
  return entries;
}

class Confinement : public GuestTest {
 protected:
  static constexpr uint64_t set_both_times = 5;

  void SetUp() override {
    folder.write("outside/secret", "secret");
    fs::create_directory(folder.path("outside/empty"));
    fs::create_symlink("secret", folder.path("outside/link"));
    folder.write("box/file", "inside");
    fs::create_directory(folder.path("box/sub"));
    fs::create_symlink("../outside", folder.path("box/relative"));
    fs::create_symlink(folder.path("outside"), folder.path("box/absolute"));
    fs::create_symlink("../relative", folder.path("box/sub/chained"));
    fs::create_symlink("../outside/secret", folder.path("box/to_secret"));
    fs::create_symlink("../outside/new", folder.path("box/dangling"));
  }

  // Every call that could change something in the directory `prefix` of `base`.
  void expect_changes_fail(uint64_t base, const std::string& prefix, int expected) {
    SCOPED_TRACE(prefix);
    const std::string file = prefix + "/secret";
    const std::string fresh = prefix + "/new";
    EXPECT_EQ(try_open(file, 0, all_rights, base), expected);
    EXPECT_EQ(try_open(file, truncating, may_read, base), expected);
    EXPECT_EQ(try_open(fresh, create, may_read, base), expected);
    EXPECT_EQ(call("path_create_directory", {base, fresh}), expected);
    EXPECT_EQ(call("path_remove_directory", {base, prefix + "/empty"}), expected);
    EXPECT_EQ(call("path_unlink_file", {base, file}), expected);
    EXPECT_EQ(call("path_symlink", {"file", base, fresh}), expected);
    EXPECT_EQ(call("path_filestat_set_times", {base, 0, file, 1, 1, set_both_times}), expected);
    EXPECT_EQ(call("path_rename", {base, file, first_grant, "taken"}), expected);
    EXPECT_EQ(call("path_rename", {first_grant, "file", base, fresh}), expected);
    EXPECT_EQ(call("path_link", {base, 0, file, first_grant, "taken"}), expected);
    EXPECT_EQ(call("path_link", {first_grant, 0, "file", base, fresh}), expected);
  }

  void expect_unreachable(uint64_t base, const std::string& prefix) {
    expect_changes_fail(base, prefix, error::notcapable);
    SCOPED_TRACE(prefix);
    EXPECT_EQ(try_open(prefix, 0, reading_rights, base), error::notcapable);
    EXPECT_EQ(try_open(prefix + "/secret", 0, may_read, base), error::notcapable);
    // The same answer for a file that does not exist, so that nothing can be learnt.
    EXPECT_EQ(try_open(prefix + "/absent", 0, may_read, base), error::notcapable);
    EXPECT_EQ(call("path_filestat_get", {base, 0, prefix + "/secret", result}), error::notcapable);
    EXPECT_EQ(call("path_readlink", {base, prefix + "/link", result, 9, result}),
              error::notcapable);
  }
};
INSTANTIATE_TEST_SUITE_P(, Confinement, testing::ValuesIn(configurations()), configuration_name);

TEST_P(Confinement, NothingIsOpenWithoutAGrant) {
  start({});
  EXPECT_EQ(call("fd_prestat_get", {first_grant, result}), error::badf);
  EXPECT_EQ(try_open(folder.path("box/file")), error::badf);
  EXPECT_EQ(try_open(folder.path("box/file"), 0, may_read, -100), error::badf);
  EXPECT_EQ(try_open(folder.path("box/file"), 0, may_read, 0), error::notdir);
}

TEST_P(Confinement, NoPathLeadsOut) {
  start_in_box();
  const auto before = snapshot(folder.path());
  for (const std::string& prefix : std::vector<std::string>{
           "../outside", "sub/../../outside", ".//..//outside", "../box/../outside", "relative",
           "absolute", "sub/chained", folder.path("outside")}) {
    expect_unreachable(first_grant, prefix);
  }
  expect_unreachable(open("sub"), "../../outside");
  EXPECT_EQ(snapshot(folder.path()), before);
}

TEST_P(Confinement, NoLastComponentLeadsOut) {
  start_in_box();
  const auto before = snapshot(folder.path());
  for (const auto& [path, lookup] :
       std::vector<std::pair<std::string, uint64_t>>{{"..", 0},
                                                     {"sub/../../", 0},
                                                     {"relative/", 0},
                                                     {"absolute/.", 0},
                                                     {"/", 0},
                                                     {"to_secret", follow},
                                                     {"dangling", follow}}) {
    SCOPED_TRACE(path);
    EXPECT_EQ(call("path_open", {3, lookup, path, 0, may_read, 0, 0, result}), error::notcapable);
    EXPECT_EQ(call("path_filestat_get", {3, lookup, path, result}), error::notcapable);
    EXPECT_EQ(call("path_filestat_set_times", {3, lookup, path, 1, 1, set_both_times}),
              error::notcapable);
    EXPECT_EQ(call("path_link", {3, lookup, path, 3, "taken"}), error::notcapable);
  }
  EXPECT_EQ(try_open("dangling", create, all_rights), error::notcapable);
  EXPECT_EQ(try_open("to_secret", truncating, all_rights), error::notcapable);
  EXPECT_EQ(call("path_rename", {3, "..", 3, "taken"}), error::notcapable);
  EXPECT_EQ(call("path_remove_directory", {3, "../"}), error::notcapable);
  EXPECT_EQ(call("path_rename", {3, "relative/", 3, "taken"}), error::notdir);
  EXPECT_EQ(call("path_remove_directory", {3, "relative/"}), error::notdir);
  EXPECT_EQ(snapshot(folder.path()), before);
}

TEST_P(Confinement, TheGuestsOwnLinksDoNotLeadOut) {
  start_in_box();
  EXPECT_EQ(call("path_symlink", {folder.path("outside"), 3, "mine"}), error::perm);
  // This one is harmless until it is moved.
  ASSERT_EQ(call("path_symlink", {"..", 3, "sub/up"}), error::none);
  EXPECT_EQ(read(open("sub/up/file")), "inside");
  ASSERT_EQ(call("path_rename", {3, "sub/up", 3, "up"}), error::none);
  expect_unreachable(first_grant, "up/outside");
}

TEST_P(Confinement, ADirectoryThatTheHostMovesOutGivesNoWayToItsNeighbours) {
  start_in_box();
  const uint32_t sub = open("sub");
  fs::rename(folder.path("box/sub"), folder.path("outside/sub"));
  expect_unreachable(sub, "..");
}

TEST_P(Confinement, ConcurrentRenamesDoNotLeadOut) {
  folder.write("box/real/secret", "harmless");
  start_in_box();
  const std::jthread swapper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      for (const char* name : {"box/real", "box/relative"}) {
        fs::rename(folder.path(name), folder.path("box/swapped"));
        std::this_thread::yield();
        fs::rename(folder.path("box/swapped"), folder.path(name));
      }
    }
  });
  for (int attempts = 0, opened = 0; attempts < 2000 || opened == 0; ++attempts) {
    if (try_open("swapped/secret") == error::none) {
      const auto fd = at<uint32_t>(result);
      ASSERT_EQ(read(fd), "harmless");
      call("fd_close", {fd});
      ++opened;
    }
  }
}

TEST_P(Confinement, AReadOnlyGrantAllowsNoChange) {
  start({.directories = {{folder.path("box")}, {folder.path(), "/all", true}}});
  const auto before = snapshot(folder.path());
  constexpr uint32_t read_only = first_grant + 1;
  expect_changes_fail(read_only, "outside", error::rofs);

  ASSERT_EQ(try_open("outside", 0, reading_rights, read_only), error::none);
  const auto directory = at<uint32_t>(result);
  expect_changes_fail(directory, ".", error::rofs);
  EXPECT_EQ(call("fd_filestat_set_times", {directory, 1, 1, set_both_times}), error::rofs);

  ASSERT_EQ(try_open("secret", 0, reading_rights, directory), error::none);
  const auto file = at<uint32_t>(result);
  EXPECT_EQ(read(file), "secret");
  EXPECT_EQ(call("fd_write", {file, put_buffers({"x"}), 1, result}), error::badf);
  EXPECT_EQ(call("fd_filestat_set_times", {file, 1, 1, set_both_times}), error::rofs);
  EXPECT_EQ(call("fd_filestat_set_size", {file, 0}), error::notcapable);
  EXPECT_EQ(call("fd_allocate", {file, 0, 100}), error::notcapable);
  EXPECT_EQ(snapshot(folder.path()), before);
}

TEST_P(Confinement, TheLastDeniedPathIsRecorded) {
  start_in_box(/*read_only=*/true);
  EXPECT_EQ(try_open("absent"), error::noent);
  EXPECT_EQ(wasi->denied_path(), std::nullopt);
  try_open("../outside/secret");
  EXPECT_EQ(wasi->denied_path(), "/box/../outside/secret");
  try_open("new", create);
  EXPECT_EQ(wasi->denied_path(), "/box/new");
}

TEST_P(Confinement, OfTwoPathsTheDeniedOneIsRecorded) {
  start_in_box();
  open("mine", create);
  call("path_rename", {first_grant, "mine", first_grant, "../renamed"});
  EXPECT_EQ(wasi->denied_path(), "/box/../renamed");
  call("path_link", {first_grant, 0, "mine", first_grant, "../linked"});
  EXPECT_EQ(wasi->denied_path(), "/box/../linked");
  call("path_rename", {first_grant, "../outside/secret", first_grant, "mine"});
  EXPECT_EQ(wasi->denied_path(), "/box/../outside/secret");
}

TEST_P(Confinement, EveryPointerIsChecked) {
  start({.arguments = {"name"},
         .environment = {"A=b"},
         .directories = {{folder.path("box"), "/box"}},
         .standard_input = "input"});
  const uint32_t fd = open("file", 0, all_rights);
  const uint64_t good = put_buffers({"text"});
  const auto before = snapshot(folder.path());

  // Across the end of memory, far past it, and such that address plus size wraps around.
  for (const uint64_t bad : {memory_size - 1, memory_size << 8U, UINT64_MAX - 1}) {
    const uint64_t bad_buffers = put_buffers({"text"});
    std::memcpy(&memory->bytes()[bad_buffers], &bad, pointer_size);
    const std::vector<std::pair<const char*, std::vector<Argument>>> calls = {
        {"args_get", {bad, result}},
        {"args_get", {result, bad}},
        {"args_sizes_get", {result, bad}},
        {"environ_get", {result, bad}},
        {"environ_sizes_get", {bad, result}},
        {"clock_res_get", {0, bad}},
        {"clock_time_get", {0, 0, bad}},
        {"random_get", {bad, 2}},
        {"random_get", {2, bad}},
        {"fd_fdstat_get", {fd, bad}},
        {"fd_filestat_get", {fd, bad}},
        {"fd_prestat_get", {3, bad}},
        {"fd_prestat_dir_name", {3, bad, 4}},
        {"fd_read", {0, bad_buffers, 1, result}},
        {"fd_read", {0, good, 1, bad}},
        {"fd_pread", {fd, bad, 1, 0, result}},
        {"fd_write", {fd, bad_buffers, 1, result}},
        {"fd_write", {fd, good, 1, bad}},
        {"fd_pwrite", {fd, bad, 1, 0, result}},
        {"fd_readdir", {3, bad, 100, 0, result}},
        {"fd_seek", {fd, 1, 0, bad}},
        {"fd_tell", {fd, bad}},
        {"path_open", {3, 0, bad, 4, 0, may_read, 0, 0, result}},
        {"path_open", {3, 0, "new", create, may_read, 0, 0, bad}},
        {"path_create_directory", {3, good, bad}},
        {"path_filestat_get", {3, 0, "file", bad}},
        {"path_filestat_set_times", {3, 0, bad, 4, 0, 0, 0}},
        {"path_link", {3, 0, "file", 3, bad, 4}},
        {"path_readlink", {3, "relative", bad, 4, result}},
        {"path_remove_directory", {3, bad, 4}},
        {"path_rename", {3, "file", 3, bad, 4}},
        {"path_symlink", {bad, 4, 3, "new"}},
        {"path_unlink_file", {3, bad, 4}},
        {"poll_oneoff", {bad, result, 1, result}},
        {"poll_oneoff", {good, bad, 1, result}},
        {"sock_accept", {0, 0, bad}},
        {"sock_recv", {0, good, 1, 0, result, bad}},
        {"sock_send", {1, good, 1, 0, bad}},
    };
    for (const auto& [function, arguments] : calls) {
      EXPECT_EQ(call(function, arguments), error::fault) << function << " with " << bad;
    }
  }
  EXPECT_EQ(call("fd_write", {fd, good, -1, result}), error::inval);
  EXPECT_EQ(call("random_get", {memory_size, 0}), error::none);
  EXPECT_EQ(read(0), "input");
  EXPECT_EQ(snapshot(folder.path()), before);
}

}  // namespace
}  // namespace backstop::test
