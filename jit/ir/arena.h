// The memory of one compilation, and the containers that draw on it.
//
// A compilation makes thousands of short lists, and frees them together. So they take their memory
// from the Arena that is alive on their thread, and must not outlive it. Long lists use the heap,
// where what they outgrow can be used again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/module/indices.h"

namespace backstop::jit {

class Arena {
 public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Not initialised.
  template <typename Element>
  static std::span<Element> allocate(size_t count) {
    static_assert(alignof(Element) <= alignment);
    const size_t size = (count * sizeof(Element) + alignment - 1) / alignment * alignment;
    Arena& arena = *current;
    if (size > arena.unused_.size()) [[unlikely]] {
      arena.add_chunk(size);
    }
    void* start = arena.unused_.data();
    arena.unused_ = arena.unused_.subspan(size);
    return {static_cast<Element*>(start), count};
  }

  template <typename Element>
  static std::span<const Element> copy(std::span<const Element> elements) {
    const std::span<Element> copy = allocate<Element>(elements.size());
    std::uninitialized_copy(elements.begin(), elements.end(), copy.begin());
    return copy;
  }

 private:
  static constexpr size_t alignment = alignof(uint64_t);

  void add_chunk(size_t least_size);

  static constinit thread_local Arena* current;

  Arena* outer_;
  std::span<std::byte> unused_;
  std::vector<std::unique_ptr<std::byte[]>> chunks_;  // NOLINT(*-avoid-c-arrays): not zeroed.
};

template <typename Element>
struct ArenaAllocator {
  using value_type = Element;  // NOLINT(readability-identifier-naming): the standard's name.

  static constexpr size_t longest_in_arena = 8192 / sizeof(Element);

  ArenaAllocator() = default;
  template <typename Other>
  ArenaAllocator(const ArenaAllocator<Other>& /*other*/) {}

  Element* allocate(size_t count) {
    return count <= longest_in_arena ? Arena::allocate<Element>(count).data()
                                     : std::allocator<Element>{}.allocate(count);
  }
  void deallocate(Element* elements, size_t count) {
    if (count > longest_in_arena) {
      std::allocator<Element>{}.deallocate(elements, count);
    }
  }

  bool operator==(const ArenaAllocator&) const = default;
};

template <typename Element>
using List = std::vector<Element, ArenaAllocator<Element>>;

template <typename Index, typename Element>
using IndexList = rt::IndexVector<Index, Element, ArenaAllocator<Element>>;

}  // namespace backstop::jit
