// The memory of one QuickJS runtime, counted against --max-memory.
//
// The heap frees all its blocks when it ends, so the runtime is never taken apart object by object.
// That would take time, and QuickJS aborts if it then finds one that it has leaked itself.
//
// QuickJS does not survive every refusal of a small block. So the heap may be *overdrawn* by a few
// megabytes, which gives the realm time to stop.
#pragma once

#include <backstop/binding.h>
#include <quickjs.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace backstop::js {

/// Bytes that count against --max-memory for as long as this exists.
class Charge {
 public:
  /// Throws ResourceError.
  Charge(const MemoryAccount& account, uint64_t bytes);
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { account_.refund(bytes_); }

 private:
  MemoryAccount account_;
  uint64_t bytes_;
};

class Heap {
 public:
  explicit Heap(const MemoryAccount& account) : account_(account) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// A runtime that lives in this heap, or null.
  JSRuntime* make_runtime();

  [[nodiscard]] const MemoryAccount& account() const { return account_; }
  [[nodiscard]] uint64_t size() const { return size_; }
  /// Tries to charge what it has overdrawn, and returns whether that is all paid.
  bool settle() { return set_size(size_) && !is_overdrawn(); }
  [[nodiscard]] bool is_overdrawn() const;
  /// Whether the limit has ever refused it a block.
  [[nodiscard]] bool has_met_limit() const { return has_met_limit_; }

 private:
  /// What precedes a block from malloc. Every block has its usable size in the word before it.
  struct alignas(std::max_align_t) Large {
    Large* previous;
    Large* next;
    size_t unused;
    size_t size;
  };
  struct FreeBlock {
    FreeBlock* next;
  };

  static constexpr size_t granule = alignof(std::max_align_t);
  static constexpr size_t class_count = 33;
  static constexpr size_t largest_small = (class_count - 1) * granule - sizeof(size_t);

  static size_t class_of(size_t size) { return (size + sizeof(size_t) + granule - 1) / granule; }

  void* allocate(size_t size);
  void release(void* block);
  void* resize(void* block, size_t size);

  void* allocate_small(size_t size_class);
  /// Allocates if `block` is null.
  void* resize_large(void* block, size_t size);
  bool set_size(uint64_t size);

  MemoryAccount account_;
  uint64_t size_ = 0;
  uint64_t charged_ = 0;
  bool has_met_limit_ = false;
  Large large_{&large_, &large_, 0, 0};
  std::array<FreeBlock*, class_count> free_{};
  /// What is left of the large block that small ones are being cut from.
  std::span<std::byte> uncut_;
};

}  // namespace backstop::js
