// Fills and copies are the instructions whose cost the guest chooses, so they notice interruption.
#include <fmt/core.h>

#include <cstring>
#include <numeric>
#include <vector>

#include "tests/api/fixture.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

BACKSTOP_SUITE_ON_EVERY_TIER(BulkOperations);

TEST_P(BulkOperations, NoticeAnInterruptionWithoutALoop) {
  linker.define("host", "interrupt", [this] { store.interrupter().interrupt(); });
  for (const char* operation : {"memory.fill (i32.const 0) (i32.const 1) (i32.const 60000)",
                                "memory.copy (i32.const 0) (i32.const 1) (i32.const 60000)",
                                "memory.init $bytes (i32.const 0) (i32.const 0) (i32.const 3)",
                                "table.init $functions (i32.const 0) (i32.const 0) (i32.const 1)",
                                "table.fill (i32.const 0) (ref.null func) (i32.const 900)",
                                "table.copy (i32.const 0) (i32.const 1) (i32.const 900)"}) {
    const Instance instance = instantiate(fmt::format(R"(
      (import "host" "interrupt" (func $interrupt))
      (memory 1)
      (table 1000 funcref)
      (data $bytes "abc")
      (elem $functions func $interrupt)
      (func (export "run") (call $interrupt) (try (do ({})) (catch_all)) unreachable))",
                                                      operation));
    EXPECT_EQ(trap_of(instance.func("run").try_call()).kind(), TrapKind::interrupted) << operation;
  }
}

TEST_P(BulkOperations, OnArraysNoticeAnInterruptionWithoutALoop) {
  BACKSTOP_REQUIRE_GC_TEXT();
  linker.define("host", "interrupt", [this] { store.interrupter().interrupt(); });
  for (const char* operation :
       {"drop (array.new_default $bytes (i32.const 900))",
        "drop (array.new_data $bytes $data (i32.const 0) (i32.const 3))",
        "drop (array.new_elem $functions $elements (i32.const 0) (i32.const 1))",
        "array.fill $bytes (global.get $bytes) (i32.const 0) (i32.const 1) (i32.const 900)",
        R"(array.copy $bytes $bytes
           (global.get $bytes) (i32.const 0) (global.get $bytes) (i32.const 1) (i32.const 900))",
        R"(array.init_data $bytes $data
           (global.get $bytes) (i32.const 0) (i32.const 0) (i32.const 3))",
        R"(array.init_elem $functions $elements
           (global.get $functions) (i32.const 0) (i32.const 0) (i32.const 1))"}) {
    const std::string text = fmt::format(R"((module
      (type $bytes (array (mut i8)))
      (type $functions (array (mut funcref)))
      (import "host" "interrupt" (func $interrupt))
      (global $bytes (ref $bytes) (array.new_default $bytes (i32.const 1000)))
      (global $functions (ref $functions) (array.new_default $functions (i32.const 1000)))
      (data $data "abc")
      (elem $elements func $interrupt)
      (func (export "run") (call $interrupt) (try (do ({})) (catch_all)) unreachable)))",
                                         operation);
    const Instance instance = linker.instantiate(Module::from_bytes(engine, gc_wat_to_wasm(text)));
    EXPECT_EQ(trap_of(instance.func("run").try_call()).kind(), TrapKind::interrupted) << operation;
  }
}

TEST_P(BulkOperations, OfAnInstantiationLeaveAnInterruptionPending) {
  store.interrupter().interrupt();
  const Instance instance = instantiate(R"(
    (memory (export "memory") 1)
    (table 1 funcref)
    (elem (i32.const 0) $run)
    (data (i32.const 0) "a")
    (data (i32.const 1) "b")
    (func $run (export "run")))");
  EXPECT_EQ(instance.memory("memory").bytes()[1], 'b');
  EXPECT_EQ(trap_of(instance.func("run").try_call()).kind(), TrapKind::interrupted);
}

// The sizes are past that of the pieces in which the work is done.
TEST_P(BulkOperations, AreWholeWhenTheyAreLarge) {
  constexpr uint32_t size = 70'000'001;
  const Instance instance = instantiate(R"(
    (memory (export "memory") 1100)
    (func (export "copy") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2)))
    (func (export "fill") (param i32 i32 i32) (memory.fill (local.get 0) (local.get 1) (local.get 2))))");
  const std::span<uint8_t> memory = instance.memory("memory").bytes();
  // A pattern whose period is prime, so that a misplaced piece shows.
  constexpr size_t period = 251;
  std::iota(memory.begin(), memory.begin() + period, 0);
  for (size_t filled = period; filled < memory.size(); filled *= 2) {
    std::memcpy(&memory[filled], memory.data(), std::min(filled, memory.size() - filled));
  }
  std::vector<uint8_t> expected(memory.begin(), memory.end());

  for (const auto& [to, from] : {std::pair{7, 0}, std::pair{3, 100}}) {
    instance.func("copy").call({to, from, size});
    std::memmove(&expected[to], &expected[from], size);
    EXPECT_EQ(std::memcmp(memory.data(), expected.data(), memory.size()), 0) << to;
  }
  instance.func("fill").call({5, 255, size});
  std::memset(&expected[5], 255, size);
  EXPECT_EQ(std::memcmp(memory.data(), expected.data(), memory.size()), 0);
}

}  // namespace
}  // namespace backstop::test
