// What a store records when a call ends in a trap, an exit or a host's C++ exception.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "runtime/module/indices.h"
#include "runtime/module/trap_kind.h"

namespace backstop::rt {

class Instance;

// A guest's threads count from 1, in the order of their creation.
enum class ThreadNumber : uint32_t {};
inline constexpr ThreadNumber main_thread{0};

struct Frame {
  const Instance* instance;
  FunctionIndex function;
  CodeOffset offset;
};

// Innermost first, without the frames of substitute bodies.
struct Backtrace {
  std::vector<Frame> frames;
  // How many frames were dropped before frames[gap_position].
  uint64_t gap_length = 0;
  uint32_t gap_position = 0;
  ThreadNumber thread = main_thread;
};

struct Abort {
  enum class Cause : uint8_t { trap, exit, host_exception };

  Cause cause = Cause::trap;
  TrapKind trap = TrapKind::none;
  std::string message;  // For TrapKind::host.
  std::string detail;   // What the trap was about, where that is known.
  Backtrace backtrace;
  int exit_status = 0;
  std::exception_ptr host_exception;
};

}  // namespace backstop::rt
