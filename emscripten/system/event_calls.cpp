// What a program asks of its thread's event loop: to stay alive, timers, a main loop, fibers and
// promises.

#include <array>
#include <chrono>

#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;

Task callback_of(Pointer function, Pointer data) {
  return [=](const Instance& instance) {
    call_back_with(instance, 'v', rt::raw(function), {rt::raw(data)});
  };
}

NoResult keep_alive(SystemCall& call) {
  call.events().keep_alive();
  return {};
}

NoResult let_die(SystemCall& call) {
  call.events().let_die();
  return {};
}

NoResult forget_keepalive(SystemCall& call) {
  call.events().forget_keepalive();
  return {};
}

bool is_kept_alive(SystemCall& call) {
  return call.events().is_kept_alive();
}

NoResult unwind(SystemCall& call) {
  unwind_to_event_loop(call.main_instance());
}

NoResult unwind_and_stay(SystemCall& call) {
  call.events().keep_alive();
  return unwind(call);
}

TimerId set_timeout(SystemCall& call, Pointer function, double milliseconds, Pointer data) {
  const TimerId timer = call.events().new_timer();
  call.events().set_timer(timer, after_milliseconds(milliseconds), callback_of(function, data));
  return timer;
}

TimerId set_immediate(SystemCall& call, Pointer function, Pointer data) {
  return set_timeout(call, function, 0, data);
}

NoResult call_later(SystemCall& call, Pointer function, Pointer data, int32_t milliseconds) {
  set_timeout(call, function, milliseconds, data);
  return {};
}

NoResult clear_timer(SystemCall& call, TimerId timer) {
  call.events().clear_timer(timer);
  return {};
}

// A timer that is set again and again, until `step` returns false or clears it.
struct Repetition {
  EventLoop* events;
  TimerId timer;
  double period;
  std::function<bool(const Instance&)> step;

  void begin_after(double milliseconds) const {
    events->set_timer(timer, after_milliseconds(milliseconds), *this);
  }

  void operator()(const Instance& instance) const {
    begin_after(period);
    if (!step(instance)) {
      events->clear_timer(timer);
    }
  }
};

TimerId set_interval(SystemCall& call, Pointer function, double milliseconds, Pointer data) {
  const auto step = [callback = callback_of(function, data)](const Instance& instance) {
    callback(instance);
    return true;
  };
  const Repetition repetition{&call.events(), call.events().new_timer(), milliseconds, step};
  repetition.begin_after(milliseconds);
  return repetition.timer;
}

NoResult set_timeout_loop(SystemCall& call, Pointer function, double milliseconds, Pointer data) {
  const auto step = [=](const Instance& instance) {
    const std::array arguments{Value{monotonic_milliseconds()},
                               memory_of(instance).to_value(rt::raw(data))};
    return call_back(instance, 'i', rt::raw(function), arguments) != 0;
  };
  Repetition{&call.events(), call.events().new_timer(), milliseconds, step}.begin_after(0);
  return {};
}

NoResult set_immediate_loop(SystemCall& call, Pointer function, Pointer data) {
  const auto step = [=](const Instance& instance) {
    return call_back_with(instance, 'i', rt::raw(function), {rt::raw(data)}) != 0;
  };
  Repetition{&call.events(), call.events().new_timer(), 0, step}.begin_after(0);
  return {};
}

// The script leaves the guest's frames meanwhile, by -sASYNCIFY or -sJSPI. Here they simply stay,
// and the loop runs on top of them.
void run_loop_until(SystemCall& call, const std::function<bool()>& is_over) {
  EventLoop& events = call.events();
  events.run_nested([&] {
    while (!is_over()) {
      if (const std::optional<Task> task = events.take_due_task()) {
        (*task)(call.main_instance());
      } else {
        events.sleep(next_due(call.thread()));
        raise_timers_if_due(call);
      }
    }
  });
}

NoResult sleep_in_loop(SystemCall& call, uint32_t milliseconds) {
  const auto is_over = std::make_shared<bool>(false);
  call.events().set_timer(call.events().new_timer(), after_milliseconds(milliseconds),
                          [is_over](const Instance& /*instance*/) { *is_over = true; });
  run_loop_until(call, [&] { return *is_over; });
  return {};
}

NoResult swap_fibers(SystemCall& call, Pointer from, Pointer to) {
  const Instance instance = call.main_instance();
  if (!call.thread().fibers.swap(instance, rt::raw(from), rt::raw(to), call.system().cookies)) {
    run_exit_handlers(instance);
    throw Exit{0};
  }
  return {};
}

NoResult start_main_loop(SystemCall& call, Task step, int32_t rate, int32_t leaves_caller) {
  call.thread().main_loop.start(std::move(step), rate);
  return leaves_caller != 0 ? unwind(call) : NoResult{};
}

NoResult set_main_loop(SystemCall& call, Pointer function, int32_t rate, int32_t leaves_caller) {
  const auto step = [=](const Instance& instance) {
    call_back(instance, 'v', rt::raw(function), {});
  };
  return start_main_loop(call, step, rate, leaves_caller);
}

NoResult set_main_loop_with(SystemCall& call, Pointer function, Pointer data, int32_t rate,
                            int32_t leaves_caller) {
  return start_main_loop(call, callback_of(function, data), rate, leaves_caller);
}

template <void (MainLoop::*Action)()>
NoResult control_main_loop(SystemCall& call) {
  (call.thread().main_loop.*Action)();
  return {};
}

// Nonzero if there is no main loop.
bool set_main_loop_timing(SystemCall& call, MainLoop::Pace pace, int32_t count) {
  call.thread().main_loop.set_timing({pace, count});
  return !call.thread().main_loop.exists();
}

NoResult get_main_loop_timing(SystemCall& call, Pointer pace, Pointer count) {
  const MainLoop::Timing& timing = call.thread().main_loop.timing();
  if (pace != Pointer::null) {
    call.store(pace, timing.pace);
  }
  if (count != Pointer::null) {
    call.store(count, timing.count);
  }
  return {};
}

// A guest takes a promise for a pointer.
Pointer create_promise(SystemCall& call) {
  return Pointer{rt::raw(call.thread().promises.create())};
}

NoResult destroy_promise(SystemCall& call, Pointer promise) {
  call.thread().promises.destroy(PromiseId{rt::raw(promise)});
  return {};
}

NoResult resolve_promise(SystemCall& call, Pointer promise, Promises::Verdict verdict,
                         Pointer value) {
  call.thread().promises.resolve(PromiseId{rt::raw(promise)}, verdict, rt::raw(value));
  return {};
}

Pointer chain_promise(SystemCall& call, Pointer promise, Pointer on_fulfilled, Pointer on_rejected,
                      Pointer data) {
  const Promises::Callbacks callbacks{rt::raw(on_fulfilled), rt::raw(on_rejected), rt::raw(data)};
  return Pointer{rt::raw(call.thread().promises.then(PromiseId{rt::raw(promise)}, callbacks))};
}

NoResult await_promise(SystemCall& call, Pointer result, Pointer promise) {
  Promises& promises = call.thread().promises;
  // Unlike the guest's own, nobody destroys this one.
  const PromiseId follower = promises.then(PromiseId{rt::raw(promise)}, {});
  run_loop_until(call, [&] { return promises.outcome_of(follower).has_value(); });
  const Promises::Outcome outcome = promises.outcome_of(follower).value();
  promises.destroy(follower);
  using enum Promises::Verdict;
  wasi::RecordWriter{call}
      .add<Promises::Verdict>(outcome.is_fulfilled ? fulfil : reject)
      .add<Pointer>(Pointer{outcome.value})
      .write_to(result);
  return {};
}

}  // namespace

std::span<const wasi::Binding> event_calls() {
  static constexpr std::array calls = {
      bind<keep_alive>("emscripten_runtime_keepalive_push"),
      bind<let_die>("emscripten_runtime_keepalive_pop"),
      bind<forget_keepalive>("_emscripten_runtime_keepalive_clear"),
      bind<is_kept_alive>("emscripten_runtime_keepalive_check"),
      bind<unwind>("emscripten_unwind_to_js_event_loop"),
      bind<unwind_and_stay>("emscripten_exit_with_live_runtime"),

      bind<set_timeout>("emscripten_set_timeout"),
      bind<set_immediate>("emscripten_set_immediate"),
      bind<set_interval>("emscripten_set_interval"),
      bind<set_timeout_loop>("emscripten_set_timeout_loop"),
      bind<set_immediate_loop>("emscripten_set_immediate_loop"),
      bind<sleep_in_loop>("emscripten_sleep"),
      bind<swap_fibers>("emscripten_fiber_swap"),
      bind<call_later>("emscripten_async_call"),
      bind<clear_timer>("emscripten_clear_timeout"),
      bind<clear_timer>("emscripten_clear_immediate"),
      bind<clear_timer>("emscripten_clear_interval"),

      bind<set_main_loop>("emscripten_set_main_loop"),
      bind<set_main_loop_with>("emscripten_set_main_loop_arg"),
      bind<control_main_loop<&MainLoop::cancel>>("emscripten_cancel_main_loop"),
      bind<control_main_loop<&MainLoop::pause>>("emscripten_pause_main_loop"),
      bind<control_main_loop<&MainLoop::resume>>("emscripten_resume_main_loop"),
      bind<set_main_loop_timing>("emscripten_set_main_loop_timing"),
      bind<get_main_loop_timing>("emscripten_get_main_loop_timing"),

      bind<create_promise>("emscripten_promise_create"),
      bind<destroy_promise>("emscripten_promise_destroy"),
      bind<resolve_promise>("emscripten_promise_resolve"),
      bind<chain_promise>("emscripten_promise_then"),
      bind<await_promise>("emscripten_promise_await"),
  };
  return calls;
}

}  // namespace backstop::emscripten
