// Files and directories beneath a grant.

#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "tests/wasi/guest.h"

namespace backstop::test {
namespace {

namespace fs = std::filesystem;

class Files : public GuestTest {
 protected:
  // Lists from `cookie` on as wasi-libc does, and calls `visit` with each name.
  void list(uint32_t fd, uint64_t size, const std::function<void(const std::string&)>& visit,
            uint64_t cookie = 0) {
    constexpr uint64_t header_size = 24;
    const uint64_t buffer = allocate(size);
    for (uint64_t used = size; used == size;) {
      ASSERT_EQ(call("fd_readdir", {fd, buffer, size, cookie, result}), error::none);
      used = word_at(result);
      for (uint64_t entry = buffer; entry + header_size <= buffer + used;) {
        const uint64_t end = entry + header_size + at<uint32_t>(entry + 16);
        if (end <= buffer + used) {
          cookie = at<uint64_t>(entry);
          visit(text_at(entry + header_size, end - entry - header_size));
        }
        entry = end;
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Files, testing::ValuesIn(configurations()), configuration_name);

TEST_P(Files, GrantsArePreopenedUnderTheirGuestNames) {
  start({.directories = {{folder.path(), "/data"}, {folder.path()}}});
  ASSERT_EQ(call("fd_prestat_get", {3, result}), error::none);
  EXPECT_EQ(at<uint8_t>(result), 0);
  EXPECT_EQ(word_at(result + pointer_size), 5U);
  ASSERT_EQ(call("fd_prestat_dir_name", {3, result, 5}), error::none);
  EXPECT_EQ(text_at(result, 5), "/data");
  EXPECT_EQ(call("fd_prestat_dir_name", {3, result, 4}), error::nametoolong);
  ASSERT_EQ(call("fd_prestat_dir_name", {4, result, 500}), error::none);
  EXPECT_EQ(text_at(result, folder.path().size()), folder.path());
  EXPECT_EQ(call("fd_prestat_get", {5, result}), error::badf);
  EXPECT_EQ(call("fd_prestat_get", {1, result}), error::badf);
}

TEST_P(Files, AGrantThatCannotBeOpenedIsNamed) {
  EXPECT_THAT([&] { start({.directories = {{folder.path("absent")}}}); },
              testing::ThrowsMessage<ResourceError>(testing::HasSubstr("absent': No such file")));
}

TEST_P(Files, ReadsWritesAndSeeks) {
  start_in_box();
  const uint32_t fd = open("two words", create | exclusive, all_rights);
  ASSERT_EQ(call("fd_write", {fd, put_buffers({"hello", "", ", world"}), 3, result}), error::none);
  EXPECT_EQ(word_at(result), 12U);
  EXPECT_EQ(call("fd_pwrite", {fd, put_buffers({"W"}), 1, 7, result}), error::none);
  EXPECT_EQ(call("fd_seek", {fd, -5, 2, result}), error::none);
  EXPECT_EQ(read(fd), "World");
  EXPECT_EQ(read(fd), "");

  const uint64_t buffers = put_buffers({"??", "??"});
  EXPECT_EQ(call("fd_pread", {fd, buffers, 2, 1, result}), error::none);
  EXPECT_EQ(text_at(word_at(buffers), 4), "ello");
  EXPECT_EQ(call("fd_tell", {fd, result}), error::none);
  EXPECT_EQ(at<uint64_t>(result), 12U);
  EXPECT_EQ(call("fd_seek", {fd, -13, 1, result}), error::inval);
  EXPECT_EQ(call("fd_seek", {fd, 0, 3, result}), error::inval);
  EXPECT_EQ(call("fd_pread", {fd, buffers, 1, -1, result}), error::inval);
  EXPECT_EQ(call("fd_sync", {fd}), error::none);
  EXPECT_EQ(call("fd_datasync", {fd}), error::none);
  EXPECT_EQ(call("fd_advise", {fd, 0, 12, 1}), error::none);
  EXPECT_EQ(call("fd_advise", {fd, 0, 12, 6}), error::inval);
  EXPECT_EQ(read_file(folder.path("box/two words")), "hello, World");
}

TEST_P(Files, OpeningHonoursItsFlags) {
  const std::string path = folder.write("box/file", "old");
  fs::create_symlink("file", folder.path("box/link"));
  start_in_box();
  EXPECT_EQ(try_open("absent"), error::noent);
  EXPECT_EQ(try_open(""), error::noent);
  EXPECT_EQ(try_open("file", create | exclusive), error::exist);
  EXPECT_EQ(try_open("file", directory_only), error::notdir);
  EXPECT_EQ(try_open("file/"), error::notdir);
  EXPECT_EQ(try_open("file", 16), error::inval);
  EXPECT_EQ(try_open(".", 0, all_rights), error::isdir);
  EXPECT_EQ(try_open(std::string("file\0x", 6)), error::inval);
  EXPECT_EQ(try_open(std::string(5000, 'x')), error::nametoolong);
  EXPECT_EQ(call("path_open", {3, 0, "link", 0, may_read, 0, 0, result}), error::loop);
  EXPECT_EQ(try_open("x", 0, may_read, open("file")), error::notdir);

  const uint32_t fd = open("link", truncating, all_rights);
  write(fd, "a");
  EXPECT_EQ(call("fd_fdstat_set_flags", {fd, appending}), error::none);
  EXPECT_EQ(call("fd_seek", {fd, 0, 0, result}), error::none);
  write(fd, "b");
  EXPECT_EQ(read_file(path), "ab");
  EXPECT_EQ(call("fd_fdstat_get", {fd, result}), error::none);
  EXPECT_EQ(at<uint8_t>(result), 4);
  EXPECT_EQ(at<uint16_t>(result + 2), appending);
}

TEST_P(Files, RightsCanBeDroppedButNotGained) {
  folder.write("box/file", "text");
  start_in_box();
  const uint32_t fd = open("file", 0, all_rights);
  EXPECT_EQ(call("fd_fdstat_set_rights", {fd, may_read, 0}), error::none);
  EXPECT_EQ(read(fd), "text");
  EXPECT_EQ(call("fd_write", {fd, put_buffers({"x"}), 1, result}), error::badf);
  EXPECT_EQ(call("fd_filestat_set_size", {fd, 0}), error::notcapable);
  EXPECT_EQ(call("fd_fdstat_set_rights", {fd, may_read | may_write, 0}), error::notcapable);

  ASSERT_EQ(call("fd_fdstat_get", {3, result}), error::none);
  EXPECT_EQ(call("fd_fdstat_set_rights", {3, at<uint64_t>(result + 8), may_read}), error::none);
  EXPECT_EQ(call("path_open", {3, 0, "file", 0, may_write, 0, 0, result}), error::notcapable);
  EXPECT_EQ(call("path_open", {3, 0, "file", 0, may_read, 0, 0, result}), error::none);
}

TEST_P(Files, SizesAndTimes) {
  folder.write("box/file", "text");
  start_in_box();
  const uint32_t fd = open("file", 0, all_rights);
  constexpr uint64_t set_accessed = 1;
  constexpr uint64_t set_modified = 4;
  EXPECT_EQ(call("fd_filestat_set_size", {fd, 2}), error::none);
  EXPECT_EQ(call("fd_allocate", {fd, 5, 5}), error::none);
  EXPECT_EQ(call("fd_filestat_set_times", {fd, 7'000'000'000, 0, set_accessed}), error::none);
  EXPECT_EQ(call("path_filestat_set_times", {3, 0, "file", 0, 9'000'000'000, set_modified}), 0);
  EXPECT_EQ(call("fd_filestat_set_times", {fd, 0, 0, 3}), error::inval);

  ASSERT_EQ(call("fd_filestat_get", {fd, result}), error::none);
  EXPECT_EQ(at<uint8_t>(result + 16), 4);
  EXPECT_EQ(at<uint64_t>(result + 24), 1U);
  EXPECT_EQ(at<uint64_t>(result + 32), 10U);
  EXPECT_EQ(at<uint64_t>(result + 40), 7'000'000'000U);
  EXPECT_EQ(at<uint64_t>(result + 48), 9'000'000'000U);
  ASSERT_EQ(call("path_filestat_get", {3, 0, "file", result + 64}), error::none);
  EXPECT_EQ(text_at(result + 64, 64), text_at(result, 64));
}

TEST_P(Files, NamesAreMadeMovedAndRemoved) {
  folder.write("box/file", "text");
  start_in_box();
  EXPECT_EQ(call("path_create_directory", {3, "sub/"}), error::none);
  EXPECT_EQ(call("path_create_directory", {3, "sub/.."}), error::exist);
  EXPECT_EQ(call("path_rename", {3, "file", open("sub"), "moved"}), error::none);
  EXPECT_EQ(call("path_symlink", {"sub/../sub/moved", 3, "link"}), error::none);
  EXPECT_EQ(call("path_link", {3, follow, "link", 3, "second"}), error::none);
  EXPECT_EQ(call("path_link", {3, 0, "link", 3, "second link"}), error::none);
  EXPECT_EQ(fs::hard_link_count(folder.path("box/sub/moved")), 2U);
  EXPECT_TRUE(fs::is_symlink(folder.path("box/second link")));

  EXPECT_EQ(call("path_readlink", {3, "link", result + 8, 6, result}), error::none);
  EXPECT_EQ(text_at(result + 8, word_at(result)), "sub/..");
  EXPECT_EQ(call("path_readlink", {3, "second", result + 8, 6, result}), error::inval);
  EXPECT_EQ(call("path_filestat_get", {3, 0, "link", result}), error::none);
  EXPECT_EQ(at<uint8_t>(result + 16), 7);

  EXPECT_EQ(call("path_unlink_file", {3, "sub"}), error::isdir);
  EXPECT_EQ(call("path_unlink_file", {3, "second/"}), error::notdir);
  EXPECT_EQ(call("path_remove_directory", {3, "sub"}), error::notempty);
  for (const char* name : {"link", "second link", "second", "sub/moved"}) {
    EXPECT_EQ(call("path_unlink_file", {3, name}), error::none);
  }
  EXPECT_EQ(call("path_remove_directory", {3, "sub"}), error::none);
  EXPECT_TRUE(fs::is_empty(folder.path("box")));
}

TEST_P(Files, ALargeDirectoryIsListedOnceWhileItIsEmptied) {
  std::multiset<std::string> expected = {".", ".."};
  const std::string original = folder.write("original", "");
  start_in_box();
  for (size_t index = 0; index < 3000; ++index) {
    const std::string name = std::to_string(index) + std::string(index % 100, 'x');
    fs::create_hard_link(original, folder.path("box/" + name));
    expected.insert(name);
  }
  std::multiset<std::string> seen;
  list(first_grant, 301, [&](const std::string& name) {
    seen.insert(name);
    call("path_unlink_file", {3, name});
  });
  EXPECT_EQ(seen, expected);
  EXPECT_TRUE(fs::is_empty(folder.path("box")));
}

TEST_P(Files, AListingStartsAtAnyCookie) {
  folder.write("box/a", "");
  folder.write("box/b", "");
  start_in_box();
  const auto names_from = [&](uint64_t cookie) {
    std::vector<std::string> names;
    list(
        open("."), 100, [&](const std::string& name) { names.push_back(name); }, cookie);
    return names;
  };
  const std::vector<std::string> all = names_from(0);
  ASSERT_EQ(all.size(), 4U);
  EXPECT_THAT(names_from(3), testing::ElementsAre(all.back()));
  EXPECT_THAT(names_from(UINT64_MAX), testing::IsEmpty());
}

TEST_P(Files, DescriptorsAreReusedRenumberedAndLimited) {
  folder.write("a", "first");
  folder.write("b", "second");
  start({.directories = {{folder.path()}}, .max_descriptors = 6});
  EXPECT_EQ(open("a"), 4U);
  EXPECT_EQ(open("b"), 5U);
  EXPECT_EQ(try_open("c", create), error::mfile);
  EXPECT_FALSE(fs::exists(folder.path("c")));
  EXPECT_EQ(call("fd_renumber", {5, 5}), error::none);
  EXPECT_EQ(call("fd_renumber", {5, 4}), error::none);
  EXPECT_EQ(read(4), "second");
  EXPECT_EQ(call("fd_renumber", {4, 5}), error::badf);
  EXPECT_EQ(call("fd_close", {5}), error::badf);
  EXPECT_EQ(call("fd_close", {-1}), error::badf);
  EXPECT_EQ(open("a"), 5U);
}

}  // namespace
}  // namespace backstop::test
