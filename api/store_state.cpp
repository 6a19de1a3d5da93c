#include "api/store_state.h"

#include <algorithm>
#include <string>

#include "api/anchors.h"
#include "api/engine_state.h"
#include "api/internal.h"
#include "api/remains.h"
#include "api/task_core.h"
#include "api/thread_group.h"

namespace backstop::detail {

namespace {

std::optional<uint64_t> chosen_max_stack(const StoreLimits& limits) {
  const bool is_chosen = limits.max_stack != StoreLimits::default_max_stack &&
                         limits.max_stack != StoreLimits::unlimited;
  return is_chosen ? std::optional{limits.max_stack} : std::nullopt;
}

}  // namespace

StoreState::StoreState(Store& owner, const Engine& engine, const StoreLimits& limits,
                       ThreadGroup* group)
    : owner_(owner),
      engine_(engine),
      limits_(limits),
      runtime_({.max_memory = limits.max_memory,
                .max_stack = chosen_max_stack(limits),
                .trace = engine.options().trace_unwind,
                .collect_at_every_allocation = limits.collect_at_every_allocation,
                .guards_memories = Access::state(engine)->wants_guards(),
                .shared_limit = group == nullptr ? nullptr : group->memory_limit()}),
      interruption_(std::make_shared<Interruption>(runtime_)),
      group_(group) {}

StoreState::~StoreState() = default;

ThreadGroup& StoreState::thread_group() {
  if (group_ == nullptr) {
    own_threads_ = std::make_unique<ThreadGroup>(*this);
    group_ = own_threads_.get();
  }
  return *group_;
}

StoreId StoreState::create(Store& owner, const Engine& engine, const StoreLimits& limits,
                           ThreadGroup* group) {
  auto state = acquire([&] {
    return std::unique_ptr<StoreState>{new StoreState{owner, engine, limits, group}};
  });
  Anchor& anchor = take_anchor();
  state->id_ = {&anchor, anchor.generation.load()};
  anchor.transfer = state->context().transfer.data();
  anchor.state = state.release();
  return anchor.state->id_;
}

bool StoreState::is_in_call() {
  const TaskCore* const task = supervision_.running_task;
  return task == nullptr ? is_running()
                         : context().stack.activation != nullptr || task->is_within_call();
}

void StoreState::abandon() {
  supervision_.cancel_tasks();
  own_threads_.reset();
  leave_remains(*this);
  is_abandoned_ = true;
  id_.anchor->seat.load()->is_undisturbed = false;
  id_.anchor->generation.fetch_add(1);
  interruption_->detach();
  free_if_abandoned();
}

void StoreState::free_if_abandoned() {
  if (is_abandoned_ && !is_running()) {
    Anchor& anchor = *id_.anchor;
    delete this;
    give_back(anchor);
  }
}

void StoreState::remember(const Module& module) {
  modules_.try_emplace(&internal::runtime_of(module), module);
}

const Module& StoreState::module_of(const rt::Instance& instance) const {
  return modules_.at(instance.module);
}

void StoreState::note_if_jump(const Exception& exception) {
  const rt::Activation* const caller = context().stack.activation;
  const auto finds_jump = [&](const auto& test) { return test(exception); };
  if (caller != nullptr && std::ranges::count(open_jumps_, caller) == 0 &&
      std::ranges::any_of(jump_tests_, finds_jump)) {
    open_jumps_.push_back(caller);
    id_.anchor->seat.load()->is_undisturbed = false;
  }
}

bool StoreState::close_jump(const rt::Instance* caller) {
  return caller != nullptr && std::erase(open_jumps_, context().stack.activation) != 0;
}

void StoreState::set_restored_global(const rt::Instance& instance, rt::Slot* value) {
  const size_t number = number_of(instance);
  if (number >= restored_globals_.size()) {
    restored_globals_.resize(number + 1);
  }
  restored_globals_[number] = value;
}

Extern StoreState::wrap(const rt::External& entity) const {
  switch (static_cast<rt::ExternalKind>(entity.index())) {
    case rt::ExternalKind::function:
      return wrap<Func>(std::get<rt::FunctionInstance*>(entity));
    case rt::ExternalKind::table:
      return wrap<Table>(std::get<rt::TableInstance*>(entity));
    case rt::ExternalKind::memory:
      return wrap<Memory>(std::get<rt::MemoryInstance*>(entity));
    case rt::ExternalKind::global:
      return wrap<Global>(std::get<rt::GlobalInstance*>(entity));
    case rt::ExternalKind::tag:
      break;
  }
  return wrap<AnyTag>(std::get<const rt::TagInstance*>(entity));
}

void StoreState::require_own(const StoreId& other, const char* what) const {
  if (other != id_) [[unlikely]] {
    throw UsageError{std::string{"the "} + what + " belongs to " +
                     (other.alive() ? "another store" : "a store that has been destroyed")};
  }
}

UsageError store_is_gone() {
  return UsageError{"the store that this belongs to has been destroyed"};
}

}  // namespace backstop::detail
