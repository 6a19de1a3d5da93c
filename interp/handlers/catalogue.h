// Every handler that exists, found by the shapes of its steps.
//
// Each operation has a handler for operands in slots. Other shapes and fused steps exist only
// where they pay, and the translator asks before it uses one. Three steps are fused only if the
// first two of them are.

#pragma once

#include <span>

#include "interp/machine.h"
#include "interp/shape.h"

namespace backstop::interp {

// Null if there is none.
Handler find_handler(Key key);

inline bool has_handler(Shape shape) {
  return find_handler(key_of(shape)) != nullptr;
}

struct CatalogueEntry {
  Key key;
  Handler handler;
};

// The parts of the catalogue, spread over source files so that they compile side by side.
std::span<const CatalogueEntry> scalar_handlers();
std::span<const CatalogueEntry> vector_handlers();
std::span<const CatalogueEntry> general_handlers();
std::span<const CatalogueEntry> pair_handlers();
std::span<const CatalogueEntry> family_handlers();
std::span<const CatalogueEntry> vector_pair_handlers();

}  // namespace backstop::interp
