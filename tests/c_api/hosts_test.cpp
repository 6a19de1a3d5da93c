// WASI and the Emscripten host, through <backstop/c_hosts.h>.
#include <fcntl.h>
#include <unistd.h>

#include "tests/c_api/fixture.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/library_build.h"

namespace backstop::test {
namespace {

BACKSTOP_C_SUITE(Wasi);

void append_output(void* text, const char* bytes, size_t size) {
  static_cast<std::string*>(text)->append(bytes, size);
}

// Each export copies something to descriptor 1, and returns an errno.
constexpr std::string_view wasi_guest = R"(
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $environ (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (memory (export "memory") 1)
  ;; A buffer of 3 bytes at address 128, and a file's name.
  (data (i32.const 0) "\80\00\00\00\03\00\00\00")
  (data (i32.const 32) "note")
  (func $show (result i32) (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
  (func $copy (export "copy") (param $fd i32) (result i32)
    (drop (call $read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)))
    (call $show))
  (func (export "argument") (result i32)
    (drop (call $args (i32.const 64) (i32.const 128)))
    (call $show))
  (func (export "variable") (result i32)
    (drop (call $environ (i32.const 64) (i32.const 128)))
    (call $show))
  (func (export "open") (param $flags i32) (result i32) (local $errno i32)
    (local.set $errno
      (call $open (i32.const 3) (i32.const 0) (i32.const 32) (i32.const 4) (local.get $flags)
        (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 16)))
    (if (result i32) (local.get $errno)
      (then (local.get $errno))
      (else (call $copy (i32.load (i32.const 16))))))
  (func (export "_start") (call $exit (i32.const 5)))
)";

TEST_P(Wasi, AGuestSeesWhatItsOptionsName) {
  const TempDir folder;
  const std::string note = folder.write("note", "abc");
  std::string output;
  backstop_wasi_options_t* options = backstop_wasi_options_new();
  ASSERT_TRUE(backstop_wasi_add_argument(options, "arg"));
  ASSERT_TRUE(backstop_wasi_add_variable(options, "K", "v"));
  ASSERT_TRUE(backstop_wasi_set_input(options, "i\0n", 3));
  ASSERT_TRUE(backstop_wasi_add_directory(options, folder.path().c_str(), "/data", true));
  ASSERT_TRUE(backstop_wasi_set_output(options, BACKSTOP_STDOUT, append_output, &output));
  ASSERT_TRUE(backstop_linker_add_wasi(linker, options));
  backstop_wasi_options_delete(options);

  const wasm_instance_t* instance = instantiate(wasi_guest);
  EXPECT_EQ(result_of(instance, "argument").of.i32, 0);
  EXPECT_EQ(result_of(instance, "variable").of.i32, 0);
  EXPECT_EQ(result_of(instance, "open", {i32(0)}).of.i32, 0);
  EXPECT_EQ(result_of(instance, "copy", {i32(BACKSTOP_STDIN)}).of.i32, 0);
  EXPECT_EQ(output, std::string("argK=vabci\0n", 12));
  constexpr int32_t truncate = 8;
  EXPECT_NE(result_of(instance, "open", {i32(truncate)}).of.i32, 0);
  EXPECT_EQ(read_file(note), "abc");

  int status = 0;
  EXPECT_EQ(keep(backstop_run_command(instance, &status)), nullptr);
  EXPECT_EQ(status, 5);
}

TEST_P(Wasi, ByDefaultAGuestHasNoFiles) {
  ASSERT_TRUE(backstop_linker_add_wasi(linker, nullptr));
  constexpr int32_t bad_descriptor = 8;
  EXPECT_EQ(result_of(instantiate(wasi_guest), "open", {i32(0)}).of.i32, bad_descriptor);
}

TEST_P(Wasi, StreamsCanBeTheHostsDescriptors) {
  const TempDir folder;
  const int input = open(folder.write("in", "xyz").c_str(), O_RDONLY);
  const int output = open(folder.write("out", "").c_str(), O_WRONLY);
  auto* options = keep(backstop_wasi_options_new(), backstop_wasi_options_delete);
  ASSERT_TRUE(backstop_wasi_set_descriptor(options, BACKSTOP_STDIN, input));
  ASSERT_TRUE(backstop_wasi_set_descriptor(options, BACKSTOP_STDOUT, output));
  ASSERT_TRUE(backstop_linker_add_wasi(linker, options));
  result_of(instantiate(wasi_guest), "copy", {i32(BACKSTOP_STDIN)});
  EXPECT_EQ(read_file(folder.path("out")), "xyz");
  delete_store();
  EXPECT_EQ(close(input) | close(output), 0);
}

TEST_P(Wasi, AReactorIsInitialized) {
  const wasm_instance_t* reactor = instantiate(R"(
    (global $ready (mut i32) (i32.const 0))
    (func (export "_initialize") (global.set $ready (i32.const 1)))
    (func (export "ready") (result i32) (global.get $ready))
  )");
  EXPECT_EQ(keep(backstop_initialize_reactor(reactor)), nullptr);
  EXPECT_EQ(result_of(reactor, "ready").of.i32, 1);
  int status = 0;
  EXPECT_THAT(message_of(keep(backstop_run_command(reactor, &status))),
              testing::HasSubstr("_start"));
}

TEST_P(Wasi, BadOptionsAreRefused) {
  const TempDir folder;
  auto* options = keep(backstop_wasi_options_new(), backstop_wasi_options_delete);
  EXPECT_REFUSED(backstop_wasi_add_variable(options, "A=B", "c"), "'='");
  EXPECT_REFUSED(backstop_wasi_set_descriptor(options, BACKSTOP_STDOUT, -1), "no descriptor");
  EXPECT_REFUSED(backstop_wasi_set_output(options, BACKSTOP_STDIN, append_output, nullptr),
                 "0 is no output stream");
  backstop_wasi_add_directory(options, folder.path("absent").c_str(), nullptr, false);
  EXPECT_REFUSED(backstop_linker_add_wasi(linker, options), "absent");
  EXPECT_REFUSED(backstop_load_program(store, folder.path("absent.js").c_str()), "absent.js");
}

TEST_P(Wasi, TheEmscriptenHostRunsAProgram) {
  const TempDir folder;
  const std::string path = folder.write("program.wat", wasi_guest);
  const auto* module = keep(backstop_load_program(store, path.c_str()), wasm_module_delete);
  const auto* host =
      keep(backstop_linker_add_emscripten(linker, module, nullptr), backstop_emscripten_delete);
  int status = 0;
  EXPECT_EQ(keep(backstop_emscripten_run(host, instantiate(module), &status)), nullptr);
  EXPECT_EQ(status, 5);

  wasm_byte_vec_t serialized;
  wasm_module_serialize(module, &serialized);
  EXPECT_REFUSED(serialized.size, "loaded by its path");
}

TEST_P(Wasi, AGuestsLongjmpMustPassACallback) {
  const wasm_instance_t* instance = nullptr;
  bool passes_on = true;
  define("nested", {}, {}, [&](auto*, auto*) {
    const wasm_trap_t* jump = call(instance, "jump").trap;
    return passes_on ? wasm_trap_copy(jump) : nullptr;
  });
  const wasm_module_t* module = module_of(R"(
    (import "env" "__c_longjmp" (tag $longjmp (param i32)))
    (import "host" "nested" (func $nested))
    (memory (export "memory") 1)
    (func (export "jump") (throw $longjmp (i32.const 16)))
    (func (export "run") (result i32)
      (try (result i32)
        (do (call $nested) (i32.const 0))
        (catch $longjmp)))
  )");
  keep(backstop_linker_add_emscripten(linker, module, nullptr), backstop_emscripten_delete);
  instance = instantiate(module);
  EXPECT_EQ(result_of(instance, "run").of.i32, 16);
  passes_on = false;
  EXPECT_THAT(message_of(call(instance, "run").trap), testing::HasSubstr("longjmp"));
}

// The plug-in of tests/emscripten/embedding_test.cpp, in builds that those tests make too.
class CppPlugin : public CApi {
 protected:
  void SetUp() override {
    BACKSTOP_REQUIRE(find_tool("emscripten", "emcc"), "scripts/test installs Emscripten");
  }

  const wasm_instance_t* load(const std::vector<std::string>& build) {
    const std::string path = build_library("plugin.cpp", build);
    const auto* module = keep(backstop_load_program(store, path.c_str()), wasm_module_delete);
    const auto* host =
        keep(backstop_linker_add_emscripten(linker, module, nullptr), backstop_emscripten_delete);
    const wasm_instance_t* plugin = instantiate(module);
    EXPECT_EQ(keep(backstop_emscripten_initialize(host, plugin)), nullptr);
    EXPECT_EQ(keep(backstop_emscripten_run_events(host, plugin)), nullptr);
    return plugin;
  }
};

INSTANTIATE_TEST_SUITE_P(, CppPlugin, testing::ValuesIn(c_tiers()), c_tier_name);

TEST_P(CppPlugin, ItsExceptionsAreReadReleasedAndPassedThroughCallbacks) {
  const wasm_instance_t* plugin = nullptr;
  define("callback", {}, {},
         [&](auto*, auto*) { return wasm_trap_copy(call(plugin, "fail", {i32(4)}).trap); });
  const std::vector<std::vector<std::string>> builds{
      {"invoke", "js"},
      {"exnref", "wasm", "-Wl,--export=__cxa_begin_catch,--export=__cxa_end_catch"}};
  for (const std::vector<std::string>& build : builds) {
    SCOPED_TRACE(build[0]);
    plugin = load(build);
    const wasm_trap_t* trap = call(plugin, "fail", {i32(7)}).trap;
    wasm_message_t type_name;
    wasm_message_t what;
    ASSERT_TRUE(backstop_cpp_exception(plugin, trap, &type_name, &what));
    EXPECT_EQ(take_message(type_name), "(anonymous namespace)::PluginError");
    EXPECT_EQ(take_message(what), "code 7");
    wasm_message_t report;
    ASSERT_TRUE(backstop_describe(plugin, trap, &report));
    EXPECT_THAT(take_message(report), testing::HasSubstr("code 7"));

    EXPECT_EQ(result_of(plugin, "live_errors").of.i32, 1);
    EXPECT_TRUE(backstop_release_cpp_exception(plugin, trap));
    EXPECT_EQ(result_of(plugin, "live_errors").of.i32, 0);
    EXPECT_REFUSED(backstop_release_cpp_exception(plugin, trap), "has been released");
    EXPECT_EQ(result_of(plugin, "catch_from_callback").of.i32, 4);

    const wasm_trap_t* plain = call(plugin, "fail", {i32(0)}).trap;
    EXPECT_REFUSED(backstop_cpp_exception(plugin, plain, &type_name, &what), "not an exception");
    ASSERT_TRUE(backstop_describe(nullptr, plain, &report));
    EXPECT_THAT(take_message(report), testing::HasSubstr("unreachable"));
  }
}

}  // namespace
}  // namespace backstop::test
