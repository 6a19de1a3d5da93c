#include "interp/handlers/catalogue.h"

#include <algorithm>
#include <bit>

namespace backstop::interp {

Catalogue::Catalogue() {
  const std::array parts{scalar_handlers(), vector_handlers(), general_handlers(),
                         fused_scalar_handlers(), fused_vector_handlers()};
  // No entry adds more prefixes than it has steps, so the table always keeps an empty place.
  size_t step_count = 0;
  for (const auto part : parts) {
    for (const CatalogueEntry& entry : part) {
      step_count += max_fused_steps - std::ranges::count(entry.steps, no_shape);
    }
  }
  prefixes_.resize(std::bit_ceil(step_count + 1));

  for (const auto part : parts) {
    for (const CatalogueEntry& entry : part) {
      Prefix* prefix = nullptr;
      for (size_t index = 0; index < max_fused_steps && entry.steps[index] != no_shape; ++index) {
        const uint32_t parent = number_of(prefix);
        prefix = &prefixes_[position_of(parent, entry.steps[index])];
        prefix->parent = parent;
        prefix->last = entry.steps[index];
      }
      prefix->handler = entry.handler;
    }
  }
}

const Catalogue& Catalogue::get() {
  // Never destroyed: other threads may translate while the process exits.
  static const auto* const catalogue = new Catalogue;
  return *catalogue;
}

size_t Catalogue::position_of(uint32_t parent, ShapeKey last) const {
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const uint64_t edge = (uint64_t{parent} << 32U) | rt::raw(last);
  const uint64_t mask = prefixes_.size() - 1;
  for (size_t position = (edge * golden_ratio) >> std::countl_zero(mask);;
       position = (position + 1) & mask) {
    const Prefix& prefix = prefixes_[position];
    if ((prefix.last == last && prefix.parent == parent) || prefix.last == no_shape) {
      return position;
    }
  }
}

bool has_handler(Shape shape) {
  const Catalogue::Prefix* const prefix = Catalogue::get().extend(nullptr, key_of(shape));
  return prefix != nullptr && prefix->handler != nullptr;
}

}  // namespace backstop::interp
