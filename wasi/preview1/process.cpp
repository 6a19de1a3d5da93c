// Arguments, environment, clocks, randomness and the end of the process.

#include <backstop/error.h>
#include <sched.h>
#include <sys/random.h>

#include <algorithm>
#include <array>

#include "posix/error.h"
#include "wasi/preview1/encoding.h"
#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

size_t total_size(const std::vector<std::string>& strings) {
  size_t size = 0;
  for (const std::string& string : strings) {
    size += string.size() + 1;
  }
  return size;
}

void write_strings(const Call& call, const std::vector<std::string>& strings, Pointer pointers,
                   Pointer buffer) {
  RecordWriter table(call);
  RecordWriter text(call);
  for (const std::string& string : strings) {
    table.add<Pointer>(buffer + text.bytes().size());
    text.add_bytes(string).add<char>('\0');
  }
  text.write_to(buffer);
  table.write_to(pointers);
}

void args_sizes_get(Call& call, Out<Size> count, Out<Size> size) {
  count.set(Size{call.process().arguments().size()});
  size.set(Size{total_size(call.process().arguments())});
}

void args_get(Call& call, Pointer pointers, Pointer buffer) {
  write_strings(call, call.process().arguments(), pointers, buffer);
}

void environ_sizes_get(Call& call, Out<Size> count, Out<Size> size) {
  count.set(Size{call.process().environment().size()});
  size.set(Size{total_size(call.process().environment())});
}

void environ_get(Call& call, Pointer pointers, Pointer buffer) {
  write_strings(call, call.process().environment(), pointers, buffer);
}

void clock_res_get(Call& /*call*/, uint32_t clock, Out<Timestamp> result) {
  timespec resolution{};
  checked(::clock_getres(host_clock(clock), &resolution));
  result.set(to_timestamp(resolution));
}

void clock_time_get(Call& /*call*/, uint32_t clock, Timestamp /*precision*/,
                    Out<Timestamp> result) {
  result.set(read_clock(host_clock(clock)));
}

void random_get(Call& call, Buffer buffer) {
  constexpr size_t step = size_t{1} << 20U;
  std::span<char> rest = buffer;
  while (!rest.empty()) {
    rest = rest.subspan(
        checked(retry([&] { return ::getrandom(rest.data(), std::min(rest.size(), step), 0); })));
    if (!rest.empty()) {
      call.check_interruption();
    }
  }
}

void sched_yield(Call& /*call*/) {
  ::sched_yield();
}

NoResult proc_exit(Call& /*call*/, int32_t status) {
  throw Exit(status);
}

// A guest has no signal handlers, and the host's process is not its to signal.
void proc_raise(Call& /*call*/, uint32_t /*signal*/) {
  fail(ENOSYS);
}

}  // namespace

std::span<const Binding> process_functions() {
  static constexpr std::array functions = {
      bind<args_get>("args_get"),           bind<args_sizes_get>("args_sizes_get"),
      bind<clock_res_get>("clock_res_get"), bind<clock_time_get>("clock_time_get"),
      bind<environ_get>("environ_get"),     bind<environ_sizes_get>("environ_sizes_get"),
      bind<proc_exit>("proc_exit"),         bind<proc_raise>("proc_raise"),
      bind<random_get>("random_get"),       bind<sched_yield>("sched_yield"),
  };
  return functions;
}

}  // namespace backstop::wasi
