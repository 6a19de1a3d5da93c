// A linear memory that stores on several threads can import.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/memory.h>
#include <backstop/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace backstop {

class Engine;

/// Copies name the same memory, which any thread may use. It lives as long as any of them, or any
/// store that has it. Whatever a guest writes can change at any moment, so copy it before checking.
class SharedMemory {
 public:
  /// A new memory full of zeros, for the stores of `engine`. It is shared whatever `type` says, and
  /// its `max` is its only limit. Throws `UsageError` if there is none, and `ResourceError`.
  SharedMemory(const Engine& engine, const MemoryType& type);

  /// The one that `memory` stands for. Throws `UsageError` unless its type is shared.
  explicit SharedMemory(const Memory& memory);

  // Moving copies, so that no memory is ever empty.
  SharedMemory(const SharedMemory&) = default;
  SharedMemory& operator=(const SharedMemory&) = default;
  ~SharedMemory() = default;

  /// Its handle in `store`, which a linker can define.
  [[nodiscard]] Memory in(Store& store) const;

  /// Its type, with the current size as the minimum.
  [[nodiscard]] MemoryType type() const;

  /// A view of all of it. It never moves or shrinks.
  [[nodiscard]] std::span<std::uint8_t> bytes() const;

  /// Adds `pages` pages and returns the size before, or nothing if that is refused.
  [[nodiscard]] std::optional<std::uint64_t> grow(std::uint64_t pages) const;

  /// Wakes up to `count` guests that wait at `address`, and returns how many.
  std::uint32_t notify(std::uint64_t address,
                       std::uint32_t count) const;  // NOLINT(*-use-nodiscard)

  /// Whether both are the same memory.
  bool operator==(const SharedMemory&) const = default;

 private:
  std::shared_ptr<void> memory_;
};

}  // namespace backstop
