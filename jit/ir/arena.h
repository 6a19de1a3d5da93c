// The memory of one compilation, and the containers that draw on it.
//
// A compilation makes thousands of short lists, and frees them together. So they take their memory
// from the Arena that is alive on their thread, and must not outlive it. Long lists use the heap,
// where what they outgrow can be used again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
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

// Like rt::IndexVector. The compiler spends much of its time appending to these and asking their
// sizes, so this keeps its size as a number, and leaves all of growing out of line.
template <typename Index, typename Element>
class IndexList {
 public:
  IndexList() = default;
  explicit IndexList(uint32_t count) {
    reserve(count);
    std::uninitialized_value_construct_n(elements_, count);
    size_ = count;
  }
  IndexList(uint32_t count, const Element& value) { resize(count, value); }
  IndexList(const IndexList& other) {
    reserve(other.size_);
    std::uninitialized_copy_n(other.elements_, other.size_, elements_);
    size_ = other.size_;
  }
  IndexList(IndexList&& other) noexcept { swap(other); }
  IndexList& operator=(IndexList other) noexcept {
    swap(other);
    return *this;
  }
  ~IndexList() {
    clear();
    Allocator{}.deallocate(elements_, capacity_);
  }

  Element& operator[](Index index) { return elements_[static_cast<size_t>(index)]; }
  const Element& operator[](Index index) const { return elements_[static_cast<size_t>(index)]; }
  Element& back() { return elements_[size_ - 1]; }
  const Element& back() const { return elements_[size_ - 1]; }

  [[gnu::always_inline]] Index append(Element element) {
    const uint32_t position = size_;
    if (position == capacity_) [[unlikely]] {
      grow(position + 1);
    }
    std::construct_at(elements_ + position, std::move(element));
    size_ = position + 1;
    return Index{position};
  }
  void reserve(uint32_t count) {
    if (count > capacity_) {
      grow(count);
    }
  }
  void resize(uint32_t count, Element value) {
    reserve(count);
    std::uninitialized_fill(end(), begin() + std::max(count, size_), value);
    std::destroy(begin() + std::min(count, size_), end());
    size_ = count;
  }
  void pop_back() { std::destroy_at(elements_ + --size_); }
  void clear() { std::destroy_n(elements_, std::exchange(size_, 0)); }
  void swap(IndexList& other) noexcept {
    std::swap(elements_, other.elements_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool contains(Index index) const { return static_cast<size_t>(index) < size_; }
  rt::IndexRange<Index> indices() const { return rt::IndexRange<Index>{size_}; }

  Element* begin() { return elements_; }
  Element* end() { return elements_ + size_; }
  const Element* begin() const { return elements_; }
  const Element* end() const { return elements_ + size_; }

 private:
  using Allocator = ArenaAllocator<Element>;

  [[gnu::noinline]] void grow(uint32_t least) {
    constexpr uint32_t first_capacity = 8;
    const uint32_t capacity = std::max({least, 2 * capacity_, first_capacity});
    Element* const grown = Allocator{}.allocate(capacity);
    std::uninitialized_move_n(elements_, size_, grown);
    std::destroy_n(elements_, size_);
    Allocator{}.deallocate(std::exchange(elements_, grown), std::exchange(capacity_, capacity));
  }

  Element* elements_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

// The same with plain numbers, for a list that a hot loop appends to.
template <typename Element>
using Buffer = IndexList<size_t, Element>;

}  // namespace backstop::jit
