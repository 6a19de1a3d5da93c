// Turns the text format into binary modules for tests. Neither assembler validates, so a test can
// build an invalid module. Both throw std::runtime_error with the assembler's message.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/support/environment.h"

namespace backstop::test {

/// Assembles with libwabt, keeping $names in the name section. It knows no GC types.
std::vector<uint8_t> wat_to_wasm(std::string_view text);

/// Assembles with binaryen's wasm-as, which knows GC, but may reorder and drop unreachable code.
std::vector<uint8_t> gc_wat_to_wasm(std::string_view text);

bool wat_has_exnref();
bool wat_has_gc();

}  // namespace backstop::test

/// Begins a test whose text uses try_table, throw_ref or exnref.
#define BACKSTOP_REQUIRE_EXNREF_TEXT()                 \
  BACKSTOP_REQUIRE(::backstop::test::wat_has_exnref(), \
                   "this libwabt cannot parse try_table: scripts/test builds with wabt 1.0.40")

/// Begins a test that calls gc_wat_to_wasm.
#define BACKSTOP_REQUIRE_GC_TEXT()                 \
  BACKSTOP_REQUIRE(::backstop::test::wat_has_gc(), \
                   "binaryen's wasm-as was not found: scripts/test installs it")
