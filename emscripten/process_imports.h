// The imports that are host functions here, system calls apart: exit and abort, the heap, clocks
// and the console.
#pragma once

#include <backstop/linker.h>
#include <backstop/wasi.h>

#include <string_view>

namespace backstop::emscripten {

// The message of a trap begins with this when the guest has ended itself abnormally.
inline constexpr std::string_view abort_prefix = "aborted";

struct HeapPolicy {
  // End the program when the heap cannot grow, rather than let malloc return null.
  bool aborts_without_memory;
};

// Adds a resolver for Emscripten's own `env` imports.
void add_process_imports(Linker& linker, const Wasi& wasi, HeapPolicy heap);

// Adds a resolver for what any LLVM toolchain may leave to the host: its two tags, and whatever
// substitute bodies import.
void add_unwinding_imports(Linker& linker);

}  // namespace backstop::emscripten
