#include "tests/generator/shrinker.h"

namespace backstop::generator {

Recipe shrink(Recipe recipe, const std::function<bool(const Program&)>& fails) {
  Program best = generate(recipe);
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = false;
    // A part comes before those within it, so large ones are tried first.
    for (size_t position = 0; position < best.parts.size();) {
      const PartId part = best.parts[position];
      recipe.omitted.insert(part);
      Program candidate = generate(recipe);
      const bool is_simpler = candidate.parts.size() + 1 < best.parts.size() ||
                              candidate.binary.size() < best.binary.size();
      if (is_simpler && fails(candidate)) {
        best = std::move(candidate);
        has_shrunk = true;
      } else {
        recipe.omitted.erase(part);
        ++position;
      }
    }
  }
  return recipe;
}

}  // namespace backstop::generator
