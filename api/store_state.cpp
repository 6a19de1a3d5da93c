#include "api/store_state.h"

#include <deque>
#include <mutex>
#include <string>

#include "api/internal.h"

namespace backstop::detail {
namespace {

// Anchors are never freed, since handles to them may remain anywhere, even in static objects.
class AnchorPool {
 public:
  static AnchorPool& instance() {
    static auto* const pool = new AnchorPool;  // NOLINT(cppcoreguidelines-owning-memory)
    return *pool;
  }

  Anchor& take() {
    const std::scoped_lock lock{mutex_};
    if (unused_.empty()) {
      // So that giving back cannot fail.
      unused_.reserve(2 * (anchors_.size() + 1));
      return anchors_.emplace_back();
    }
    Anchor& anchor = *unused_.back();
    unused_.pop_back();
    return anchor;
  }

  void give_back(Anchor& anchor) {
    const std::scoped_lock lock{mutex_};
    unused_.push_back(&anchor);
  }

 private:
  std::mutex mutex_;
  std::deque<Anchor> anchors_;
  std::vector<Anchor*> unused_;
};

}  // namespace

StoreState::StoreState(Store& owner, const Engine& engine, const StoreLimits& limits)
    : owner_(owner),
      engine_(engine),
      runtime_({.max_memory = limits.max_memory,
                .max_stack = limits.max_stack,
                .trace = engine.options().trace_unwind,
                .collect_at_every_allocation = limits.collect_at_every_allocation}),
      interruption_(std::make_shared<Interruption>(runtime_)) {}

StoreId StoreState::create(Store& owner, const Engine& engine, const StoreLimits& limits) {
  auto state = acquire([&] {
    return std::unique_ptr<StoreState>{new StoreState{owner, engine, limits}};
  });
  Anchor& anchor = AnchorPool::instance().take();
  state->id_ = {&anchor, anchor.generation.load()};
  anchor.transfer = state->context().transfer.data();
  anchor.state = state.release();
  return anchor.state->id_;
}

void StoreState::abandon() {
  is_abandoned_ = true;
  id_.anchor->generation.fetch_add(1);
  interruption_->detach();
  free_if_abandoned();
}

void StoreState::free_if_abandoned() {
  if (is_abandoned_ && !is_running()) {
    Anchor& anchor = *id_.anchor;
    delete this;
    AnchorPool::instance().give_back(anchor);
  }
}

void StoreState::remember(const Module& module) {
  modules_.try_emplace(&internal::runtime_of(module), module);
}

const Module& StoreState::module_of(const rt::Instance& instance) const {
  return modules_.at(instance.module);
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
