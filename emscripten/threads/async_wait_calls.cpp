// The imports of <emscripten/atomic.h> and <emscripten/wasm_worker.h> that wait without blocking.

#include <array>
#include <cmath>

#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"
#include "emscripten/threads/worker.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;
using Wakening = AsyncWaits::Wakening;

rt::Deadline end_of_wait(double milliseconds) {
  return milliseconds < INFINITY ? after_milliseconds(milliseconds) : rt::Deadline::max();
}

// What the guest has asked to be told.
struct Reply {
  Pointer address;
  Pointer function;
  Pointer data;

  void send(const Instance& instance, uint32_t value, Wakening how) const {
    const GuestMemory memory = memory_of(instance);
    call_back(instance, 'v', rt::raw(function),
              std::array{memory.to_value(rt::raw(address)), Value{value}, Value{rt::raw(how)},
                         memory.to_value(rt::raw(data))});
  }
};

// Returns a token, negated, or why there is no wait.
int32_t wait_async(WorkerCall& call, Pointer address, uint32_t expected, Pointer function,
                   Pointer data, double milliseconds) {
  if (milliseconds <= 0) {
    const bool is_equal = shared_word(call.main_instance(), rt::raw(address)) == expected;
    return static_cast<int32_t>(is_equal ? Wakening::timed_out : Wakening::not_equal);
  }
  const auto reply = [=](const Instance& instance, Wakening how) {
    Reply{address, function, data}.send(instance, expected, how);
  };
  const auto token = call.worker().async_waits().begin(call.main_instance(), rt::raw(address),
                                                       expected, end_of_wait(milliseconds), reply);
  return token ? -static_cast<int32_t>(*token) : static_cast<int32_t>(Wakening::not_equal);
}

int32_t cancel_wait(WorkerCall& call, uint32_t negated_token) {
  constexpr int32_t invalid_parameter = -5;
  const AsyncWaits::Token token{-negated_token};
  return call.worker().async_waits().cancel(token) != 0 ? 0 : invalid_parameter;
}

uint32_t cancel_all_waits(WorkerCall& call) {
  return call.worker().async_waits().cancel_all();
}

uint32_t cancel_waits_at(WorkerCall& call, Pointer address) {
  return call.worker().async_waits().cancel_all(rt::raw(address));
}

// Takes a lock or a part of a semaphore as soon as it can, and then replies.
struct Acquisition {
  Worker* worker;
  Reply reply;
  rt::Deadline deadline;
  // The word's next value, or nothing if it must change first.
  std::function<std::optional<uint32_t>(uint32_t value)> take;
  // What a reply after the deadline gives in place of the word's value.
  std::optional<uint32_t> on_timeout;

  void operator()(const Instance& instance, Wakening how = Wakening::notified) const {
    const std::atomic_ref<uint32_t> word = shared_word(instance, rt::raw(reply.address));
    for (uint32_t value = word;; value = word) {
      if (const std::optional<uint32_t> next = take(value)) {
        if (word.compare_exchange_strong(value, *next)) {
          return reply.send(instance, value, Wakening::notified);
        }
      } else if (how == Wakening::timed_out) {
        return reply.send(instance, on_timeout.value_or(value), how);
      } else if (worker->async_waits().begin(instance, rt::raw(reply.address), value, deadline,
                                             *this)) {
        return;
      }
    }
  }
};

NoResult begin_acquisition(const WorkerCall& call, const Acquisition& acquisition) {
  call.events().set_timer(call.events().new_timer(), {}, acquisition);
  return {};
}

NoResult acquire_lock(WorkerCall& call, Pointer lock, Pointer function, Pointer data,
                      double milliseconds) {
  const auto take = [](uint32_t value) { return value == 0 ? std::optional{1U} : std::nullopt; };
  return begin_acquisition(
      call, {&call.worker(), {lock, function, data}, end_of_wait(milliseconds), take, {}});
}

NoResult acquire_semaphore(WorkerCall& call, Pointer semaphore, uint32_t count, Pointer function,
                           Pointer data, double milliseconds) {
  const auto take = [count](uint32_t value) {
    return value >= count ? std::optional{value - count} : std::nullopt;
  };
  return begin_acquisition(
      call,
      {&call.worker(), {semaphore, function, data}, end_of_wait(milliseconds), take, UINT32_MAX});
}

}  // namespace

std::span<const wasi::Binding> async_wait_calls() {
  static constexpr std::array calls = {
      bind<wait_async>("emscripten_atomic_wait_async"),
      bind<cancel_wait>("emscripten_atomic_cancel_wait_async"),
      bind<cancel_all_waits>("emscripten_atomic_cancel_all_wait_asyncs"),
      bind<cancel_waits_at>("emscripten_atomic_cancel_all_wait_asyncs_at_address"),
      bind<acquire_lock>("emscripten_lock_async_acquire"),
      bind<acquire_semaphore>("emscripten_semaphore_async_acquire"),
  };
  return calls;
}

}  // namespace backstop::emscripten
