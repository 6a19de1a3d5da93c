#include "js/engine/heap.h"

#include <backstop/error.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

namespace backstop::js {
namespace {

// Not counted, so that the engine and its library start under any limit.
constexpr uint64_t free_allowance = uint64_t{2} << 20U;
constexpr uint64_t largest_overdraft = uint64_t{4} << 20U;
constexpr size_t chunk_size = size_t{64} << 10U;

uint64_t counted_part(uint64_t size) {
  return size - std::min(size, free_allowance);
}

size_t usable_size(const void* block) {
  return block == nullptr ? 0 : static_cast<const size_t*>(block)[-1];
}

// QuickJS clears an ArrayBuffer at once, which would take a page fault for every 4 KiB.
void advise_huge_pages(void* block, size_t size) {
  constexpr size_t huge_page = size_t{2} << 20U;
  if (size >= 2 * huge_page && std::align(huge_page, huge_page, block, size) != nullptr) {
    madvise(block, size - size % huge_page, MADV_HUGEPAGE);
  }
}

Heap& heap_of(const JSMallocState* state) {
  return *static_cast<Heap*>(state->opaque);
}

}  // namespace

Charge::Charge(const MemoryAccount& account, uint64_t bytes) : account_(account), bytes_(bytes) {
  if (!account_.try_charge(bytes)) {
    throw ResourceError{"out of memory: the limit of --max-memory is reached"};
  }
}

Heap::~Heap() {
  for (Large* block = large_.next; block != &large_;) {
    std::free(std::exchange(block, block->next));
  }
  set_size(0);
}

// QuickJS looks at `malloc_size` to decide when to collect cycles.
JSRuntime* Heap::make_runtime() {
  static constexpr JSMallocFunctions functions{
      .js_malloc =
          [](JSMallocState* state, size_t size) {
            void* const block = heap_of(state).allocate(size);
            state->malloc_size += usable_size(block);
            return block;
          },
      .js_free =
          [](JSMallocState* state, void* block) {
            state->malloc_size -= usable_size(block);
            heap_of(state).release(block);
          },
      .js_realloc =
          [](JSMallocState* state, void* block, size_t size) {
            const size_t before = usable_size(block);
            void* const resized = heap_of(state).resize(block, size);
            if (resized != nullptr || size == 0) {
              state->malloc_size += usable_size(resized) - before;
            }
            return resized;
          },
      .js_malloc_usable_size = usable_size,
  };
  return JS_NewRuntime2(&functions, this);
}

void* Heap::allocate(size_t size) {
  return size <= largest_small ? allocate_small(class_of(size)) : resize_large(nullptr, size);
}

void* Heap::allocate_small(size_t size_class) {
  if (FreeBlock* const block = free_[size_class]) {
    free_[size_class] = block->next;
    return block;
  }
  const size_t size = size_class * granule;
  if (uncut_.size() < size) {
    auto* const chunk = static_cast<std::byte*>(resize_large(nullptr, chunk_size));
    if (chunk == nullptr) {
      return nullptr;
    }
    // So that what follows each size is aligned.
    uncut_ = std::span{chunk, chunk_size}.subspan(granule - sizeof(size_t));
  }
  auto* const header = reinterpret_cast<size_t*>(uncut_.data());
  uncut_ = uncut_.subspan(size);
  *header = size - sizeof(size_t);
  return header + 1;
}

void Heap::release(void* block) {
  const size_t size = usable_size(block);
  if (size > largest_small) {
    Large* const large = static_cast<Large*>(block) - 1;
    large->previous->next = large->next;
    large->next->previous = large->previous;
    std::free(large);
    set_size(size_ - size);
  } else if (block != nullptr) {
    FreeBlock*& first = free_[class_of(size)];
    first = new (block) FreeBlock{first};
  }
}

void* Heap::resize(void* block, size_t size) {
  const size_t before = usable_size(block);
  if (size == 0) {
    release(block);
    return nullptr;
  }
  if (before > largest_small && size > largest_small) {
    return resize_large(block, size);
  }
  if (block != nullptr && class_of(size) == class_of(before)) {
    return block;
  }
  void* const resized = allocate(size);
  if (resized != nullptr && block != nullptr) {
    std::memcpy(resized, block, std::min(size, before));
    release(block);
  }
  return resized;
}

void* Heap::resize_large(void* block, size_t size) {
  const uint64_t total_before = size_;
  if (size > PTRDIFF_MAX || !set_size(size_ - usable_size(block) + size)) {
    return nullptr;
  }
  Large* const old = block == nullptr ? nullptr : static_cast<Large*>(block) - 1;
  auto* const large = static_cast<Large*>(std::realloc(old, sizeof(Large) + size));
  if (large == nullptr) {
    set_size(total_before);
    return nullptr;
  }
  if (block == nullptr) {
    advise_huge_pages(large, size);
    large->previous = &large_;
    large->next = large_.next;
  }
  large->size = size;
  large->previous->next = large;
  large->next->previous = large;
  return large + 1;
}

bool Heap::is_overdrawn() const {
  return counted_part(size_) > charged_;
}

bool Heap::set_size(uint64_t size) {
  const uint64_t due = counted_part(size);
  if (due <= charged_) {
    account_.refund(std::exchange(charged_, due) - due);
  } else if (account_.try_charge(due - charged_)) {
    charged_ = due;
  } else if (due - charged_ > largest_overdraft) {
    has_met_limit_ = true;
    return false;
  }
  size_ = size;
  return true;
}

}  // namespace backstop::js
