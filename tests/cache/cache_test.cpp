// The code cache, through the library and through wasm-run. Each engine stands for another run.

#include "tiering/cache/cache.h"

#include <backstop/emscripten.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "api/internal.h"
#include "runtime/module/module_editor.h"
#include "tests/api/fixture.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int step_count = 400;
constexpr size_t validation_is_cached_from = size_t{1} << 20;

// `run` adds `addend` in each of many functions, which it calls through the table and which throw
// their result.
std::vector<uint8_t> make_module(int addend = 1, size_t padding = validation_is_cached_from / 8) {
  std::string steps;
  std::string names;
  for (int step = 0; step < step_count; ++step) {
    steps += fmt::format(
        "(func $step{} (type $step) (throw $result (i32.add (call $load (local.get 0)) "
        "(i32.add (local.get 0) (i32.const {})))))",
        step, addend);
    names += fmt::format(" $step{}", step);
  }
  return wat_to_wasm(fmt::format(R"((module
    (type $step (func (param i32) (result i32)))
    (tag $result (param i32))
    (memory 1)
    (data "{}")
    (table funcref (elem {}))
    (func $load (param i32) (result i32) (i32.load (local.get 0)))
    {}
    (func $run (export "run") (param $sum i32) (result i32) (local $step i32)
      (loop $next
        (local.set $sum
          (try (result i32)
            (do (call_indirect (type $step) (local.get $sum) (local.get $step)))
            (catch $result)))
        (local.set $step (i32.add (local.get $step) (i32.const 1)))
        (br_if $next (i32.lt_u (local.get $step) (i32.const {}))))
      (local.get $sum))))",
                                 std::string(padding, 'x'), names, steps, step_count));
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator{folder, ignored}, fs::directory_iterator{}};
}

// In place, as a guest could, so that the seal stays.
void flip_byte(const fs::path& path, uintmax_t offset) {
  std::fstream file{path, std::ios::in | std::ios::out | std::ios::binary};
  const int byte = file.seekg(static_cast<std::streamoff>(offset)).get();
  file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(~byte));
}

class CodeCache : public testing::TestWithParam<Tier> {
 protected:
  void SetUp() override {
    BACKSTOP_REQUIRE(setxattr(top.path().c_str(), "user.test", "", 0, 0) == 0,
                     "the file system of temporary files has no extended attributes");
  }

  // Returns how many functions came from the cache.
  uint64_t run(const std::vector<uint8_t>& binary, int expected = step_count) const {
    const Engine engine{options};
    Store store{engine};
    Linker linker{store};
    const Module module = Module::from_bytes(engine, binary);
    add_wasi(linker, {.directories = grants});
    const Instance instance = linker.instantiate(module);
    const auto sum = instance.func<int32_t(int32_t)>("run");
    EXPECT_EQ(sum(0), expected);
    EXPECT_THAT(names_in(trap_of(sum.try_call(-1)).backtrace()),
                ElementsAre("load", "step0", "run"));
    return engine.statistics().functions_restored;
  }

  // Without waiting for functions to get hot.
  fs::path fill(const std::vector<uint8_t>& binary, int expected = step_count) {
    const std::vector<fs::path> before = files_in(folder);
    options.compile_all = true;
    run(binary, expected);
    options.compile_all = false;
    std::vector<fs::path> added = files_in(folder);
    std::erase_if(added, [&](const fs::path& path) { return std::ranges::count(before, path); });
    return added.empty() ? fs::path{} : added.front();
  }

  ProcessResult wasm_run(const std::vector<std::string>& environment,
                         const std::string& prelude = "", const std::string& flags = "") const {
    const std::string command =
        fmt::format(R"({} exec "$0" --tier={} --compile-all --stats {} --invoke run "$1" 0)",
                    prelude, tier_name({GetParam(), 0}), flags);
    ProcessResult result =
        run_process({"sh", "-c", command, program_path("wasm-run"), module_path},
                    {.working_directory = top.path(), .environment = environment});
    EXPECT_EQ(result.out, fmt::format("{}\n", step_count)) << result.err;
    EXPECT_EQ(result.status, 0);
    return result;
  }

  TempDir top;
  fs::path folder = top.path("home/.cache/backstop");
  std::vector<uint8_t> module = make_module();
  std::string module_path = top.write("module.wasm", module);
  EngineOptions options{.tier = GetParam(), .cache_directory = folder};
  std::vector<DirectoryGrant> grants;
};

std::vector<Tier> compiling_tiers() {
  return has_jit() ? std::vector{Tier::jit, Tier::automatic, Tier::stress} : std::vector<Tier>{};
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(CodeCache);
INSTANTIATE_TEST_SUITE_P(, CodeCache, testing::ValuesIn(compiling_tiers()), tier_name);

TEST_P(CodeCache, ASecondRunTakesTheCodeOfTheFirst) {
  const fs::path entry = fill(module);
  EXPECT_GT(run(module), 0);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_P(CodeCache, AnotherModuleOrOtherOptionsDoNot) {
  fill(module);
  EXPECT_EQ(run(make_module(2), 2 * step_count), 0);
  options.interruptible_loops = false;
  EXPECT_EQ(run(module), 0);
}

TEST_P(CodeCache, EditsAreAPartOfAModulesIdentity) {
  const Engine engine{options};
  const Module loaded = Module::from_bytes(engine, module);
  const auto identity_with = [&](rt::ValueType type) {
    rt::ModuleEditor editor{internal::runtime_of(loaded)};
    editor.add_global(type);
    return std::move(editor).finish().identity;
  };
  EXPECT_EQ(identity_with(rt::i32_type), identity_with(rt::i32_type));
  EXPECT_NE(identity_with(rt::i32_type), identity_with(rt::i64_type));
}

TEST_P(CodeCache, ListingsAreStillPrinted) {
  fill(module);
  options.dump_ir = [](std::string_view) {};
  EXPECT_EQ(run(module), 0);
}

TEST_P(CodeCache, ASmallModuleLeavesNothing) {
  fill(make_module(1, 0));
  EXPECT_FALSE(fs::exists(folder));
}

TEST_P(CodeCache, AlteredOrTruncatedEntriesAreMadeAgain) {
  const fs::path entry = fill(module);
  const uintmax_t size = fs::file_size(entry);
  constexpr int places = 12;
  for (int place = 0; place <= places; ++place) {
    const uintmax_t offset = (size - 1) * place / places;
    flip_byte(entry, offset);
    options.compile_all = true;
    EXPECT_LT(run(module), step_count + 2) << offset;
    EXPECT_EQ(run(module), step_count + 2) << offset;
    fs::resize_file(entry, offset);
    EXPECT_EQ(run(module), 0) << offset;
  }
}

TEST_P(CodeCache, ADamagedFunctionStillRuns) {
  const fs::path entry = fill(module);
  constexpr uintmax_t stride = 1000;
  for (uintmax_t offset = 0; offset < fs::file_size(entry) / 2; offset += stride) {
    flip_byte(entry, offset);
  }
  EXPECT_GT(run(module), 0);
}

TEST_P(CodeCache, TheEntryOfAnotherModuleIsIgnored) {
  const fs::path entry = fill(module);
  fs::rename(fill(make_module(2), 2 * step_count), entry);
  EXPECT_EQ(run(module), 0);
}

TEST_P(CodeCache, WhatAGuestCouldHaveWrittenIsIgnored) {
  const fs::path entry = fill(module);
  fs::rename(top.write("copy", read_file(entry)), entry);
  EXPECT_EQ(run(module), 0);
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
  EXPECT_EQ(run(module), 0);
}

TEST_P(CodeCache, WhatOthersCanWriteToIsIgnored) {
  const fs::path entry = fill(module);
  for (const fs::path& path : {folder, entry}) {
    fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
    EXPECT_EQ(run(module), 0) << path;
    fs::permissions(path, fs::perms::group_write, fs::perm_options::remove);
    EXPECT_GT(run(module), 0) << path;
  }
}

TEST_P(CodeCache, AFolderThatTheGuestCanWriteToIsNotUsed) {
  fs::create_directory_symlink(top.path(), top.path("link"));
  grants = {{.host_path = top.path("link")}};
  fill(make_module(1, validation_is_cached_from));
  EXPECT_FALSE(fs::exists(folder));
  grants.front().read_only = true;
  fill(module);
  EXPECT_GT(run(module), 0);
  grants = {{.host_path = folder}};
  EXPECT_EQ(run(module), 0);
}

TEST_P(CodeCache, WhatWasNotUsedForLongestGoesFirst) {
  const std::string bystander = top.write("home/.cache/backstop/notes.backstop", "mine");
  const fs::path used = fill(module);
  const fs::path unused = fill(make_module(2), 2 * step_count);
  for (const fs::path& path : {used, unused}) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours{1});
  }
  run(module);
  options.max_cache_size = fs::file_size(used) * 5 / 2;
  const fs::path added = fill(make_module(3), 3 * step_count);
  EXPECT_THAT(files_in(folder), testing::UnorderedElementsAre(bystander, used, added));
}

TEST_P(CodeCache, AWriteThatFailsOrIsKilledLeavesTheOldEntry) {
  const fs::path entry = fill(module);
  const tiering::Cache cache{folder, options.max_cache_size};
  const auto fail = [](std::FILE* stream) {
    static_cast<void>(std::fgetc(stream));  // Sets the error indicator, as a full disk would.
    return tiering::Seal{};
  };
  cache.replace({}, 0, fail);
  EXPECT_THAT(files_in(folder), ElementsAre(entry));

  const auto die = [](std::FILE*) -> tiering::Seal { std::_Exit(1); };
  EXPECT_EXIT(cache.replace({}, 0, die), testing::ExitedWithCode(1), "");
  EXPECT_FALSE(cache.open({}));
  EXPECT_GT(run(module), 0);
}

TEST_P(CodeCache, WasmRunFindsItsFolder) {
  const std::string home = "HOME=" + top.path("home");
  wasm_run({"BACKSTOP_CACHE=off", "XDG_CACHE_HOME=", home});
  wasm_run({"BACKSTOP_CACHE=", "XDG_CACHE_HOME=", home}, "", "--no-cache");
  wasm_run({"BACKSTOP_CACHE=", "XDG_CACHE_HOME=", home}, "", "-A");
  EXPECT_THAT(files_in(top.path()), ElementsAre(module_path));

  wasm_run({"BACKSTOP_CACHE=", "XDG_CACHE_HOME=relative", home});
  const std::string all = fmt::format("took {} functions from the code cache", step_count + 2);
  EXPECT_THAT(wasm_run({"BACKSTOP_CACHE=", "XDG_CACHE_HOME=" + top.path("home/.cache")}).err,
              HasSubstr(all));
  EXPECT_THAT(wasm_run({"BACKSTOP_CACHE=home/.cache/backstop/"}).err, HasSubstr(all));
}

TEST_P(CodeCache, WasmRunGoesOnWithoutRoomOrAFolder) {
  wasm_run({"BACKSTOP_CACHE=" + folder.string()}, "ulimit -f 8;");
  EXPECT_THAT(files_in(folder), IsEmpty());
  wasm_run({"BACKSTOP_CACHE=" + module_path});
  wasm_run({"BACKSTOP_CACHE=" + module_path + "/below"});
}

TEST_P(CodeCache, ManyProcessesAtOnce) {
  const std::vector environment{"BACKSTOP_CACHE=" + folder.string()};
  std::array<std::future<ProcessResult>, 8> runs;
  for (auto& each : runs) {
    each = std::async(std::launch::async, [&] { return wasm_run(environment); });
  }
  for (auto& each : runs) {
    each.get();
  }
  EXPECT_THAT(files_in(folder), SizeIs(1));
  EXPECT_THAT(wasm_run(environment).err, HasSubstr("compiled 0 functions"));
}

using CachedValidation = CodeCache;
INSTANTIATE_TEST_SUITE_P(, CachedValidation, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(CachedValidation, GivesTheSameResults) {
  const std::vector<uint8_t> large = make_module(1, validation_is_cached_from);
  static_cast<void>(Module::from_bytes(Engine{options}, large));
  ASSERT_THAT(files_in(folder), SizeIs(1));
  const fs::path entry = files_in(folder).front();
  const std::string findings = read_file(entry);
  run(large);
  flip_byte(entry, 0);
  run(large);
  EXPECT_EQ(read_file(entry), findings);
}

TEST_P(CachedValidation, AnInvalidModuleIsRefusedEveryTime) {
  const std::vector<uint8_t> invalid = wat_to_wasm(fmt::format(
      R"((module (data "{}") (func (result i32))))", std::string(validation_is_cached_from, 'x')));
  EXPECT_ERROR(InvalidModule, Module::from_bytes(Engine{options}, invalid), "type mismatch");
  EXPECT_ERROR(InvalidModule, Module::from_bytes(Engine{options}, invalid), "type mismatch");
}

}  // namespace
}  // namespace backstop::test
