// What the C library asks of the host for pthreads: to start one, to wake it for its mail, and to
// take it back. Locks, joining and cancelling are its own work, on atomic instructions.
//
// No system call is sent to the main thread, as the script sends most. Each runs where it is made.

#include <sched.h>

#include <array>

#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "emscripten/threads/pool.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;

constexpr int32_t cancel_signal = 33;
constexpr int32_t signal_count = 65;
constexpr auto canceled_result = static_cast<uint64_t>(-1);

NoResult enter_main_thread(WorkerCall& call, Pointer pthread) {
  call.pool().add_main_pthread(call, pthread);
  call.worker().enter_pthread(call.main_instance(), pthread);
  return {};
}

// Returns 0 or an errno.
int32_t create_thread(WorkerCall& call, Pointer pthread, Pointer /*attributes*/, Pointer routine,
                      Pointer argument) {
  call.pool().free_blocks(call.main_instance());
  const auto start = [=](Worker& worker, const Instance& instance) {
    worker.run_pthread(instance, pthread, routine, argument);
  };
  const bool has_started =
      pthread != Pointer::null && call.pool().start_pthread(call, pthread, start);
  return has_started ? 0 : wasi::guest_errno({EAGAIN});
}

// From a thread that has joined it or, if it is detached, from itself.
NoResult clean_up(WorkerCall& call, Pointer pthread) {
  if (pthread == call.worker().pthread()) {
    call.worker().mark_detached();
  } else {
    call.pool().await_release(call.caller().store(), pthread);
    call.pool().free_blocks(call.main_instance());
  }
  return {};
}

// The C library takes this way as long as nobody waits for the mailbox with Atomics.waitAsync.
template <typename... Unused>
NoResult announce_mail(WorkerCall& call, Pointer target, Unused... /*unused*/) {
  call.pool().reach(target, [](Contact& contact) {
    if (!contact.has_mail.exchange(true)) {
      contact.events->post([&contact](const Instance& instance) {
        contact.has_mail = false;
        call_if_exported(instance, "_emscripten_check_mailbox");
      });
    }
  });
  return {};
}

bool post_to(const WorkerCall& call, Pointer target, const Task& task) {
  const Hold charge = call.events().activity().charge();
  return call.pool().reach(target, [&](const Contact& contact) {
    contact.events->post([task, charge](const Instance& instance) { task(instance); });
  });
}

// These two came before mailboxes.
bool announce_calls(WorkerCall& call, Pointer target, Pointer /*main*/) {
  return post_to(call, target, [](const Instance& instance) {
    call_if_exported(instance, "emscripten_current_thread_process_queued_calls");
  });
}

bool announce_queue(WorkerCall& call, Pointer target, Pointer /*sender*/, Pointer /*main*/,
                    Pointer queue) {
  return post_to(call, target, [queue](const Instance& instance) {
    required_function(instance, {"emscripten_proxy_execute_queue"}, "vp")
        .call({memory_of(instance).to_value(rt::raw(queue))});
  });
}

// In 3.1 releases a cancelled thread that is in its event loop is ended by the host, and any other
// signal kills it where it stands. Returns 0 or an errno.
int32_t signal_thread(WorkerCall& call, Pointer target, int32_t signal) {
  if (signal < 0 || signal >= signal_count) {
    return wasi::guest_errno({EINVAL});
  }
  const bool is_known = target != Pointer::null && call.load<Pointer>(target) == target;
  if (is_known && signal == cancel_signal) {
    post_to(call, target,
            [](const Instance& instance) { exit_pthread(instance, canceled_result); });
  } else if (is_known && signal != 0) {
    call.pool().reach(target, [&](const Contact& contact) {
      if (&contact != &call.pool().main()) {
        contact.interrupter.interrupt();
      }
    });
  }
  return is_known ? 0 : wasi::guest_errno({ESRCH});
}

uint32_t get_default_stack_size(WorkerCall& call) {
  return call.pool().default_stack_size(call.main_instance());
}

// How 3.1.6 runs `main` with -sPROXY_TO_PTHREAD.
NoResult call_proxied_main(WorkerCall& call, int32_t count, Pointer arguments) {
  const Instance instance = call.main_instance();
  const Value status = required_function(instance, {"main", "__main_argc_argv"}, "iip")
                           .call({Value{count}, memory_of(instance).to_value(rt::raw(arguments))})
                           .front();
  if (call.events().is_kept_alive()) {
    return {};
  }
  run_exit_handlers(instance);
  throw Exit{status.i32()};
}

int32_t count_cores(SystemCall& /*call*/) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

template <typename... Parameters>
double refuse_proxied_script(SystemCall& /*call*/, Parameters... /*ignored*/) {
  throw aborted("the program has asked its main thread to run JavaScript");
}

}  // namespace

std::span<const wasi::Binding> pthread_calls() {
  static constexpr std::array calls = {
      bind<enter_main_thread>("_emscripten_init_main_thread_js"),
      bind<create_thread>("__pthread_create_js"),
      bind<clean_up>("_emscripten_thread_cleanup"),
      bind<announce_mail<Pointer>>("_emscripten_notify_mailbox_postmessage"),
      bind<count_cores>("emscripten_num_logical_cores"),
      bind<count_cores>("emscripten_navigator_hardware_concurrency"),
      bind<always<true>>("emscripten_has_threading_support"),
      // Any thread may block, and each keeps the program alive while the main thread waits.
      bind<do_nothing<>>("emscripten_check_blocking_allowed"),
      bind<do_nothing<Pointer>>("_emscripten_thread_set_strongref"),
      bind<do_nothing<Pointer>>("_emscripten_thread_mailbox_await"),
      bind<do_nothing<Pointer>>("_emscripten_thread_exit_joinable"),
      bind<refuse_proxied_script<int32_t, Pointer, Pointer, int32_t, Pointer>>(
          "_emscripten_receive_on_main_thread_js"),
      bind<refuse_proxied_script<int32_t, Pointer, Pointer, int32_t, Pointer, Pointer, Pointer>>(
          "_emscripten_receive_on_main_thread_js"),

      // The forms in 3.1 releases.
      bind<enter_main_thread>("__emscripten_init_main_thread_js"),
      bind<clean_up>("__emscripten_thread_cleanup"),
      bind<announce_mail<Pointer, Pointer>>("_emscripten_notify_mailbox_postmessage"),
      bind<announce_calls>("_emscripten_notify_thread_queue"),
      bind<announce_queue>("_emscripten_notify_proxying_queue"),
      bind<signal_thread>("pthread_kill"),
      bind<signal_thread>("__pthread_kill_js"),
      bind<get_default_stack_size>("_emscripten_default_pthread_stack_size"),
      bind<call_proxied_main>("__call_main"),
      bind<refuse_proxied_script<int32_t, Pointer, int32_t, Pointer>>(
          "_emscripten_receive_on_main_thread_js"),
      bind<refuse_proxied_script<int32_t, int32_t, Pointer>>(
          "emscripten_receive_on_main_thread_js"),
  };
  return calls;
}

}  // namespace backstop::emscripten
