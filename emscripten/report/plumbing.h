// The frames of the C and C++ libraries that one encoding has in the module and another imports.
// Reports leave them out, so that they read the same in each.
#pragma once

#include <backstop/backtrace.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace backstop::emscripten {

inline bool is_plumbing(const Frame& frame) {
  constexpr auto names = std::to_array<std::string_view>(
      {"_Unwind_RaiseException", "__cxa_throw", "__cxa_rethrow", "__cxa_rethrow_primary_exception",
       "__wasm_longjmp", "emscripten_longjmp", "__clang_call_terminate"});
  return std::ranges::count(names, frame.function_name) != 0;
}

inline void drop_innermost(Backtrace& backtrace, size_t count) {
  backtrace.frames.erase(backtrace.frames.begin(),
                         backtrace.frames.begin() + static_cast<ptrdiff_t>(count));
  backtrace.omitted_before -= std::min(backtrace.omitted_before, count);
}

// Returns how many there were.
inline size_t drop_plumbing(Backtrace& backtrace) {
  const size_t count =
      std::ranges::find_if_not(backtrace.frames, is_plumbing) - backtrace.frames.begin();
  drop_innermost(backtrace, count);
  return count;
}

}  // namespace backstop::emscripten
