#include "emscripten/threads/worker.h"

#include <algorithm>
#include <utility>

#include "api/threads.h"
#include "emscripten/program/c_stack.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "emscripten/threads/pool.h"

namespace backstop::emscripten {
namespace {

using wasi::Pointer;

// The position of the word in a `struct pthread` that has the top of its stack; the size follows.
// Releases differ, but all save the earliest have the structure's own address two words before.
uint64_t find_stack_field(const GuestMemory& memory, uint64_t pthread) {
  constexpr uint64_t in_earliest_releases = 11;
  constexpr uint64_t last_possible = 16;
  for (uint64_t position = 1; position <= last_possible; ++position) {
    if (memory.word(pthread + memory.words(position)) == pthread) {
      return position + 2;
    }
  }
  return in_earliest_releases;
}

void move_to_stack_of(const Instance& instance, uint64_t pthread) {
  const GuestMemory memory = memory_of(instance);
  const uint64_t field = pthread + memory.words(find_stack_field(memory, pthread));
  const uint64_t high = memory.word(field);
  move_stack(instance, high, high - memory.word(field + memory.words(1)));
}

}  // namespace

void exit_pthread(const Instance& instance, uint64_t result) {
  required_function(instance, {"_emscripten_thread_exit"}, "vp")
      .call({memory_of(instance).to_value(result)});
}

Worker::Worker(Store& store, std::shared_ptr<GuestThread> thread, std::shared_ptr<Loader> loader,
               std::shared_ptr<Pool> pool)
    : store_(store),
      thread_(std::move(thread)),
      loader_(std::move(loader)),
      pool_(std::move(pool)),
      contact_(new Contact{this, thread_->events, store.interrupter(),
                           loader_ ? loader_->recorder().position() : nullptr}),
      async_waits_(thread_->events) {}

Worker::~Worker() {
  contact_->is_gone = true;
  thread_->events->clear(/*is_final=*/true);
}

void Worker::serve(const Instance& instance) {
  EventLoop& events = *thread_->events;
  const Task finish = [this](const Instance& own) { exit_pthread(own, result_); };
  for (;;) {
    const std::optional<Task> task = events.take_due_task();
    if (!task) {
      events.sleep();
      continue;
    }
    const bool has_returned = run_task(instance, *task);
    if (pthread_ == Pointer::null) {
      continue;
    }
    if (has_returned && !events.is_kept_alive() && !has_exited(instance)) {
      run_task(instance, finish);
    }
    if (has_exited(instance)) {
      release_pthread(instance);
    }
  }
}

void Worker::enter_pthread(const Instance& instance, Pointer pthread) {
  const int32_t is_main = thread_->is_main ? 1 : 0;
  // Whether it is the browser's main thread, and the program's, and whether it can block.
  std::vector<Value> arguments{memory_of(instance).to_value(rt::raw(pthread)), Value{is_main},
                               Value{is_main}, Value{1}};
  std::optional<Func> initialize = find_function(instance, {"_emscripten_thread_init"}, "vpiiiii");
  if (initialize) {
    arguments.emplace_back(thread_->is_main ? pool_->default_stack_size(instance) : 0);
  } else {
    initialize = required_function(instance, {"_emscripten_thread_init"}, "vpiiii");
  }
  arguments.emplace_back(0);  // No profiling.
  initialize->call(arguments);
  if (loader_) {
    loader_->begin_thread();
  } else {
    initialize_tls(instance);
  }
}

void Worker::run_pthread(const Instance& instance, Pointer pthread, Pointer routine,
                         Pointer argument) {
  pthread_ = pthread;
  result_ = 0;
  move_to_stack_of(instance, rt::raw(pthread));
  const Cookies cookie{.at_stack_end = thread_->system->cookies.at_stack_end};
  enter_pthread(instance, pthread);
  cookie.write(instance);
  result_ = call_back_with(instance, 'p', rt::raw(routine), {rt::raw(argument)});
  cookie.check(instance);
}

bool Worker::has_exited(const Instance& instance) const {
  const Value self = required_function(instance, {"pthread_self"}, "p").call().front();
  return memory_of(instance).from_value(self) == 0;
}

void Worker::release_pthread(const Instance& instance) {
  call_if_exported(instance, private_export::reset);
  if (loader_) {
    loader_->end_thread();
  }
  async_waits_.cancel_all();
  thread_->promises.clear();
  thread_->fibers.clear();
  thread_->main_loop.cancel();
  internal::set_thread_number(store_, rt::main_thread);
  pool_->release(std::exchange(pthread_, Pointer::null), std::exchange(is_detached_, false));
}

void WorkerCall::while_blocked(const std::function<void()>& wait) {
  worker_.contact()->is_blocked = true;
  const Result<> result = attempt(wait);
  worker_.contact()->is_blocked = false;
  result.value();
  if (worker_.loader()) {
    worker_.loader()->catch_up();
  }
}

std::span<const wasi::Binding> worker_calls() {
  static const std::vector<wasi::Binding>& calls =
      wasi::join({async_wait_calls(), library_sync_calls(), pthread_calls(), wasm_worker_calls()});
  return calls;
}

}  // namespace backstop::emscripten
