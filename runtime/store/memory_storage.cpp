#include "runtime/store/memory_storage.h"

#include <algorithm>

namespace backstop::rt {
namespace {

// A huge page is zeroed whole at its first touch. Small programs should not pay for that, and a
// large memory that is written sparsely would take all its size. So only this range has them.
constexpr uint64_t huge_pages_begin = uint64_t{4} << 20;
constexpr uint64_t huge_pages_end = uint64_t{64} << 20;

static_assert(page_size % Reservation::alignment == 0, "the first byte past a memory must fault");

Reservation::Request with_contents_of(const MemoryImage* image, Reservation::Request room) {
  room.contents = image == nullptr ? Reservation::Contents::nothing : image->contents();
  return room;
}

}  // namespace

MemoryStorage::MemoryStorage(const Reservation::Request& room, const MemoryImage* image)
    : reservation_(with_contents_of(image, room)),
      is_guarded_(room.ideal && reservation_.size() == guarded_size) {
  const bool has_image = reservation_.committed() != 0;
  if (!has_image && !is_guarded_ && Reservation::is_crowded()) {
    // If this fails, each growth commits its own pages as usual.
    static_cast<void>(reservation_.commit_all());
  }
  if (image != nullptr && has_image) {
    origin_ = image->weak_from_this();
  } else if (image != nullptr) {
    load(*image);
  }
}

void MemoryStorage::load(const MemoryImage& image) {
  origin_.reset();
  image.map_into(reservation_);
  origin_ = image.weak_from_this();
}

MemoryStorage::~MemoryStorage() {
  if (const auto image = origin_.lock(); image && image->revert(reservation_.base())) {
    reservation_.hand_on(image->contents(), image->size());
  }
}

bool MemoryStorage::grow(uint64_t bytes) noexcept {
  const uint64_t end = size_ + bytes;
  const bool commits = end > reservation_.committed();
  if (!reservation_.commit(end)) {
    return false;
  }
  if (commits) {
    reservation_.advise_huge_pages(std::max(size_, huge_pages_begin), std::min(end, huge_pages_end),
                                   true);
    reservation_.advise_huge_pages(std::max(size_, huge_pages_end), end, false);
  }
  size_ = end;
  return true;
}

}  // namespace backstop::rt
