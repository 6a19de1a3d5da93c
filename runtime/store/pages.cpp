#include "runtime/store/pages.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace backstop::rt {
namespace {

// One huge page, which is touched as a whole.
constexpr size_t piece_size = size_t{2} << 20U;
constexpr size_t smallest_page = 4096;

size_t distance_to_boundary(const uint8_t* address, size_t alignment) {
  return -reinterpret_cast<uintptr_t>(address) % alignment;
}

// Calls `work(offset, size)` for each part of `range` that lies in one huge page.
template <typename Work>
void for_each_piece(std::span<const uint8_t> range, const Work& work) {
  for (size_t offset = 0; offset < range.size();) {
    const size_t room = 1 + distance_to_boundary(&range[offset] + 1, piece_size);
    const size_t size = std::min(room, range.size() - offset);
    work(offset, size);
    offset += size;
  }
}

// Then it is untouched, or else in swap. Reading it to find out would make some kernels give up
// its huge page at the first write. A snapshot's page is present while its image has it in memory.
bool is_absent(std::span<const uint8_t> piece) {
  std::array<unsigned char, piece_size / smallest_page> is_resident{};
  void* const start = const_cast<uint8_t*>(piece.data());  // Only the address is used.
  return piece.size() == piece_size && mincore(start, piece_size, is_resident.data()) == 0 &&
         std::ranges::none_of(is_resident, [](unsigned char flags) { return (flags & 1U) != 0; });
}

// A snapshot's pages would come back as its image has them, and not as zeros. So MADV_FREE goes
// first, which fails for all but anonymous pages.
bool try_discard(std::span<uint8_t> pages) {
  return madvise(pages.data(), pages.size(), MADV_FREE) == 0 &&
         madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0;
}

bool may_have_swap() {
  struct sysinfo system {};
  return sysinfo(&system) != 0 || system.totalswap != 0;
}

bool is_clear(std::span<const uint8_t> piece) {
  // Nothing writes to it. As a constant it would take room in the file.
  static std::array<uint8_t, smallest_page> zeros;
  for (; !piece.empty(); piece = piece.subspan(std::min(piece.size(), zeros.size()))) {
    if (std::memcmp(piece.data(), zeros.data(), std::min(piece.size(), zeros.size())) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

void discard_pages(std::span<uint8_t> range) noexcept {
  const auto page = static_cast<size_t>(getpagesize());
  const size_t head = std::min(distance_to_boundary(range.data(), page), range.size());
  const std::span pages = range.subspan(head, (range.size() - head) / page * page);
  // Locked pages cannot be given back.
  if (!pages.empty() && madvise(pages.data(), pages.size(), MADV_DONTNEED) != 0) {
    std::ranges::fill(pages, 0);
  }
  std::ranges::fill(range.first(head), 0);
  std::ranges::fill(range.subspan(head + pages.size()), 0);
}

void clear_sparsely(std::span<uint8_t> range) noexcept {
  for_each_piece(range, [&](size_t offset, size_t size) {
    const std::span piece = range.subspan(offset, size);
    const bool is_discarded = is_absent(piece) && try_discard(piece);
    if (!is_discarded && !is_clear(piece)) {
      std::memset(piece.data(), 0, size);
    }
  });
}

void copy_sparsely(std::span<const uint8_t> source, uint8_t* target) noexcept {
  const std::less<> precedes;
  const bool overlap = precedes(source.data(), target + source.size()) &&
                       precedes(target, source.data() + source.size());
  if (overlap || source.size() < smallest_sparse_range) {
    std::memmove(target, source.data(), source.size());
    return;
  }
  // Zeros are put off until their run ends, since the pieces of the target lie elsewhere.
  const bool is_absence_proof = !may_have_swap();
  size_t done = 0;
  for_each_piece(source, [&](size_t offset, size_t size) {
    const std::span piece = source.subspan(offset, size);
    if (!(is_absence_proof && is_absent(piece)) && !is_clear(piece)) {
      clear_sparsely({target + done, offset - done});
      std::ranges::copy(piece, target + offset);
      done = offset + size;
    }
  });
  clear_sparsely({target + done, source.size() - done});
}

}  // namespace backstop::rt
