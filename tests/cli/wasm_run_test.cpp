// wasm-run as its users see it: a command line, two streams and an exit status.
#include <backstop/engine.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::string data(std::string_view name) {
  return source_path("tests/cli/data/"s.append(name));
}

ProcessResult wasm_run(Words words, const ProcessOptions& options = {}) {
  words.insert(words.begin(), program_path("wasm-run"));
  return run_process(words, options);
}

void expect_output(const ProcessResult& result, const std::string& out) {
  EXPECT_EQ(result.out, out);
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.status, 0);
}

void expect_failure(const ProcessResult& result, int status, const std::string& message) {
  EXPECT_THAT(result.err, AllOf(testing::StartsWith("wasm-run: "), HasSubstr(message)));
  EXPECT_EQ(result.status, status) << result.err;
  EXPECT_EQ(result.out, "");
}

class Running : public testing::TestWithParam<std::string> {
 protected:
  static ProcessResult run(Words words, const ProcessOptions& options = {}) {
    words.insert(words.begin(), "--tier=" + GetParam());
    return wasm_run(words, options);
  }

  // `call` is an export of library.wat and its arguments.
  static ProcessResult invoke(const Words& call, Words options = {}) {
    options.insert(options.end(), {"--invoke", call.front(), data("library.wat")});
    options.insert(options.end(), call.begin() + 1, call.end());
    return run(options);
  }

  // `limit` is an option of ulimit.
  static ProcessResult limited(const std::string& limit, Words words) {
    words.insert(words.begin(), {"bash", "-c", "ulimit " + limit + R"(; exec "$@")", "bash",
                                 program_path("wasm-run"), "--tier=" + GetParam()});
    return run_process(words);
  }

  // Runs a line of bash in which "$@" calls that export of stuck.wat, and descriptor 3 is a pipe
  // that nothing else reads or writes.
  ProcessResult run_stuck(const std::string& name, const std::string& line, Words options) const {
    const std::string script = R"(rm -f "$0"; mkfifo "$0"; exec 3<>"$0"; )" + line;
    options.insert(options.begin(), {"bash", "-o", "pipefail", "-c", script, folder.path("pipe"),
                                     program_path("wasm-run"), "--tier=" + GetParam()});
    options.insert(options.end(), {"--invoke", name, data("stuck.wat")});
    return run_process(options);
  }

  TempDir folder;
};

INSTANTIATE_TEST_SUITE_P(, Running,
                         testing::ValuesIn(has_jit() ? Words{"interp", "jit", "auto", "stress"}
                                                     : Words{"interp", "auto"}),
                         [](const auto& info) { return info.param; });

TEST_P(Running, EverythingAfterTheModuleIsTheGuests) {
  const std::string module = data("echo.wat");
  expect_output(run({module, "--help", "", "a b", "--", "[x,y]", "--tier=none"}),
                module + "\0--help\0\0a b\0--\0[x,y]\0--tier=none\0"s);
}

TEST_P(Running, TheGuestHasOnlyTheVariablesGiven) {
  const std::string module = data("echo.wat");
  expect_output(run({"--env", "A=old", "--env", "PASSED", "--env", "UNSET", "--env=A=1=2", module},
                    {.environment = {"PASSED=yes", "HIDDEN=no"}}),
                module + "\0PASSED=yes\0A=1=2\0"s);
}

TEST_P(Running, DirectoriesAreGrantedInOrder) {
  const std::string module = data("create.wat");
  const ProcessResult denied = run({"--dir-ro", folder.path(), "--dir", folder.path(), module});
  expect_failure(denied, 1, "made\"; --dir");
  EXPECT_FALSE(std::filesystem::exists(folder.path("made")));
  expect_output(run({"--dir", folder.path() + "::/work", "--dir-ro", folder.path(), module}), "");
  EXPECT_TRUE(std::filesystem::exists(folder.path("made")));
}

TEST_P(Running, TheStatusIsTheGuests) {
  const ProcessResult result = invoke({"exit", "42"});
  EXPECT_EQ(result.status, 42);
  EXPECT_EQ(result.err, "");
}

TEST_P(Running, InvokePrintsWhatItWouldRead) {
  expect_output(
      invoke({"echo", "-2147483648", "0xffffffffffffffff", "0.1", "-inf", "0x1f", "null"}),
      "-2147483648\n-1\n0.1\n-inf\n0x0000000000000000000000000000001f\nnull\n");
  const std::string vector = "0x0123456789abcdef0011223344556677";
  expect_output(invoke({"echo", "4294967295", "+7", "-nan:0x1", "0x1.8p1", vector, "null"}),
                "-1\n7\n-nan:0x1\n3\n" + vector + "\nnull\n");
}

TEST_P(Running, AReactorIsInitializedOnce) {
  expect_output(invoke({"initializations"}), "1\n");
  expect_output(invoke({"_initialize"}), "");
}

TEST_P(Running, ATrapHasADemangledAndEscapedBacktrace) {
  expect_failure(invoke({"divide", "0"}), 134, "integer divide by zero");
  EXPECT_THAT(invoke({"divide", "0"}).err,
              AllOf(HasSubstr("#0 quotient(int)"), HasSubstr("#1 divide")));

  // The name in the name section is the last thing that the module holds.
  std::vector<uint8_t> binary = wat_to_wasm(R"((func $evil! (export "_start") unreachable))");
  *std::find(binary.rbegin(), binary.rend(), '!') = '\33';
  expect_failure(run({folder.write("evil.wasm", binary)}), 134, "evil\\x1b");
}

TEST_P(Running, AnUncaughtExceptionShowsItsPayloadAndOrigin) {
  const ProcessResult result = invoke({"throw", "12345"});
  expect_failure(result, 134, "uncaught");
  EXPECT_THAT(result.err, AllOf(HasSubstr("12345"), HasSubstr("#0 throw")));
}

TEST_P(Running, AFailingStartFunctionIsReported) {
  expect_failure(run({folder.write("start.wat", "(func $boot unreachable) (start $boot)")}), 134,
                 "#0 boot");
}

TEST_P(Running, RunawayRecursionIsFolded) {
  const ProcessResult result = invoke({"count", "-1"});
  expect_failure(result, 134, "call stack exhausted");
  EXPECT_LT(std::ranges::count(result.err, '\n'), 16);
  EXPECT_THAT(result.err, HasSubstr("--max-stack"));
}

TEST_P(Running, MaxStackLowersAndRaisesTheDepth) {
  expect_failure(invoke({"count", "50000"}, {"--max-stack", "64K"}), 134, "call stack exhausted");
  expect_output(invoke({"count", "1000000"}, {"--max-stack", "1G"}), "1000000\n");
}

TEST_P(Running, MaxStackHoldsWhateverTheMainThreadHas) {
  expect_output(
      limited("-s 512", {"--max-stack=8M", "--invoke=count", data("library.wat"), "15000"}),
      "15000\n");
}

TEST_P(Running, AnOverflowIsNotTakenForATimeout) {
  // Some of these end between a frame's two checks: that of its entry, and that of its loop.
  for (int kibibytes = 64; kibibytes < 80; ++kibibytes) {
    const std::string max_stack = "--max-stack=" + std::to_string(kibibytes) + "K";
    expect_failure(run({"--timeout=60s", max_stack, data("overflow_in_a_loop.wat")}), 134,
                   "call stack exhausted");
  }
}

TEST_P(Running, TimeoutCoversLoading) {
  const std::string script = R"(mkfifo "$0"; exec "$@" "$0")";
  const ProcessResult result =
      run_process({"bash", "-c", script, folder.path("never written"), program_path("wasm-run"),
                   "--timeout=100ms", "--tier=" + GetParam()});
  expect_failure(result, 124, "timed out after 0.1 s");
}

TEST_P(Running, TrapsThoughItInheritsABlockedSigsegv) {
  const std::string module = folder.write(
      "wild.wat", R"((memory 0) (func (export "_start") (drop (i32.load (i32.const 0)))))");
  expect_failure(run_process({"env", "--block-signal=SEGV", program_path("wasm-run"),
                              "--tier=" + GetParam(), module}),
                 134, "out of bounds memory access");
}

TEST_P(Running, MaxMemoryRefusesGrowthAndInstantiation) {
  expect_output(invoke({"grow", "15"}, {"--max-memory", "1M"}), "1\n");
  expect_output(invoke({"grow", "16"}, {"--max-memory=1MiB"}), "-1\n");
  expect_failure(invoke({"grow", "0"}, {"--max-memory", "1000"}), 1, "limit");
}

TEST_P(Running, TimeoutStopsAGuestThatLoopsThrowsOrSleeps) {
  for (const char* name : {"spin", "spin_throwing", "spin_guarded", "sleep"}) {
    expect_failure(invoke({name}, {"--timeout", "50ms"}), 124, "timed out after 0.05 s\n  #0 ");
  }
  expect_output(invoke({"count", "3"}, {"--timeout", "1h"}), "3\n");
}

// The backtrace shows that the guest was interrupted, and not the process ended.
TEST_P(Running, TimeoutStopsAGuestThatRecursesFillsReadsOrWrites) {
  for (const char* name :
       {"recurse", "tail_call", "fill", "copy_table", "read", "write", "print"}) {
    SCOPED_TRACE(name);
    expect_failure(run_stuck(name, R"(exec "$@" <&3 >&3)", {"--timeout=200ms"}), 124,
                   "timed out after 0.2 s\n  #0 ");
  }
}

TEST_P(Running, TimeoutEndsTheProcessThoughStderrIsFull) {
  EXPECT_EQ(run_stuck("throw", R"(exec "$@" 2>&3)", {"--timeout=200ms", "--trace-unwind"}).status,
            124);
}

TEST_P(Running, TimeoutEndsTheProcessThoughTheResultsCannotBeWritten) {
  const std::string fill_pipe = R"(dd if=/dev/zero of="$0" oflag=nonblock 2>/dev/null; )";
  expect_failure(run_stuck("result", fill_pipe + R"(exec "$@" >&3)", {"--timeout=200ms"}), 124,
                 "timed out after 0.2 s");
}

TEST_P(Running, AClosedPipeEndsTheGuestUnlessSigpipeIsIgnored) {
  for (const char* name : {"write", "print"}) {
    const ProcessResult result =
        run_stuck(name, R"(env --default-signal=PIPE "$@" | head -c 4)", {});
    EXPECT_EQ(result.out + result.err, "text");
    EXPECT_EQ(result.status, 141);
  }
  EXPECT_EQ(run_stuck("write", R"(trap '' PIPE; "$@" | true)", {"--timeout=200ms"}).status, 124);
}

TEST_P(Running, ARefusalByTheSystemFailsGrowthOrInstantiation) {
  const char* const large_memory = R"((memory 60000) (func (export "f")))";
  const auto under = [](const std::string& limit, const std::string& pages) {
    return limited(limit, {"--invoke=grow", data("library.wat"), pages});
  };
  if (under("-d 1000000", "0").status != 0) {
    GTEST_SKIP() << "a sanitizer's own memory does not fit under the limit";
  }
  expect_output(under("-d 1000000", "60000"), "-1\n");
  expect_output(under("-v 1000000", "4000"), "1\n");
  expect_output(under("-v 1000000", "60000"), "-1\n");
  expect_output(under("-d 60000", "100"), "1\n");
  expect_output(
      limited("-v 2097152", {"--max-memory=1500M", "--invoke=grow", data("library.wat"), "20000"}),
      "1\n");
  expect_failure(limited("-v 1000000", {"--invoke=f", folder.write("large.wat", large_memory)}), 1,
                 "address space (see ulimit -v)");
}

TEST_P(Running, TextMayHaveCrlfAndAByteOrderMark) {
  const std::string module = folder.write("from windows.wat",
                                          "\xef\xbb\xbf;; A comment.\r\n(func (export \"f\") "
                                          "(result i32) ;; Another.\r\n i32.const 7)\r\n");
  expect_output(run({"--invoke=f", module}), "7\n");
}

TEST_P(Running, NamesAreEscapedInTracesDumpsAndMessages) {
  std::vector<uint8_t> binary = wat_to_wasm(R"(
    (import "module~" "import~" (func))
    (tag $tag~)
    (func $function~ (export "_start") (export "export~") (throw $tag~)))");
  std::ranges::replace(binary, '~', '\33');
  const std::string module = folder.write("evil.wasm", binary);
  const std::string shown =
      run({module}).err + run({"--invoke=absent", module}).err +
      run({"--trap-unknown-imports", "--trace-unwind", "--dump=ir", "--dump=asm", module}).err;
  EXPECT_THAT(shown,
              AllOf(Not(HasSubstr("\33")), HasSubstr("module\\x1b.import\\x1b"),
                    HasSubstr("export\\x1b"), HasSubstr("tag\\x1b"), HasSubstr("function\\x1b")));
}

TEST_P(Running, UnknownImportsFailToLinkOrTrapWhenCalled) {
  const std::string module = folder.write("needy.wat", R"(
    (import "env" "absent" (func $absent (param f64)))
    (func (export "_start"))
    (func (export "use") (call $absent (f64.const 0)))
  )");
  expect_failure(run({module}), 1, "absent");
  expect_output(run({"--trap-unknown-imports", module}), "");
  expect_failure(run({"--trap-unknown-imports", "--invoke=use", module}), 134, "env.absent");
  expect_output(run({"--check", module}), "");
}

TEST_P(Running, DiagnosticsGoToStderr) {
  const ProcessResult traced = invoke({"recover"}, {"--trace-unwind", "--stats"});
  EXPECT_EQ(traced.out, "9\n");
  EXPECT_THAT(traced.err,
              AllOf(HasSubstr("catch"), HasSubstr("recover"), HasSubstr("peak memory")));
}

TEST(Compiler, ItsOptionsWorkOrAreRefused) {
  const auto with = [](Words words) {
    words.insert(words.end(), {"--invoke", "count", data("library.wat"), "2"});
    return wasm_run(words);
  };
  expect_failure(with({"--tier=interp", "--compile-all"}), 2, "compiles nothing");
  if (!has_jit()) {
    expect_failure(with({"--tier=jit"}), 2, "cannot run compiled code");
    return;
  }
  EXPECT_THAT(with({"--tier=jit", "--stats"}).err, HasSubstr("compiled 2 functions"));
  EXPECT_THAT(with({"--compile-all", "--stats"}).err, HasSubstr("compiled 14 functions"));
  const ProcessResult ir = with({"--tier=jit", "--dump=ir"});
  const ProcessResult assembly = with({"--tier=jit", "--dump=asm"});
  EXPECT_EQ(ir.out + assembly.out, "2\n2\n");
  EXPECT_THAT(ir.err, AllOf(HasSubstr("function 10"), Not(HasSubstr("rsp"))));
  EXPECT_THAT(assembly.err, AllOf(HasSubstr("function 10"), HasSubstr("rsp")));
}

TEST(Compiler, NamesAreEscapedInThePerfMap) {
  if (!has_jit()) {
    GTEST_SKIP() << "there is no JIT";
  }
  const TempDir folder;
  std::vector<uint8_t> binary = wat_to_wasm(R"((func $two~lines (export "_start")))");
  std::ranges::replace(binary, '~', '\n');
  const std::string command =
      R"("$0" --tier=jit --perf-map "$1" & wait; cat /tmp/perf-$!.map; rm /tmp/perf-$!.map)";
  EXPECT_THAT(
      run_process({"sh", "-c", command, program_path("wasm-run"), folder.write("f.wasm", binary)})
          .out,
      AllOf(HasSubstr(" backstop stubs\n"), testing::EndsWith(" two\\nlines\n")));
}

TEST(Mistakes, InTheCommandLine) {
  const std::string library = data("library.wat");
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "no module given"},
      {{"--frob", library}, "unknown option --frob"},
      {{"--timeout"}, "--timeout"},
      {{"--tier=fast", library}, "\"fast\" is not auto, interp, jit or stress"},
      {{"--dump=c", library}, "\"c\" is not ir or asm"},
      {{"--timeout", "soon", library}, "\"soon\" is not a duration"},
      {{"--timeout=0", library}, "more than zero"},
      {{"--max-memory=-1", library}, "\"-1\" is not a size"},
      {{"--max-memory=99999999999G", library}, "is not a size"},
      {{"--max-stack", library}, "is not a size"},
      {{"--env", "=1", library}, "NAME=VALUE"},
      {{"--dir", "::x", library}, "HOST::GUEST"},
      {{"--dir", "/no/such/folder", library}, "/no/such/folder"},
      {{"--invoke", "cuont", library}, "no export \"cuont\". It exports the functions"},
      {{"--invoke", "memory", library}, "not a function"},
      {{"--invoke", "count", library}, "takes 1 argument, not 0"},
      {{"--invoke", "count", library, "1.5"}, "argument 1 is \"1.5\", but i32 needs an integer"},
      {{"--invoke", "count", library, "4294967296"}, "fits in 32 bits"},
      {{"--invoke", "count", library, "-2147483649"}, "fits in 32 bits"},
      {{"--invoke", "count", library, "\33[2J"}, "\\x1b[2J"},
  };
  for (const auto& [words, message] : cases) {
    expect_failure(wasm_run(words), 2, message);
  }
}

TEST(Mistakes, InThePlaceOfAnOption) {
  expect_failure(wasm_run({data("library.wat"), "--invoke", "count", "1"}), 1, "before the module");
}

TEST(Mistakes, InTheFile) {
  const TempDir folder;
  std::vector<uint8_t> cut = wat_to_wasm(read_file(data("library.wat")));
  cut.resize(cut.size() / 2);
  const std::string huge = folder.write("huge.wasm", "");
  std::filesystem::resize_file(huge, uint64_t{2} << 30U);

  const std::vector<std::pair<std::string, std::string>> cases{
      {folder.path("absent.wasm"), "No such file"},
      {folder.path(), "is a directory"},
      {huge, "larger than the limit"},
      {folder.write("1.wasm", ""), "empty"},
      {folder.write("2.wasm", cut), "cut off"},
      {folder.write("3.wasm", "\x1f\x8b\x08\0\0\0\0\0"s), "gzip"},
      {folder.write("4.wasm", "\0asm\x0d\0\1\0"s), "component"},
      {folder.write("5.wat", "\xff\xfe(\0m\0o\0d\0"s), "UTF-16"},
      {folder.write("6.o", "\0asm\1\0\0\0\2\x18\1\3env\17__linear_memory\2\0\0\0\11\7linking\2"s),
       "object file"},
      {folder.write("7.wat", "(module\n  (func (result i32)))"), "line 2"},
      {folder.write("8.wat", " \r\n"), "empty"},
      {folder.write("9.wat", "(module\n  (func (result i32) (i32.const 1)"), "cut off"},
      {folder.write("10.wat", "(component (core module))"), "Only core modules"},
      {program_path("wasm-run"), "ELF"},
  };
  for (const auto& [path, message] : cases) {
    expect_failure(wasm_run({path}), 1, message);
    expect_failure(wasm_run({"--check", path}), 1, path);
  }
  expect_failure(wasm_run({data("library.wat")}), 1, "--invoke NAME");
}

TEST(Files, AModuleMayComeThroughAPipe) {
  const std::string command = R"(cat "$1" | "$0" --invoke count /dev/stdin 5)";
  expect_output(run_process({"sh", "-c", command, program_path("wasm-run"), data("library.wat")}),
                "5\n");
}

TEST(Files, AClosedStreamDoesNotBecomeAnotherFile) {
  const TempDir folder;
  const std::string module = folder.write("read.wat", R"(
    (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
    (memory (export "memory") 1)
    (data (i32.const 0) "\10\00\00\00" "\08\00\00\00")
    (func (export "read") (result i32)
      (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8))))");
  const std::string command = R"("$0" --dir "$1" --invoke read "$2" <&-)";
  const std::string bad_descriptor = "8\n";
  expect_output(run_process({"sh", "-c", command, program_path("wasm-run"), folder.path(), module}),
                bad_descriptor);
}

TEST(Manuals, NameEveryOptionOfTheHelp) {
  EXPECT_THAT(wasm_run({"--version"}).out, testing::MatchesRegex("wasm-run [0-9.]+\n"));
  std::string man_page = read_file(source_path("cli/wasm-run.1"));
  std::erase(man_page, '\\');
  std::istringstream help{wasm_run({"--help"}).out};
  size_t options = 0;
  for (std::string word; help >> word;) {
    if (!word.starts_with("--")) {
      continue;
    }
    ++options;
    EXPECT_THAT(man_page, HasSubstr(word));
    for (const char* file :
         {"docs/command-line.md", "cli/completion/wasm-run.bash", "cli/completion/wasm-run.zsh"}) {
      EXPECT_NE(read_file(source_path(file)).find(word), std::string::npos) << file << ' ' << word;
    }
    EXPECT_THAT(read_file(source_path("cli/completion/wasm-run.fish")),
                HasSubstr("-l " + word.substr(2)));
  }
  EXPECT_GT(options, 10U);
}

TEST(Manuals, BashCompletesOptionsValuesAndModules) {
  const auto complete = [](const Words& typed) {
    Words command{"bash", "-c",
                  R"(source "$0"; COMP_WORDS=(wasm-run "$@"); COMP_CWORD=$#; _wasm_run
                     echo "${COMPREPLY[@]}")",
                  source_path("cli/completion/wasm-run.bash")};
    command.insert(command.end(), typed.begin(), typed.end());
    return run_process(command, {.working_directory = data("")}).out;
  };
  EXPECT_EQ(complete({"--max"}), "--max-memory --max-stack --max-threads\n");
  EXPECT_EQ(complete({"--tier", "=", "j"}), "jit\n");
  EXPECT_EQ(complete({"--dump", "="}), "ir asm\n");
  EXPECT_EQ(complete({"--env", "A", "=", "1", "--stats", "li"}), "library.wat\n");
  EXPECT_EQ(complete({"library.wat", "--max"}), "\n");
}

}  // namespace
}  // namespace backstop::test
