// A guest's view of its own call stack, for __builtin_return_address, the sanitizers and logging.
//
// A *pc* is an offset in the main module's binary, as under Node. A frame of a side module has a
// pc with the top bit set, of which nothing more is known.
#pragma once

#include <backstop/backtrace.h>

#include <cstdint>
#include <string>
#include <vector>

namespace backstop::emscripten {

// What one thread keeps between such calls.
struct CallStacks {
  // The pcs at the last emscripten_stack_snapshot, from its caller's caller on.
  std::vector<uint32_t> snapshot;
  // Each is a string in the guest's heap, which the next answer replaces.
  uint64_t function_name = 0;
  uint64_t file_name = 0;
};

// A line such as "    at main (a.c:3:5)" for each frame, with no line break at the end.
std::string describe_call_stack(const Backtrace& backtrace, bool with_folders);

// The flags of emscripten_log and emscripten_get_callstack.
namespace log_flag {
inline constexpr int32_t warning_or_error = 2 | 4;
inline constexpr int32_t any_stack = 8 | 16;
inline constexpr int32_t no_paths = 64;
}  // namespace log_flag

}  // namespace backstop::emscripten
