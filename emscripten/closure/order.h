// emcc lists imports in the order of their names. That tells apart functions that look alike, and
// exposes one that only resembles a function of the library.
#pragma once

#include <string_view>
#include <vector>

namespace backstop::emscripten::closure {

struct Guess {
  std::string_view name;
  // The name by which it would have been sorted. Several imports may share one that ends with *.
  std::string_view place;
};

// For each import, the name that it has in every reading that keeps the most imports in order.
// Empty if there is no such name. The time is that of the guesses times the distinct places.
std::vector<std::string_view> settle_by_order(const std::vector<std::vector<Guess>>& guesses);

}  // namespace backstop::emscripten::closure
