// The handlers that were chosen from profiles, for sequences with vectors.

#include "interp/handlers/composition.h"
#include "runtime/numeric/vector.h"

namespace backstop::interp {

std::span<const CatalogueEntry> fused_vector_handlers() {
  static constexpr CatalogueEntry entries[] = {
#define BACKSTOP_FUSE(...) fuse<__VA_ARGS__>,
#include "interp/handlers/fused_vector.def"
#undef BACKSTOP_FUSE
  };
  return entries;
}

}  // namespace backstop::interp
