#include "js/engine/shared_buffers.h"

#include <algorithm>
#include <exception>
#include <iterator>

namespace backstop::js {

SharedBuffers::SharedBuffers(Realm& realm) : realm_(realm) {
  const JSSharedArrayBufferFunctions functions{
      .sab_alloc = [](void* self,
                      size_t size) { return static_cast<SharedBuffers*>(self)->allocate(size); },
      .sab_free = [](void* self, void* start) { static_cast<SharedBuffers*>(self)->drop(start); },
      .sab_dup = [](void* self,
                    void* start) { ++static_cast<SharedBuffers*>(self)->uses_[start].buffers; },
      .sab_opaque = this,
  };
  JS_SetSharedArrayBufferFunctions(realm.runtime(), &functions);
}

SharedBuffers::~SharedBuffers() {
  const JSSharedArrayBufferFunctions none{.sab_alloc = nullptr,
                                          .sab_free = [](void* /*self*/, void* /*start*/) {},
                                          .sab_dup = nullptr,
                                          .sab_opaque = nullptr};
  JS_SetSharedArrayBufferFunctions(realm_.runtime(), &none);
}

void* SharedBuffers::allocate(size_t size) noexcept try {
  const auto block = std::make_shared<SharedBlock>();
  block->charge.emplace(realm_.heap().account(), size);
  block->bytes.resize(size);
  uses_[block->start()] = {block, 1};
  return block->start();
} catch (...) {
  realm_.throw_current();
  return nullptr;
}

void SharedBuffers::drop(const void* start) noexcept {
  if (const auto use = uses_.find(start); use != uses_.end() && --use->second.buffers == 0) {
    uses_.erase(use);
  }
}

JsValue SharedBuffers::buffer_of(const std::shared_ptr<SharedBlock>& block, size_t size) {
  // The new buffer comes first, since making it may collect the last of the old ones.
  const JSValue buffer =
      JS_NewArrayBuffer(realm_.context(), block->start(), size, nullptr, nullptr, 1);
  JsValue owned = realm_.own(buffer);
  uses_.at(block->start()).block = block;
  return owned;
}

std::shared_ptr<SharedBlock> SharedBuffers::block_at(const uint8_t* address) const {
  const auto after = uses_.upper_bound(address);
  if (after == uses_.begin()) {
    return nullptr;
  }
  const std::shared_ptr<SharedBlock>& block = std::prev(after)->second.block;
  const size_t size = block->memory ? block->memory->bytes().size() : block->bytes.size();
  return address < block->start() + std::max<size_t>(size, 1) ? block : nullptr;
}

}  // namespace backstop::js
