// System calls in forms that the installed Emscripten does not emit: those of 3.1 releases, with
// 64-bit pointers, and with arguments that no libc would pass.

#include <backstop/backstop.h>
#include <backstop/emscripten.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <thread>

#include "emscripten/program/package_list.h"
#include "tests/api/fixture.h"
#include "tests/support/files.h"

namespace backstop::emscripten {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int efault = -21;
constexpr int enosys = -52;

class RawSystemCalls : public testing::TestWithParam<Tier> {
 protected:
  static constexpr int32_t file_name = 16;
  static constexpr int32_t new_name = 32;
  static constexpr int32_t time_format = 48;
  static constexpr int32_t result = 256;
  static constexpr int32_t heap = 4096;

  // Calls the import `name` with the types of these arguments, from a module of its own.
  int32_t call(std::string_view name, const std::vector<Value>& arguments, bool has_result = true) {
    std::string type;
    std::string operands;
    for (const Value& argument : arguments) {
      const std::string_view kind = argument.kind() == ValueKind::i64 ? "i64" : "i32";
      type += fmt::format("(param {})", kind);
      operands += fmt::format("({}.const {})", kind, to_string(argument));
    }
    const std::string_view results = has_result ? "(result i32)" : "";
    const std::string text = fmt::format(R"((module
      (import "env" "{0}" (func $call {1} {2}))
      (import "test" "memory" (memory 1))
      (data (i32.const 16) "file") (data (i32.const 32) "new") (data (i32.const 48) "%F %T")
      (global $free (mut i32) (i32.const 4096))
      (func (export "malloc") (param i32) (result i32)
        (global.get $free)
        (global.set $free (i32.add (global.get $free) (local.get 0))))
      (func (export "run") {2} (call $call {3}))))",
                                         name, type, results, operands);
    const auto values = linker.instantiate(Module::from_text(engine, text)).func("run").call();
    return has_result ? values.at(0).i32() : 0;
  }

  void SetUp() override {
    const std::array<timespec, 2> times = {{{1000, 0}, {2000, 0}}};
    ::utimensat(AT_FDCWD, folder.write("file", "12345").c_str(), times.data(), 0);
    linker.define("test", "memory", memory);
  }

  // For a program with that import. As the last host, it also serves the modules that make the
  // calls.
  Wasi add_host_for(std::string_view import) {
    const std::string text = fmt::format(R"((import "env" "{}" (func)))", import);
    return add_emscripten(linker, Module::from_text(engine, text),
                          {.directories = {{folder.path()}}})
        .wasi();
  }

  void put(int32_t address, const std::string& text) const {
    std::ranges::copy(text + '\0', memory.bytes(address, text.size() + 1).begin());
  }

  test::TempDir folder;
  Engine engine{{.tier = GetParam()}};
  Store store{engine};
  Linker linker{store};
  Memory memory{store, {.min = 1}};
  Wasi wasi = add_host_for("emscripten_get_now");
};
INSTANTIATE_TEST_SUITE_P(, RawSystemCalls, testing::ValuesIn(test::available_tiers()),
                         test::tier_name);

TEST_P(RawSystemCalls, StatHasTheLayoutOfWasm64) {
  ASSERT_EQ(call("__syscall_stat64", {int64_t{file_name}, int64_t{result}}), 0);
  EXPECT_EQ(memory.read<uint64_t>(result + 8), 1U);
  EXPECT_EQ(memory.read<uint64_t>(result + 32), 5U);
  EXPECT_EQ(memory.read<uint64_t>(result + 64), 2000U);
  EXPECT_NE(memory.read<uint64_t>(result + 96), 0U);
}

TEST_P(RawSystemCalls, EarlyReleasesGetTheirOwnStat) {
  add_host_for("__syscall_open");
  const int32_t fd = call("__syscall_open", {file_name, 0, 0});
  ASSERT_EQ(call("__syscall_fstat64", {fd, result}), 0);
  EXPECT_TRUE(S_ISREG(memory.read<uint32_t>(result + 12)));
  EXPECT_EQ(memory.read<uint64_t>(result + 40), 5U);
  EXPECT_EQ(memory.read<uint32_t>(result + 64), 2000U);
  EXPECT_NE(memory.read<uint64_t>(result + 80), 0U);
  EXPECT_EQ(memory.read<uint64_t>(result + 88), 0U);
}

TEST_P(RawSystemCalls, EarlyNamesOfPathCallsWork) {
  EXPECT_EQ(call("__syscall_symlink", {file_name, new_name}), 0);
  EXPECT_EQ(call("__syscall_readlink", {new_name, result, 100}), 4);
  EXPECT_EQ(call("__syscall_access", {new_name, R_OK}), 0);
  EXPECT_EQ(call("__syscall_unlink", {new_name}), 0);
  EXPECT_EQ(call("__syscall_rename", {file_name, new_name}), 0);
  EXPECT_EQ(call("__syscall_mkdir", {file_name, S_IRWXU}), 0);
  EXPECT_EQ(test::read_file(folder.path("new")), "12345");
  EXPECT_TRUE(std::filesystem::is_directory(folder.path("file")));
}

TEST_P(RawSystemCalls, OfTwoPathsTheDeniedOneIsRecorded) {
  constexpr int32_t from = 512;
  constexpr int32_t to = 640;
  const auto denied_by_rename = [&](const std::string& old_path, const std::string& new_path) {
    put(from, old_path);
    put(to, new_path);
    EXPECT_LT(call("__syscall_rename", {from, to}), 0);
    return wasi.denied_path();
  };
  std::filesystem::create_symlink("..", folder.path("up"));
  EXPECT_EQ(denied_by_rename("absent", "/tmp/new"), std::nullopt);
  EXPECT_EQ(denied_by_rename("file", "up/absent/new"), "up/absent/new");
  EXPECT_EQ(denied_by_rename("/absent", "new"), "/absent");
}

TEST_P(RawSystemCalls, EarlyTimeImportsWork) {
  constexpr int32_t fields = 512;
  memory.write<int32_t>(result, 86'461);
  call("_gmtime_js", {result, fields}, /*has_result=*/false);
  EXPECT_EQ(call("strftime", {result, 100, time_format, fields}), 19);
  EXPECT_EQ(memory.c_string(result), "1970-01-02 00:01:01");

  call("_tzset_js", {fields, fields, result}, /*has_result=*/false);
  EXPECT_EQ(memory.read<int32_t>(result), heap);
  EXPECT_FALSE(memory.c_string(heap).empty());

  const auto before = static_cast<int32_t>(std::time(nullptr));
  EXPECT_GE(call("time", {0}), before);
  EXPECT_EQ(call("gettimeofday", {result, 0}), 0);
  EXPECT_GE(memory.read<int32_t>(result), before);
  EXPECT_LT(memory.read<int32_t>(result + 4), 1'000'000);
}

TEST_P(RawSystemCalls, LateReleasesGetTheirOwnStatfsAndAMask) {
  constexpr int32_t name_length_offset = 56;
  add_host_for("__syscall_umask");
  ASSERT_EQ(call("__syscall_statfs64", {file_name, 88, result}), 0);
  EXPECT_EQ(memory.read<uint32_t>(result + name_length_offset), 255U);
  EXPECT_EQ(call("__syscall_umask", {077}), 022);
  ASSERT_EQ(call("__syscall_mknodat", {AT_FDCWD, new_name, 0666, 0}), 0);
  ASSERT_EQ(call("__syscall_stat64", {new_name, result}), 0);
  EXPECT_EQ(memory.read<uint32_t>(result + 4), S_IFREG | 0600U);
  EXPECT_EQ(call("__syscall_fallocate", {1, 1, int64_t{0}, int64_t{1}}), -138);
}

TEST_P(RawSystemCalls, NoLinkOrDeviceReachesBeyondAGrant) {
  constexpr int32_t in_memory = 512;
  put(in_memory, "/dev/shm/new");
  EXPECT_LT(call("__syscall_linkat", {AT_FDCWD, file_name, AT_FDCWD, in_memory, 0}), 0);
  EXPECT_LT(call("__syscall_mknodat", {AT_FDCWD, new_name, S_IFCHR | 0666, 0x103}), 0);
  EXPECT_FALSE(std::filesystem::exists(folder.path("new")));
  EXPECT_EQ(call("__syscall_linkat", {AT_FDCWD, file_name, AT_FDCWD, new_name, 0}), 0);
  EXPECT_EQ(std::filesystem::hard_link_count(folder.path("file")), 2U);
}

TEST_P(RawSystemCalls, ADirectoryThatTheHostMovesOutLeadsNoFurther) {
  const test::TempDir outside;
  outside.write("file", "secret");
  std::filesystem::create_directory(folder.path("new"));
  const int32_t directory = call("__syscall_open", {new_name, 0, 0});
  std::filesystem::rename(folder.path("new"), outside.path("new"));
  constexpr int32_t path = 512;
  put(path, "../file");
  EXPECT_LT(call("__syscall_openat", {directory, path, 0, 0}), 0);
}

TEST_P(RawSystemCalls, ADescriptorFollowsItsDirectory) {
  folder.write("new/file", "old");
  const int32_t directory = call("__syscall_open", {new_name, 0, 0});
  std::filesystem::rename(folder.path("new"), folder.path("rotated"));
  folder.write("new/file", "new");
  EXPECT_EQ(call("__syscall_unlinkat", {directory, file_name, 0}), 0);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("rotated")));
  EXPECT_EQ(test::read_file(folder.path("new/file")), "new");
}

TEST_P(RawSystemCalls, BadPointersFail) {
  constexpr int32_t last = page_size - 1;
  memory.write<char>(last, 'x');
  EXPECT_EQ(call("__syscall_chdir", {last}), efault);
  EXPECT_EQ(call("__syscall_chdir", {-1}), efault);
  EXPECT_EQ(call("__syscall_stat64", {file_name, last}), efault);
  EXPECT_EQ(call("__syscall_getcwd", {last, 4096}), efault);
  EXPECT_EQ(call("__syscall_pipe", {last}), efault);
  EXPECT_EQ(call("__syscall_poll", {last, 1, 0}), efault);
  EXPECT_EQ(call("__syscall_fcntl64", {0, F_DUPFD, last}), efault);
  EXPECT_EQ(call("__syscall_utimensat", {AT_FDCWD, file_name, last, 0}), efault);
  EXPECT_THAT(
      [&] {
        call("_localtime_js", {int64_t{0}, last}, /*has_result=*/false);
      },
      ThrowsMessage<Trap>(HasSubstr("_localtime_js: Bad address")));
}

TEST_P(RawSystemCalls, OtherSystemCallsAnswerEnosys) {
  EXPECT_EQ(call("__syscall_socket", {0, 0, 0, 0, 0, 0}), enosys);
  EXPECT_THROW(call("no_system_call", {}), LinkError);
}

TEST_P(RawSystemCalls, InterruptionWakesPoll) {
  const std::jthread timer([interrupter = store.interrupter()] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    interrupter.interrupt();
  });
  EXPECT_THAT(
      [&] {
        call("__syscall_poll", {0, 0, -1});
      },
      ThrowsMessage<Trap>(HasSubstr("interrupt")));
}

std::string script(std::string_view name, std::string_view list) {
  return fmt::format("function loadPackage(m){{var REMOTE_PACKAGE_BASE={};}}loadPackage({})", name,
                     list);
}

TEST(PackageList, ReadsPlainAndMinifiedScripts) {
  const std::vector<Package> packages = list_packages(
      script("'a.data'", R"({"files": [{"filename": "/}\u00e9", "start": 0, "end": 2}]})") +
      script("\"b.data\"", R"({files:[{filename:'/"\'\xe9',start:5,end:1e3}]})"));
  ASSERT_EQ(packages.size(), 2U);
  EXPECT_EQ(packages[0].files.at(0).path, "/}é");
  EXPECT_EQ(packages[1].file_name, "b.data");
  EXPECT_EQ(packages[1].files.at(0).path, "/\"'é");
  EXPECT_EQ(packages[1].files.at(0).end, 1000U);
}

TEST(PackageList, ReadsAScriptWhoseNamesABundlerHasFolded) {
  const std::vector<Package> packages =
      list_packages(R"((function(m){var REMOTE_PACKAGE_NAME=M["locateFile"]?f("a.data"):"a.data"}))"
                    R"(({files:[{filename:"/x",start:0,end:2}]}))");
  ASSERT_EQ(packages.size(), 1U);
  EXPECT_EQ(packages[0].file_name, "a.data");
  EXPECT_EQ(packages[0].files.at(0).path, "/x");
}

TEST(PackageList, RefusesWhatItCannotUse) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {script("'../other.data'", "{files:[]}"), "not a .data file beside the script"},
      {script("'notes.txt'", "{files:[]}"), "not a .data file beside the script"},
      {script("'a.data'", "JSON.parse(text)"), "--separate-metadata"},
      {script("'a.data'", "{files:[{filename:'a'}]}"), "damaged"},
      {script("'a.data'", "{files:[{filename:'a',start:2,end:1}]}"), "ends before it starts"},
      {script("'a.data'", "{files:[{filename:'a',start:0,end:1e99}]}"), "out of range"},
      {script("'a.data'", "{files:" + std::string(100'000, '[')), "nested too deeply"},
      {script("'a.data'", "{files:['"), "ends inside"},
  };
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { list_packages(refused.first); },
                ThrowsMessage<InvalidModule>(HasSubstr(refused.second)));
  }
}

}  // namespace
}  // namespace backstop::emscripten
