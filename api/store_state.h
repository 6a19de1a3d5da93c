// What lies behind a Store, and the checked way from a handle to its object.
//
// A state ends with its Store, unless a host function destroys the Store in the middle of a call.
// Then it is abandoned: its handles are dead at once, every host function aborts as it returns,
// and the outermost call frees it.
#pragma once

#include <backstop/backstop.h>

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "api/access.h"
#include "api/interruption.h"
#include "api/supervision.h"
#include "runtime/store/store.h"

namespace backstop::detail {

class StoreState {
 public:
  // Makes a state that its anchor owns. `group` is null for a main store.
  static StoreId create(Store& owner, const Engine& engine, const StoreLimits& limits,
                        ThreadGroup* group);
  StoreState(const StoreState&) = delete;
  StoreState& operator=(const StoreState&) = delete;
  ~StoreState();

  // Ends the life of every handle, and of the state itself unless a call is running.
  void abandon();
  // For the end of a call. Frees the state if it is abandoned and no call is left.
  void free_if_abandoned();

  const StoreId& id() const { return id_; }
  Store& owner() const { return owner_; }
  const Engine& engine() const { return engine_; }
  const StoreLimits& limits() const { return limits_; }
  rt::Store& runtime() { return runtime_; }
  rt::Context& context() { return runtime_.context(); }
  const std::shared_ptr<Interruption>& interruption() const { return interruption_; }
  Supervision& supervision() { return supervision_; }
  // A task counts as running from its start. It is in a call only while guest frames lie below.
  bool is_running() { return context().stack.is_running(); }
  bool is_in_call();

  // The group that it belongs to. A main store makes one when it is first asked.
  ThreadGroup& thread_group();
  // Null unless it is a main store and has made one.
  ThreadGroup* own_threads() const { return own_threads_.get(); }

  // How the last call that did not return ended.
  rt::Outcome failed_outcome() const { return failed_outcome_; }
  void set_failed_outcome(rt::Outcome outcome) { failed_outcome_ = outcome; }

  void remember(const Module& module);
  const Module& module_of(const rt::Instance& instance) const;

  // See internal::watch_for_jumps.
  void add_jump_test(std::function<bool(const Exception&)> test) {
    jump_tests_.push_back(std::move(test));
  }
  // For an exception that a nested call has given to the host function that is running.
  void note_if_jump(const Exception& exception);
  // For the end of a host function. Whether it has been given a jump. One that the host has called,
  // with no `caller`, leaves that to the host function around it.
  bool close_jump(const rt::Instance* caller);
  // Whether the end of a host function needs a look at either that or the store being gone.
  bool needs_review() const { return is_abandoned_ || !open_jumps_.empty(); }

  // See internal::restore_after_failure. Null where an instance has no such global.
  void set_restored_global(const rt::Instance& instance, rt::Slot* value);
  bool restores_globals() const { return !restored_globals_.empty(); }
  rt::Slot* restored_global(const rt::Instance* instance) const {
    if (instance == nullptr || number_of(*instance) >= restored_globals_.size()) {
      return nullptr;
    }
    return restored_globals_[number_of(*instance)];
  }
  // What the last such global held before it was put back.
  std::pair<const rt::Slot*, rt::Slot>& last_restored() { return last_restored_; }

  template <typename Public>
  Public wrap(const void* object) const {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a tag becomes const again in `open`.
    return Access::make<Public>(Handle{id_, const_cast<void*>(object)});
  }
  Extern wrap(const rt::External& entity) const;

  // Throws UsageError unless `other` names this store. `what` is the noun for the message.
  void require_own(const StoreId& other, const char* what) const;

 private:
  StoreState(Store& owner, const Engine& engine, const StoreLimits& limits, ThreadGroup* group);

  static size_t number_of(const rt::Instance& instance) {
    return raw(instance.first_site) >> rt::site_offset_bits;
  }

  StoreId id_;
  bool is_abandoned_ = false;
  rt::Outcome failed_outcome_ = rt::Outcome::aborted;
  std::vector<rt::Slot*> restored_globals_;
  std::pair<const rt::Slot*, rt::Slot> last_restored_;
  std::vector<std::function<bool(const Exception&)>> jump_tests_;
  // The callers of the host functions that have been given a jump, on any stack.
  std::vector<const rt::Activation*> open_jumps_;
  Store& owner_;
  Engine engine_;
  StoreLimits limits_;
  std::unordered_map<const rt::Module*, Module> modules_;
  rt::Store runtime_;
  std::shared_ptr<Interruption> interruption_;
  Supervision supervision_{*this};
  ThreadGroup* group_;
  std::unique_ptr<ThreadGroup> own_threads_;
};

UsageError store_is_gone();

// Throws UsageError if the store is gone.
inline StoreState& state_of(const StoreId& store) {
  if (!store.alive()) [[unlikely]] {
    throw store_is_gone();
  }
  return *store.anchor->state;
}

inline StoreState& state_of(const Store& store) {
  return state_of(Access::id(store));
}

template <typename Object>
struct Opened {
  StoreState& state;
  Object& object;
};

// Throws UsageError if the store is gone.
template <typename Object>
Opened<Object> open(const Handle& handle) {
  return {state_of(handle.store), *static_cast<Object*>(handle.object)};
}

// Runs `action`, and gives the runtime's refusal of a resource its public type.
template <typename Action>
decltype(auto) acquire(const Action& action) {
  try {
    return action();
  } catch (const rt::ResourceError& error) {
    throw ResourceError{error.what()};
  }
}

}  // namespace backstop::detail
