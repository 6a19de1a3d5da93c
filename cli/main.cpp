#include <backstop/error.h>
#include <backstop/thread.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <new>

#include "cli/options.h"
#include "cli/report.h"
#include "cli/run.h"
#include "cli/status.h"

namespace backstop::cli {
namespace {

// The main thread's stack cannot grow past its ulimit, so --max-stack gets a thread of its own.
int run_with_enough_stack(const Options& options) {
  constexpr uint64_t room_for_the_host = uint64_t{2} << 20U;
  const uint64_t max_stack = options.limits.max_stack;
  if (max_stack == StoreLimits::default_max_stack) {
    return run(options);
  }
  // The sum may wrap around.
  const uint64_t stack_size = std::max(max_stack, max_stack + room_for_the_host);
  int status = status::success;
  bool has_started = false;
  try {
    run_with_stack(stack_size, [&] {
      has_started = true;
      status = run(options);
    });
  } catch (const ResourceError& error) {
    if (has_started) {
      throw;
    }
    throw CommandLineError{fmt::format("--max-stack: {}", error.what())};
  }
  return status;
}

// Otherwise the next file to be opened would take the number, and the guest's stream with it. Each
// is opened in the wrong direction, so that using it still fails with EBADF.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

int main(std::span<const char* const> arguments) {
  occupy_closed_streams();
  try {
    const std::optional<Options> options = parse_command_line(arguments);
    const int status = options ? run_with_enough_stack(*options) : status::success;
    flush_stdout();
    return status;
  } catch (const CommandLineError& error) {
    report(fmt::format("{}\nSee wasm-run --help.", error.what()));
    return status::bad_command_line;
  } catch (const std::bad_alloc&) {
    write_to_stderr("wasm-run: out of memory\n");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return status::bad_module;
}

}  // namespace
}  // namespace backstop::cli

int main(int argc, char** argv) {
  return backstop::cli::main({argv, static_cast<size_t>(argc)});
}
