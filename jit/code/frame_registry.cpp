#include "jit/code/frame_registry.h"

#include <iterator>

#include "runtime/module/lasting.h"

namespace backstop::jit {

FrameRegistry& FrameRegistry::instance() {
  static FrameRegistry& registry = rt::lasting(new FrameRegistry);
  return registry;
}

void FrameRegistry::add(const uint8_t* first, const uint8_t* origin, FrameMap frames) {
  const std::scoped_lock lock{mutex_};
  // Code is mostly placed at rising addresses.
  functions_.emplace_hint(functions_.end(), reinterpret_cast<uintptr_t>(first),
                          Entry{reinterpret_cast<uintptr_t>(origin), std::move(frames)});
}

void FrameRegistry::remove_within(std::span<const uint8_t> code) {
  const auto start = reinterpret_cast<uintptr_t>(code.data());
  const std::scoped_lock lock{mutex_};
  functions_.erase(functions_.lower_bound(start), functions_.lower_bound(start + code.size()));
}

std::pair<const FrameMap*, uint32_t> FrameRegistry::find(uintptr_t return_address) const {
  const std::scoped_lock lock{mutex_};
  const Entry& entry = std::prev(functions_.lower_bound(return_address))->second;
  return {&entry.frames, static_cast<uint32_t>(return_address - entry.origin)};
}

}  // namespace backstop::jit
