#include "tiering/policies/perf_map.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <string>

#include "jit/code/target.h"
#include "runtime/module/printable.h"

namespace backstop::tiering {
namespace {

void write_line(int map, std::span<const uint8_t> code, std::string_view name) {
  const std::string line =
      fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.data()), code.size(), name);
  [[maybe_unused]] const ssize_t written = write(map, line.data(), line.size());
}

// The name is predictable and the folder shared, so it must not be anyone else's file.
int create_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  const int map =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  write_line(map, jit::target::stub_code(), "backstop stubs");
  return map;
}

}  // namespace

void add_to_perf_map(std::span<const uint8_t> code, const rt::Module& module,
                     rt::FunctionIndex function) {
  static const int map = create_map();
  const std::string_view name = module.function_name(function);
  write_line(map, code,
             name.empty() ? fmt::format("function {}", raw(function)) : rt::printable(name));
}

}  // namespace backstop::tiering
