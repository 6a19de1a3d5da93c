#include "interp/handlers/catalogue.h"

#include <algorithm>
#include <stdexcept>

namespace backstop::interp {

Catalogue::Catalogue() : singles_(rt::raw(key_of({static_cast<Operation>(operation_count)}))) {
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
  if (prefixes_.size() > UINT16_MAX) {
    throw std::length_error("too many fused steps for the numbers of their prefixes");
  }

  for (const auto part : parts) {
    for (const CatalogueEntry& entry : part) {
      Prefix* prefix = nullptr;
      for (size_t index = 0; index < max_fused_steps && entry.steps[index] != no_shape; ++index) {
        const uint16_t parent = number_of(prefix);
        if (prefix != nullptr) {
          prefix->followers |= bit_of(entry.steps[index]);
        }
        prefix = &prefixes_[position_of(parent, entry.steps[index])];
        prefix->parent = parent;
        prefix->last = entry.steps[index];
      }
      prefix->handler = entry.handler;
      if (entry.steps[1] == no_shape) {
        singles_[rt::raw(entry.steps[0])] = true;
      }
    }
  }
}

}  // namespace backstop::interp
