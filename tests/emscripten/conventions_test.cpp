// Conventions of releases and toolchains that are not installed, and modules that break them, all
// written by hand.

#include <backstop/emscripten.h>
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "emscripten/program/script.h"
#include "tests/api/fixture.h"
#include "tests/support/files.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::StartsWith;

class Conventions : public OnEveryTier {
 protected:
  Instance host(std::string_view fields) {
    const Module module = Module::from_text(engine, fmt::format("(module {})", fields));
    emscripten = add_emscripten(linker, module, {.arguments = {"program", "x"}});
    return linker.instantiate(module);
  }

  static std::string report(const Instance& instance, std::string_view function) {
    return describe(instance, instance.func(function).try_call().failure());
  }

  std::optional<Emscripten> emscripten;
};

INSTANTIATE_TEST_SUITE_P(, Conventions, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(Conventions, InvokeWithTheNamesOfOlderReleases) {
  const Instance instance = host(R"(
    (import "env" "invoke_ji" (func $invoke (param i32 i32) (result i64)))
    (import "env" "emscripten_longjmp" (func $longjmp (param i32 i32)))
    (memory 1)
    (global $threw (export "threw") (mut i32) (i32.const 0))
    (global $value (export "value") (mut i32) (i32.const 0))
    (global $sp (mut i32) (i32.const 4096))
    (table funcref (elem $callee))
    (func (export "stackSave") (result i32) (global.get $sp))
    (func (export "setThrew") (param i32 i32)
      (br_if 0 (global.get $threw))
      (global.set $threw (local.get 0))
      (global.set $value (local.get 1)))
    (func $callee (param $target i32) (result i64)
      (if (local.get $target)
        (then (global.set $sp (i32.const 16)) (call $longjmp (local.get $target) (i32.const 0))))
      (i64.const 0x100000000))
    (func (export "run") (param i32) (result i64 i32)
      (call $invoke (i32.const 0) (local.get 0))
      (global.get $sp)))");
  const Func run = instance.func("run");
  EXPECT_THAT(run.call({0}), ElementsAre(Value{int64_t{1} << 32}, Value{4096}));
  EXPECT_EQ(instance.global("threw").get(), Value{0});
  EXPECT_THAT(run.call({64}), ElementsAre(Value{int64_t{0}}, Value{4096}));
  EXPECT_EQ(instance.global("threw").get(), Value{64});
  EXPECT_EQ(instance.global("value").get(), Value{1});
}

TEST_P(Conventions, InvokeLetsTrapsExitAndOtherTagsPass) {
  const Instance instance = host(R"(
    (import "env" "invoke_v" (func $invoke (param i32)))
    (import "env" "exit" (func $exit (param i32)))
    (memory 1)
    (tag $other)
    (table funcref (elem $traps $exits $throws $recurses))
    (func (export "setThrew") (param i32 i32))
    (func $traps unreachable)
    (func $exits (call $exit (i32.const 9)))
    (func $throws (throw $other))
    (func $recurses (call $invoke (i32.const 3)))
    (func $run (export "run") (param i32) (call $invoke (local.get 0))))");
  const auto run = instance.func<void(int32_t)>("run");
  EXPECT_THAT(names_in(trap_of(run.try_call(0)).backtrace()), ElementsAre("traps", "run"));
  EXPECT_THROW(run(1), Exit);
  EXPECT_THROW(run(2), Exception);
  EXPECT_EQ(trap_of(run.try_call(3)).kind(), TrapKind::stack_exhausted);
  EXPECT_EQ(trap_of(run.try_call(4)).kind(), TrapKind::undefined_element);
}

TEST_P(Conventions, ProgramWithTheHelpersOfOlderReleases) {
  const Instance instance = host(R"(
    (import "env" "emscripten_memcpy_big" (func $copy (param i32 i32 i32) (result i32)))
    (import "env" "emscripten_memcpy_js" (func $copy_js (param i32 i32 i32)))
    (import "env" "setTempRet0" (func $set (param i32)))
    (import "env" "getTempRet0" (func $get (result i32)))
    (memory 1)
    (func (export "__wasm_call_ctors") (call $set (i32.const 1000)))
    (func (export "stackAlloc") (param i32) (result i32) (i32.const 512))
    (func (export "main") (param $argc i32) (param $argv i32) (result i32)
      (call $copy_js (i32.const 8) (i32.load offset=4 (local.get $argv)) (i32.const 2))
      (i32.load8_u (call $copy (i32.const 16) (i32.const 8) (i32.const 2)))
      (i32.add (call $get))
      (i32.add (local.get $argc))))");
  EXPECT_EQ(emscripten->run(instance), 'x' + 1000 + 2);
}

TEST_P(Conventions, TimeByPointerIsNotTakenForTwoHalves) {
  EXPECT_NO_THROW(host(R"((import "env" "_gmtime_js" (func (param i32 i32)))
                          (memory 1) (func (export "__wasm_call_ctors")))"));
}

TEST_P(Conventions, TimeInHalvesKeepsItsHighHalf) {
  const Instance instance = host(R"(
    (import "env" "_gmtime_js" (func $split (param i32 i32 i32)))
    (import "env" "_timegm_js" (func $join (param i32) (result i32)))
    (import "env" "getTempRet0" (func $high (result i32)))
    (memory 1)
    (func (export "__wasm_call_ctors"))
    (func (export "round_trip") (result i32 i32)
      (call $split (i32.const -7) (i32.const 2) (i32.const 64))
      (call $join (i32.const 64))
      (call $high)))");
  EXPECT_THAT(instance.func("round_trip").call(), ElementsAre(Value{-7}, Value{2}));
}

TEST_P(Conventions, InvokeInHalvesNeedsNoDynCall) {
  const Instance instance = host(R"(
    (import "env" "invoke_jj" (func $invoke (param i32 i32 i32) (result i32)))
    (import "env" "getTempRet0" (func $high (result i32)))
    (memory 1)
    (table funcref (elem $next))
    (func $next (param i64) (result i64) (i64.add (local.get 0) (i64.const 1)))
    (func (export "setThrew") (param i32 i32))
    (func (export "run") (result i32 i32)
      (call $invoke (i32.const 0) (i32.const -1) (i32.const 4))
      (call $high)))");
  EXPECT_THAT(instance.func("run").call(), ElementsAre(Value{0}, Value{5}));
}

TEST_P(Conventions, TheSnapshotBeforePreview1HasItsOwnNumbers) {
  const TempDir folder;
  folder.write("file", "12345");
  add_wasi(linker, {.directories = {{folder.path()}}});
  const Instance instance = instantiate(R"(
    (import "wasi_unstable" "path_open"
      (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
    (import "wasi_unstable" "fd_seek" (func $seek (param i32 i64 i32 i32) (result i32)))
    (import "wasi_unstable" "fd_filestat_get" (func $stat (param i32 i32) (result i32)))
    (memory 1)
    (data (i32.const 0) "file")
    (func (export "run") (result i64 i64) (local $end i32)
      (local.set $end (i32.const 1))
      (drop (call $open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 4) (i32.const 0)
                        (i64.const 0x200026) (i64.const 0) (i32.const 0) (i32.const 8)))
      (drop (call $seek (i32.load (i32.const 8)) (i64.const -1) (local.get $end) (i32.const 16)))
      (drop (call $stat (i32.load (i32.const 8)) (i32.const 32)))
      (i64.load (i32.const 16))
      (i64.load offset=24 (i32.const 32))))");
  EXPECT_THAT(instance.func("run").call(), ElementsAre(Value{int64_t{4}}, Value{int64_t{5}}));
}

TEST_P(Conventions, SetjmpOfClangBeforeVersion19) {
  const Instance instance = host(R"(
    (import "env" "saveSetjmp" (func $save (param i32 i32 i32 i32) (result i32)))
    (import "env" "testSetjmp" (func $test (param i32 i32 i32) (result i32)))
    (import "env" "getTempRet0" (func $get (result i32)))
    (import "env" "__wasm_longjmp" (func $longjmp (param i32 i32)))
    (import "env" "__c_longjmp" (tag $jump (param i32)))
    (memory 1)
    (func (export "run") (param $asking_table i32) (result i32 i32 i32 i32) (local $payload i32)
      (call $save (i32.const 64) (i32.const 5) (i32.const 256) (i32.const 4))
      (call $get)
      (try (do (call $longjmp (i32.const 64) (i32.const -3))) (catch $jump (local.set $payload)))
      (call $test (i32.load (i32.load (local.get $payload))) (local.get $asking_table) (i32.const 4))
      (i32.load offset=4 (local.get $payload))))");
  const Func run = instance.func("run");
  EXPECT_THAT(run.call({256}), ElementsAre(Value{256}, Value{4}, Value{5}, Value{-3}));
  EXPECT_THAT(run.call({512}), ElementsAre(Value{256}, Value{4}, Value{0}, Value{-3}));
}

TEST_P(Conventions, OnlyAStackPointerIsRestored) {
  const auto after_trap = [&](std::string_view global, std::string_view export_name) {
    const Instance instance = host(fmt::format(R"(
      (memory 1)
      (global i32 (i32.const 32))
      {}
      (func (export "{}"))
      (func (export "fail") (global.set 1 (i32.const 7)) unreachable)
      (func (export "get") (result i32) (global.get 1)))",
                                               global, export_name));
    EXPECT_THROW(instance.func("fail").call(), Trap);
    return instance.func<int32_t()>("get")();
  };
  EXPECT_EQ(after_trap(R"((global (export "__stack_pointer") (mut i32) (i32.const 1)))", "f"), 1);
  EXPECT_EQ(after_trap("(global $__stack_pointer (mut i32) (i32.const 1))", "f"), 1);
  EXPECT_EQ(after_trap("(global (mut i32) (i32.const 64))", "_initialize"), 64);
  EXPECT_EQ(after_trap("(global (mut i32) (i32.const 0))", "_initialize"), 7);
  EXPECT_EQ(after_trap("(global (mut i32) (i32.const 64))", "f"), 7);
}

TEST_P(Conventions, RefusesWithTheCause) {
  EXPECT_ERROR(LinkError, host(R"(
    (import "env" "__cxa_allocate_exception" (func (param i32) (result i32))) (memory 1))"),
               "--export=malloc");
  EXPECT_ERROR(LinkError, host(R"(
    (import "env" "invoke_v" (func (param i32))) (memory 1) (table 1 funcref)
    (func (export "setThrew")))"),
               "--export=setThrew");
  EXPECT_ERROR(LinkError, host(R"(
    (import "env" "__wasm_longjmp" (func (param i32 i32))) (memory 1)
    (tag (param i32)) (tag (param i32)))"),
               "--export=__c_longjmp");
  EXPECT_ERROR(LinkError, host(R"((import "env" "__cxa_throw" (func (param f32))) (memory 1))"),
               "__cxa_throw");
  EXPECT_ERROR(LinkError, host(R"((import "env" "_wasmfs_node_open" (func))
                                  (func (export "__wasm_call_ctors")))"),
               "-sWASMFS");
}

TEST_P(Conventions, SixtyFourBitGuests) {
  const Instance instance = host(R"(
    (import "env" "__throw_exception_with_stack_trace" (func $throw (param i64)))
    (import "env" "emscripten_notify_memory_growth" (func (param i64)))
    (memory i64 1)
    (tag (export "__cpp_exception") (param i64))
    (func (export "run") (call $throw (i64.const 8))))");
  EXPECT_THAT(report(instance, "run"), HasSubstr("__cpp_exception and payload (i64 8)"));
  EXPECT_ERROR(LinkError, host(R"((import "env" "invoke_v" (func (param i64))) (memory i64 1))"),
               "need the types and the table that emcc gives them");
}

TEST_P(Conventions, AReleaseThatIsTooOldIsNamed) {
  EXPECT_ERROR(LinkError, host(R"((import "env" "__sys_rmdir" (func (param i32) (result i32))))"),
               "older than 3.1.6");
}

TEST_P(Conventions, LibraryFromWasiLibcKeepsItsDirectories) {
  const TempDir folder;
  const Module module = Module::from_text(engine, R"((module
    (import "wasi_snapshot_preview1" "fd_prestat_get" (func $get (param i32 i32) (result i32)))
    (memory 1)
    (global $error (export "error") (mut i32) (i32.const -1))
    (func (export "__wasm_call_ctors")
      (global.set $error (call $get (i32.const 3) (i32.const 0))))))");
  const Emscripten library = add_emscripten(linker, module, {.directories = {{folder.path()}}});
  const Instance instance = linker.instantiate(module);
  library.initialize(instance);
  EXPECT_EQ(instance.global("error").get(), Value{0});
}

TEST_P(Conventions, LeavesOtherModulesImportsAlone) {
  EXPECT_ERROR(LinkError, host(R"((import "env" "exit" (func (param i32))) (memory 1))"), "exit");
}

TEST_P(Conventions, EmbeddersDefinitionReplacesARefusal) {
  linker.define("env", "emscripten_asm_const_int", [](int32_t, int32_t, int32_t) { return 5; });
  const Instance instance = host(R"(
    (func (export "f") (import "env" "emscripten_asm_const_int") (param i32 i32 i32) (result i32)))");
  EXPECT_THAT(instance.func("f").call({0, 0, 0}), ElementsAre(Value{5}));
}

TEST_P(Conventions, ReportsOtherTagsWithTheirPayload) {
  const Instance instance = host(R"(
    (memory 1)
    (tag (export "oops") (param i32 f64))
    (tag (param i32))
    (func $named (export "named") (throw 0 (i32.const -1) (f64.const 0.5)))
    (func (export "wild") (throw 1 (i32.const -4))))");
  EXPECT_THAT(report(instance, "named"),
              StartsWith("uncaught exception with tag oops and payload (i32 -1, f64 0.5)\n"
                         "  #0 named at "));
  EXPECT_THAT(report(instance, "wild"),
              StartsWith("uncaught exception with tag 1 and payload (i32 -4)\n"));
}

TEST_P(Conventions, ForgedTypeInformationEndsInAReport) {
  // The type_info at 256 is its own base class, and its name has a control character.
  const Instance instance = host(R"(
    (import "env" "__cxa_throw" (func $throw (param i32 i32 i32)))
    (memory 1)
    (data (i32.const 256) "\10\01\00\00" "\40\01\00\00" "\00\01\00\00" "\20\01\00\00")
    (data (i32.const 292) "\50\01\00\00")
    (data (i32.const 320) "odd\07")
    (data (i32.const 336) "N10__cxxabiv120__si_class_type_infoE")
    (func (export "circular") (call $throw (i32.const 1024) (i32.const 256) (i32.const 0)))
    (func (export "wild") (call $throw (i32.const 1024) (i32.const -8) (i32.const 0))))");
  EXPECT_THAT(report(instance, "circular"), StartsWith("uncaught C++ exception odd\\x07\n"));
  EXPECT_THAT(report(instance, "wild"), HasSubstr("payload (i32 1024)"));
}

TEST_P(Conventions, MisusedHandlersAbort) {
  const Instance instance = host(R"(
    (func (export "rethrow") (import "env" "__cxa_rethrow"))
    (func (export "end") (import "env" "__cxa_end_catch"))
    (memory 1)
    (func (export "__cxa_decrement_exception_refcount") (param i32)))");
  EXPECT_THAT(report(instance, "rethrow"), StartsWith("aborted: `throw;` with no exception"));
  EXPECT_THAT(report(instance, "end"), StartsWith("aborted: catch handlers are unbalanced"));
}

TEST(Script, ReadsTheLayoutOfOlderReleases) {
  const emscripten::Script script{"old.js", R"(
    var asmLibraryArg = {
      /** @export */ "a": ___cxa_throw, // A comment.
      "m": wasmMemory || Module["wasmMemory"],
      'b' : invoke_vi,
    };
    wasmMemory = Module["asm"]["c"];
    addOnInit(Module["asm"]["d"]);
    var stackSave = Module["stackSave"] = function() {
      return (stackSave = Module["stackSave"] = Module["asm"]["e"]).apply(null, arguments);
    };)"};
  EXPECT_THAT(script.import_names(), ElementsAre(Pair("a", "__cxa_throw"), Pair("b", "invoke_vi"),
                                                 Pair("m", "wasmMemory")));
  EXPECT_THAT(
      script.export_names(),
      ElementsAre(Pair("c", "wasmMemory"), Pair("d", "__wasm_call_ctors"), Pair("e", "stackSave")));
}

TEST(Script, FindsNothingInTextThatIsCutOff) {
  for (const char* text : {"", "wasmImports", "wasmImports={a", "wasmImports=/*", "wasmExports[\"",
                           "=wasmExports[\"a\"]"}) {
    const emscripten::Script script{"cut.js", text};
    EXPECT_THAT(script.import_names(), IsEmpty()) << text;
    EXPECT_THAT(script.export_names(), IsEmpty()) << text;
  }
}

}  // namespace
}  // namespace backstop::test
