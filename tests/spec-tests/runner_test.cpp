// spec-runner must fail where a script's assertion does not hold.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace backstop::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view module = R"((module
  (tag $tag)
  (func (export "i32") (param i32) (result i32) (local.get 0))
  (func (export "f32") (param f32) (result f32) (local.get 0))
  (func (export "v128") (param v128) (result v128) (local.get 0))
  (func (export "extern") (param externref) (result externref) (local.get 0))
  (func (export "trap") (unreachable))
  (func (export "throw") (throw $tag)))
)";

ProcessResult run_script(std::string_view name, std::string_view text) {
  const TempDir folder;
  return run_process({program_path("spec-runner"), folder.write(name, text)});
}

ProcessResult run_command(std::string_view command) {
  return run_script("a script.wast", std::string{module} + std::string{command});
}

TEST(SpecRunner, FailsEachFalseAssertion) {
  for (const std::string_view command : {
           R"((assert_return (invoke "i32" (i32.const 1)) (i32.const 2)))",
           R"((assert_return (invoke "i32" (i32.const 1)) (i64.const 1)))",
           R"((assert_return (invoke "i32" (i32.const 1))))",
           R"((assert_return (invoke "i32" (i32.const 1)) (either (i32.const 0) (i32.const 2))))",
           R"((assert_return (invoke "f32" (f32.const 0)) (f32.const -0)))",
           R"((assert_return (invoke "f32" (f32.const nan:0x1)) (f32.const nan:0x2)))",
           R"((assert_return (invoke "f32" (f32.const nan:0x400001)) (f32.const nan:canonical)))",
           R"((assert_return (invoke "f32" (f32.const nan:0x1)) (f32.const nan:arithmetic)))",
           R"((assert_return (invoke "v128" (v128.const i64x2 0 1)) (v128.const i32x4 0 0 1 1)))",
           R"((assert_return (invoke "extern" (ref.extern 1)) (ref.extern 2)))",
           R"((assert_return (invoke "extern" (ref.extern 1)) (ref.null extern)))",
           R"((assert_return (invoke "extern" (ref.null extern)) (ref.extern 0)))",
           R"((assert_return (invoke "trap")))",
           R"((assert_return (invoke "missing")))",
           R"((invoke "throw"))",
           R"((assert_trap (invoke "trap") "integer overflow"))",
           R"((assert_trap (invoke "throw") "unreachable"))",
           R"((assert_exhaustion (invoke "trap") "call stack exhausted"))",
           R"((assert_exception (invoke "trap")))",
           R"((assert_invalid (module (func)) "type mismatch"))",
           R"((assert_malformed (module binary "\00asm\01\00\00\00") "unexpected end"))",
           R"((assert_unlinkable (module) "unknown import"))",
           R"((assert_unlinkable (module (import "a" "b" (func))) "incompatible import type"))",
           R"((assert_trap (module) "unreachable"))",
           R"((assert_trap (module (func $f (unreachable)) (start $f)) "uncaught exception"))",
           R"((module (func (result i32))))",
       }) {
    const ProcessResult result = run_command(command);
    EXPECT_EQ(result.out, "1 passed, 1 failed, 0 skipped\n") << command;
    EXPECT_THAT(result.err, HasSubstr("a script.wast:9: ")) << command;
    EXPECT_EQ(result.status, 1) << command;
  }
}

TEST(SpecRunner, SkipsOnlyTheTextFormat) {
  const ProcessResult result = run_command(R"(
    (assert_return (invoke "f32" (f32.const -nan)) (f32.const nan:canonical))
    (assert_malformed (module quote "(func") "unexpected token"))");
  EXPECT_EQ(result.out, "2 passed, 0 failed, 1 skipped\n");
  EXPECT_EQ(result.status, 0);
}

TEST(SpecRunner, ReadsAByteOrderMarkAndCrlf) {
  EXPECT_EQ(run_script("a.wast", "\xef\xbb\xbf;; comment\r\n(module)\r\n").out,
            "1 passed, 0 failed, 0 skipped\n");
}

TEST(SpecRunner, NamesWhatIsWrongWithAScript) {
  const auto expect_failure = [](const ProcessResult& result, const char* cause) {
    EXPECT_EQ(result.status, 1) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
  };
  expect_failure(run_script("a.wast", "(module"), "libwabt cannot parse this script");
  expect_failure(run_command(R"((invoke "missing"))"), "there is no such export");
  expect_failure(run_script("a.json", "{"), "parse error");
  expect_failure(run_script("a.json", R"({"commands": [{"type": "new"}]})"), "unknown command");
  expect_failure(run_script("a.txt", ""), "ends in .json or .wast");
  expect_failure(run_process({program_path("spec-runner"), "absent.wast"}), "cannot read");
  EXPECT_EQ(run_process({program_path("spec-runner"), "--tier=none", "a.wast"}).status, 2);
}

}  // namespace
}  // namespace backstop::test
