#include "api/thread_group.h"

#include <algorithm>
#include <utility>

#include "api/store_state.h"

namespace backstop::detail {
namespace {

// What a thread's stack has beyond the guest's frames.
constexpr size_t room_for_the_host = size_t{1} << 20U;

bool is_refusal(const Failure& failure) try { failure.raise(); } catch (const ResourceError&) {
  return true;
} catch (...) {
  return false;
}

// A trap that the host has made between two calls does not know its thread.
Trap on_thread(const Trap& trap, rt::ThreadNumber thread) {
  Backtrace backtrace = trap.backtrace();
  backtrace.thread = rt::raw(thread);
  return Access::make_trap(trap.kind(), trap.what(), std::move(backtrace), trap.detail());
}

}  // namespace

ThreadGroup::ThreadGroup(StoreState& main)
    : engine_(main.engine()),
      limits_(main.limits()),
      stack_size_(main.runtime().max_stack() + room_for_the_host),
      memory_limit_(main.runtime().budget().shared_limit()),
      main_(main.interruption()) {}

bool ThreadGroup::start(Prepare prepare, const std::shared_ptr<Handshake>& handshake) {
  const std::scoped_lock lock{mutex_};
  if (is_stopping_) {
    return false;
  }
  members_.remove_if([](const Member& member) { return member.has_finished; });
  if (members_.size() >= limits_.max_threads) {
    return false;
  }
  backtraces_.clear();
  Member& member = members_.emplace_back();
  try {
    member.thread.emplace(stack_size_,
                          [this, &member, prepare = std::move(prepare), handshake]() mutable {
                            run(member, std::exchange(prepare, nullptr), *handshake);
                          });
  } catch (const ResourceError&) {
    members_.pop_back();
    return false;
  }
  return true;
}

void ThreadGroup::run(Member& member, Prepare prepare, Handshake& handshake) noexcept {
  const auto answer = [&handshake](Start state) {
    handshake.state = state;
    handshake.creator->wake();
  };
  std::unique_ptr<Store> store;
  const Result<> result = attempt([&] {
    store = Access::make_thread_store(engine_, limits_, *this);
    admit(member, *store);
    const internal::ThreadBody body = std::exchange(prepare, nullptr)(*store);
    answer(Start::running);
    body();
  });
  const bool has_started = handshake.state == Start::running;
  if (!result && (has_started || !is_refusal(result.failure()))) {
    conclude(result.failure(), store);
  }
  if (store) {
    static_cast<void>(attempt([&] { keep_throws(*store); }));
  }
  store.reset();
  if (!has_started) {
    answer(Start::refused);
  }
  const std::scoped_lock lock{mutex_};
  member.has_finished = true;
}

void ThreadGroup::admit(Member& member, const Store& store) {
  const std::scoped_lock lock{mutex_};
  member.interrupter = store.interrupter();
  if (is_stopping_) {
    member.interrupter->interrupt();
  }
}

void ThreadGroup::conclude(const Failure& failure, std::unique_ptr<Store>& store) {
  const rt::ThreadNumber thread = store ? state_of(*store).runtime().thread() : rt::main_thread;
  const Trap* const trap = failure.trap();
  std::unique_ptr<Store> replaced;
  const std::scoped_lock lock{mutex_};
  if (trap != nullptr && trap->kind() == TrapKind::interrupted) {
    if (is_stopping_ && thread != rt::main_thread) {
      backtraces_.push_back(on_thread(*trap, thread).backtrace());
    }
  } else if (!is_stopping_) {
    failure_ = trap != nullptr ? Failure{on_thread(*trap, thread)} : failure;
    replaced = std::exchange(failed_store_, std::move(store));
    interrupt_members();
    main_->request();
  }
}

void ThreadGroup::keep_throws(Store& store) {
  constexpr size_t most_threads = 64;
  internal::Throws throws = internal::recent_throws(store);
  if (throws.empty()) {
    return;
  }
  const std::scoped_lock lock{mutex_};
  if (last_throws_.size() == most_threads) {
    last_throws_.erase(last_throws_.begin());
  }
  last_throws_.push_back(std::move(throws));
}

// With the lock held. The store of a thread that has failed is left able to run `what()`.
void ThreadGroup::interrupt_members() {
  is_stopping_ = true;
  for (const Member& member : members_) {
    if (member.interrupter) {
      member.interrupter->interrupt();
    }
  }
  if (failed_store_) {
    failed_store_->interrupter().cancel();
  }
}

void ThreadGroup::stop() noexcept {
  std::list<Member> stopped;
  {
    const std::scoped_lock lock{mutex_};
    interrupt_members();
    stopped.swap(members_);
  }
  for (Member& member : stopped) {
    member.thread.reset();
  }
  const std::scoped_lock lock{mutex_};
  is_stopping_ = false;
}

std::vector<Backtrace> ThreadGroup::take_backtraces() {
  const std::scoped_lock lock{mutex_};
  std::ranges::sort(backtraces_, {}, &Backtrace::thread);
  return std::exchange(backtraces_, {});
}

std::optional<Failure> ThreadGroup::take_failure() {
  const std::scoped_lock lock{mutex_};
  if (failure_) {
    main_->cancel();
  }
  return std::exchange(failure_, std::nullopt);
}

std::vector<internal::Throws> ThreadGroup::last_throws() {
  const std::scoped_lock lock{mutex_};
  return last_throws_;
}

Store* ThreadGroup::failed_store() {
  const std::scoped_lock lock{mutex_};
  return failed_store_.get();
}

}  // namespace backstop::detail
