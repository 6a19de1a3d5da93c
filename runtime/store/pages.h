// Clears and copies large ranges without touching pages that nothing has touched yet.
//
// A guest's calloc clears memory that it has only just got, and scripts copy whole memories that
// are mostly empty. Writing those zeros would cost a fault and a real page for each.
//
// Every range must be private: anonymous memory, or a mapping of a snapshot's MemoryImage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace backstop::rt {

// Below this, asking the system costs more than it can save.
inline constexpr size_t smallest_sparse_range = size_t{4} << 20U;

// Zeroes an anonymous range, which need not be aligned, and gives its whole pages back.
void discard_pages(std::span<uint8_t> range) noexcept;

// Zeroes a range. The pages that are in use stay, since they will probably be used again.
void clear_sparsely(std::span<uint8_t> range) noexcept;

// The two may overlap.
void copy_sparsely(std::span<const uint8_t> source, uint8_t* target) noexcept;

}  // namespace backstop::rt
