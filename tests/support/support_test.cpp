// The other tests trust these helpers to tell a crash, a hang and a parse error from success.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::ThrowsMessage;

TEST(RunProcess, PassesInputFolderAndEnvironment) {
  const TempDir folder;
  folder.write("a b/file", "from a file");
  const ProcessResult result = run_process(
      {"sh", "-c", "cat - file; printf %s \"$WORD\" >&2; exit 3"},
      {.input = "typed, ", .working_directory = folder.path("a b"), .environment = {"WORD=set"}});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "typed, from a file");
  EXPECT_EQ(result.err, "set");
}

TEST(RunProcess, TellsASignalFromAnExit) {
  EXPECT_EQ(run_process({"sh", "-c", "kill -TERM $$"}).status, -SIGTERM);
}

TEST(RunProcess, EndsAProgramThatHangs) {
  EXPECT_TRUE(run_process({"sleep", "600"}, {.timeout = std::chrono::milliseconds(10)}).timed_out);
}

TEST(Wat, ReportsAParseError) {
  EXPECT_THAT([] { wat_to_wasm("(module (func i32.bogus))"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("i32.bogus")));
}

TEST(Wat, AssemblesAnInvalidModule) {
  constexpr uint8_t i32_add = 0x6a;
  EXPECT_THAT(wat_to_wasm("(module (func i32.add))"), IsSupersetOf({i32_add}));
}

TEST(Wat, AssemblesGcTypes) {
  BACKSTOP_REQUIRE_GC_TEXT();
  constexpr uint8_t struct_type = 0x5f;
  EXPECT_THAT(gc_wat_to_wasm("(module (type $s (struct)) (global (ref $s) (struct.new $s)))"),
              IsSupersetOf({struct_type}));
}

}  // namespace
}  // namespace backstop::test
