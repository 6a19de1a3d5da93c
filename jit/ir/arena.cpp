#include "jit/ir/arena.h"

#include <algorithm>
#include <utility>

namespace backstop::jit {

constinit thread_local Arena* Arena::current = nullptr;

Arena::Arena() : outer_(std::exchange(current, this)) {}

Arena::~Arena() {
  current = outer_;
}

void Arena::add_chunk(size_t least_size) {
  // Small enough that malloc keeps it for the next compilation.
  constexpr size_t usual_size = size_t{96} << 10;
  const size_t size = std::max(least_size, usual_size);
  // NOLINTNEXTLINE(*-avoid-c-arrays)
  unused_ = {chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
}

}  // namespace backstop::jit
