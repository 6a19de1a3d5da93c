// The bytes behind SharedArrayBuffers, which several threads' realms may hold.
#pragma once

#include <backstop/shared_memory.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "js/engine/realm.h"

namespace backstop::js {

struct AtomicWaiter;

/// Either a shared Wasm memory, or bytes of its own. It never moves or shrinks.
struct SharedBlock {
  std::optional<SharedMemory> memory;

  std::optional<Charge> charge;
  std::vector<uint8_t> bytes;
  /// Who waits in `bytes`, oldest first. A Wasm memory keeps its own list.
  std::list<AtomicWaiter*> waiters;
  std::mutex waiters_mutex;

  [[nodiscard]] uint8_t* start() { return memory ? memory->bytes().data() : bytes.data(); }
};

/// The blocks that one realm's buffers refer to.
class SharedBuffers {
 public:
  explicit SharedBuffers(Realm& realm);
  SharedBuffers(const SharedBuffers&) = delete;
  SharedBuffers& operator=(const SharedBuffers&) = delete;
  ~SharedBuffers();

  /// A SharedArrayBuffer of the first `size` bytes.
  JsValue buffer_of(const std::shared_ptr<SharedBlock>& block, size_t size);
  /// Null unless `address` lies in a SharedArrayBuffer, or is where an empty one begins.
  [[nodiscard]] std::shared_ptr<SharedBlock> block_at(const uint8_t* address) const;

 private:
  struct Use {
    std::shared_ptr<SharedBlock> block;
    size_t buffers = 0;
  };

  void* allocate(size_t size) noexcept;
  void drop(const void* start) noexcept;

  Realm& realm_;
  std::map<const void*, Use> uses_;
};

}  // namespace backstop::js
