// poll and select. Unlike those of the JavaScript glue, they wait.

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "emscripten/system/system.h"
#include "posix/readiness.h"

namespace backstop::emscripten {
namespace {

using posix::Deadline;
using posix::Fd;
using posix::Interest;
using posix::require;
using wasi::Pointer;
using wasi::Size;

// A signal that is raised meanwhile ends the wait with EINTR.
void await_any(SystemCall& call, std::span<Interest> interests, Deadline deadline) {
  posix::await_any(interests, std::min(deadline, next_due(call.thread())), call);
  const bool is_idle = std::ranges::count(interests, 0, &Interest::ready) == std::ssize(interests);
  require(!is_idle || !raise_timers_if_due(call), EINTR);
}

int32_t poll_files(SystemCall& call, Pointer requests, uint32_t count, int32_t milliseconds) {
  constexpr size_t request_size = 8;
  constexpr size_t result_offset = 6;
  require(count <= call.descriptors().limit(), EINVAL);
  Deadline deadline = milliseconds < 0
                          ? Deadline::max()
                          : posix::deadline_after(std::chrono::milliseconds(milliseconds));

  std::vector<Interest> interests(count);
  wasi::RecordReader reader(call, requests);
  for (Interest& interest : interests) {
    const auto fd = reader.next<int32_t>();
    interest.wanted = reader.next<int16_t>();
    if (const posix::Descriptor* descriptor = call.descriptors().find(static_cast<Fd>(fd))) {
      interest.file = descriptor->file;
    } else if (fd >= 0) {
      interest.ready = POLLNVAL;
      deadline = Deadline{};
    }
  }
  await_any(call, interests, deadline);

  int32_t ready = 0;
  for (size_t index = 0; index < count; ++index) {
    call.store<int16_t>(requests + (index * request_size) + result_offset, interests[index].ready);
    ready += interests[index].ready != 0 ? 1 : 0;
  }
  return ready;
}

int32_t poll_files_now(SystemCall& call, Pointer requests, uint32_t count) {
  return poll_files(call, requests, count, 0);
}

Deadline read_timeout(const SystemCall& call, Pointer address) {
  if (address == Pointer::null) {
    return Deadline::max();
  }
  // Two longs, which libc has checked for sign. More than a century is as good as for ever.
  wasi::RecordReader reader(call, address);
  const auto next = [&] {
    return static_cast<uint64_t>(std::min(reader.next<Size>(), Size{UINT_MAX}));
  };
  const std::chrono::seconds seconds(next());
  return posix::deadline_after(seconds + std::chrono::microseconds(next()));
}

int32_t select_files(SystemCall& call, uint32_t count, Pointer readable, Pointer writable,
                     Pointer exceptional, Pointer timeout) {
  constexpr uint32_t set_capacity = 1024;
  require(count <= set_capacity, EINVAL);
  const std::array<std::pair<Pointer, short>, 3> sets = {
      {{readable, POLLIN}, {writable, POLLOUT}, {exceptional, POLLPRI}}};

  std::vector<Interest> interests;
  std::vector<std::pair<Pointer, uint8_t>> bits;
  for (const auto& [set, event] : sets) {
    for (uint32_t fd = 0; fd < count && set != Pointer::null; ++fd) {
      const Pointer byte = set + (fd / CHAR_BIT);
      const auto mask = static_cast<uint8_t>(1U << (fd % CHAR_BIT));
      if ((call.load<uint8_t>(byte) & mask) != 0) {
        interests.push_back({.file = call.descriptors().get(Fd{fd}).file, .wanted = event});
        bits.emplace_back(byte, mask);
      }
    }
  }
  await_any(call, interests, read_timeout(call, timeout));

  int32_t ready = 0;
  for (size_t index = 0; index < interests.size(); ++index) {
    const Interest& interest = interests[index];
    const auto [byte, mask] = bits[index];
    // A hang-up or an error makes a file ready to read and write, but is no exceptional condition.
    if (interest.wanted == POLLPRI ? (interest.ready & POLLPRI) != 0 : interest.ready != 0) {
      ++ready;
    } else {
      call.store<uint8_t>(byte, call.load<uint8_t>(byte) & ~mask);
    }
  }
  return ready;
}

}  // namespace

std::span<const wasi::Binding> polling_calls() {
  static constexpr std::array calls = {
      wasi::bind<poll_files>("__syscall_poll"),
      wasi::bind<poll_files_now>("__syscall_poll_nonblocking"),
      wasi::bind<select_files>("__syscall__newselect"),
  };
  return calls;
}

}  // namespace backstop::emscripten
