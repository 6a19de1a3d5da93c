#include "api/c/store.h"

#include "api/store_state.h"

namespace backstop::c {
namespace {

StoreLimits with_defaults(const backstop_store_limits_t& given) {
  StoreLimits limits;
  if (given.max_memory != 0) {
    limits.max_memory = given.max_memory;
  }
  if (given.max_stack != 0) {
    limits.max_stack = given.max_stack;
  }
  if (given.max_threads != 0) {
    limits.max_threads = given.max_threads;
  }
  return limits;
}

}  // namespace

void StoreRecord::require_open() const {
  if (!is_open()) {
    throw detail::store_is_gone();
  }
}

void StoreRecord::close() noexcept {
  // A finalizer may still use the store, and so add more.
  while (!infos_.empty() || sent_trap_.info != nullptr) {
    const auto infos = std::exchange(infos_, {});
    const SentTrap trap = std::exchange(sent_trap_, {});
  }
  store_.reset();
}

std::shared_ptr<HostInfo> StoreRecord::find_info(const ObjectKey& key) {
  const std::scoped_lock lock{mutex_};
  const auto found = infos_.find(key);
  return found == infos_.end() ? nullptr : found->second.info;
}

std::shared_ptr<HostInfo> StoreRecord::add_info(const ObjectKey& key, const Ref& root) {
  const Entry entry{std::make_shared<HostInfo>(), root};
  const std::scoped_lock lock{mutex_};
  return infos_.try_emplace(key, entry).first->second.info;
}

void StoreRecord::send_trap(std::string_view message, std::shared_ptr<HostInfo> info) {
  SentTrap trap{std::string{message}, std::move(info)};
  const std::scoped_lock lock{mutex_};
  std::swap(trap, sent_trap_);
}

std::shared_ptr<HostInfo> StoreRecord::receive_trap(std::string_view message) {
  const std::scoped_lock lock{mutex_};
  return sent_trap_.message == message ? std::move(sent_trap_.info) : nullptr;
}

extern "C" {

wasm_store_t* wasm_store_new(wasm_engine_t* engine) {
  const backstop_store_limits_t defaults{};
  return backstop_store_new(engine, &defaults);
}

wasm_store_t* backstop_store_new(wasm_engine_t* engine, const backstop_store_limits_t* limits) {
  return guarded([&] {
    const StoreLimits chosen = with_defaults(required(limits, "pointer to the limits"));
    return new wasm_store_t{
        std::make_shared<StoreRecord>(required(engine, "engine").engine, chosen)};
  });
}

void wasm_store_delete(wasm_store_t* store) {
  if (store != nullptr) {
    store->record->close();
    delete store;
  }
}

bool backstop_store_collect_garbage(wasm_store_t* store) {
  return succeeds([&] { store_at(store).collect_garbage(); });
}

}  // extern "C"

}  // namespace backstop::c
