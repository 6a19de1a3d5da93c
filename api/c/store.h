// What lies behind a wasm_store_t. Each reference shares its store's record, so that it can tell
// when the store is gone. The store's host functions share it too, and `close` breaks that cycle.
#pragma once

#include <backstop/store.h>
#include <backstop/value.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "api/c/errors.h"
#include "api/c/host_info.h"

namespace backstop::c {

class StoreRecord {
 public:
  // Tells the objects of a store apart: a number for the kind, and an address.
  using ObjectKey = std::pair<size_t, uint64_t>;

  StoreRecord(const Engine& engine, const StoreLimits& limits)
      : store_(std::make_unique<Store>(engine, limits)) {}

  bool is_open() const { return store_ != nullptr; }

  // These two throw UsageError once it is closed.
  void require_open() const;
  Store& store() const {
    require_open();
    return *store_;
  }

  // Finalizes all host info, and destroys the store.
  void close() noexcept;

  // Null if the object has none.
  std::shared_ptr<HostInfo> find_info(const ObjectKey& key);
  // `root`, unless null, keeps the object from being collected and its address from being reused.
  std::shared_ptr<HostInfo> add_info(const ObjectKey& key, const Ref& root);

  // A trap that a host function returns reaches the host again as a new C++ object. No guest can
  // catch it on the way, so these two carry its host info, which is its identity, around the guest.
  void send_trap(std::string_view message, std::shared_ptr<HostInfo> info);
  // Null unless this is the trap that was sent.
  std::shared_ptr<HostInfo> receive_trap(std::string_view message);

 private:
  struct Entry {
    std::shared_ptr<HostInfo> info;
    Ref root;
  };
  struct SentTrap {
    std::string message;
    std::shared_ptr<HostInfo> info;
  };

  std::unique_ptr<Store> store_;
  // For a second thread that misuses the store. It is never held while a finalizer runs.
  std::mutex mutex_;
  std::map<ObjectKey, Entry> infos_;
  SentTrap sent_trap_;
};

using SharedStore = std::shared_ptr<StoreRecord>;

}  // namespace backstop::c

struct wasm_engine_t {
  backstop::Engine engine;
};

struct wasm_store_t {
  backstop::c::SharedStore record;
};

namespace backstop::c {

// These two throw UsageError.
inline const SharedStore& record_of(const wasm_store_t* store) {
  return required(store, "store").record;
}
inline Store& store_at(const wasm_store_t* store) {
  return record_of(store)->store();
}

}  // namespace backstop::c
