#include "api/threads.h"

#include <utility>

#include "api/boundary.h"
#include "api/internal.h"
#include "api/store_state.h"
#include "api/thread_group.h"

namespace backstop {

using detail::Access;
using detail::state_of;
using detail::ThreadGroup;

bool internal::start_thread(Store& creator, std::function<ThreadBody(Store&)> prepare) {
  const auto handshake = std::make_shared<ThreadGroup::Handshake>();
  handshake->creator = waker_of(creator);
  const bool has_begun = state_of(creator).thread_group().start(std::move(prepare), handshake);
  // A refusal because the guest is ending is not for the guest to see.
  while (creator.interrupted() || (has_begun && handshake->state == ThreadGroup::Start::pending)) {
    sleep_until(creator);
  }
  return handshake->state == ThreadGroup::Start::running;
}

rt::ThreadNumber internal::take_thread_number(Store& store) {
  return state_of(store).thread_group().take_number();
}

void internal::set_thread_number(Store& store, rt::ThreadNumber number) {
  state_of(store).runtime().set_thread(number);
}

int internal::run_until_exit(Store& store, const std::function<int()>& main) {
  const detail::StoreId id = Access::id(store);
  Result<int> result = attempt(main);
  if (ThreadGroup* const group = id.alive() ? state_of(id).own_threads() : nullptr) {
    const std::optional<Failure> earlier = group->take_failure();
    group->stop();
    group->take_failure();  // One that has come too late.
    if (earlier && (result || result.failure().exit() != nullptr)) {
      result = *earlier;
    }
  }
  const Exit* const exit = result ? nullptr : result.failure().exit();
  return exit != nullptr ? exit->status() : result.value();
}

std::shared_ptr<rt::Wakeable> internal::waker_of(Store& store) {
  return state_of(store).runtime().parker();
}

void internal::sleep_until(Store& store, rt::Deadline deadline) {
  detail::StoreState& state = state_of(store);
  if (!state.runtime().is_interrupted()) {
    state.runtime().parker()->park_until(deadline);
  }
  if (state.runtime().is_interrupted()) {
    detail::conclude_interruption(state, Trap{TrapKind::interrupted}).raise();
  }
}

Instance internal::twin_that_failed(const Instance& instance, const Failure& failure) {
  ThreadGroup* const group = state_of(Access::handle(instance).store).own_threads();
  Store* const store = group == nullptr ? nullptr : group->failed_store();
  if (store == nullptr) {
    return instance;
  }
  detail::StoreState& state = state_of(*store);
  const Exception* const exception = failure.exception();
  const Trap* const trap = failure.trap();
  const bool is_its_failure =
      exception != nullptr
          ? Access::tag(*exception).store == state.id()
          : trap != nullptr && trap->backtrace().thread == rt::raw(state.runtime().thread());
  for (const rt::Instance* const twin : state.runtime().instances()) {
    if (is_its_failure && twin->module == runtime_of(instance).module) {
      return state.wrap<Instance>(twin);
    }
  }
  return instance;
}

std::vector<Backtrace> Store::stop_threads() {
  ThreadGroup* const group = state_of(id_).own_threads();
  if (group == nullptr) {
    return {};
  }
  group->stop();
  return group->take_backtraces();
}

}  // namespace backstop
