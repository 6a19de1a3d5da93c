// Names for the parts of a function's handler table.
#pragma once

#include <compare>
#include <cstdint>

namespace backstop::rt {

// The body of a `try` or `try_table`, numbered in order of appearance.
enum class RegionIndex : uint32_t {};
// The search goes on in the caller.
inline constexpr RegionIndex no_region{UINT32_MAX};

struct ClauseId {
  RegionIndex region = no_region;
  uint32_t position = 0;

  auto operator<=>(const ClauseId&) const = default;
};

// Where an activation keeps the exception of an open catch arm: the number of arms around it.
enum class ExceptionSlot : uint32_t {};

}  // namespace backstop::rt
