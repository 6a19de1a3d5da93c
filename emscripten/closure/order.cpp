#include "emscripten/closure/order.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <utility>

namespace backstop::emscripten::closure {
namespace {

// For each guess, the length of the longest ordered run that ends with it.
template <typename Order, typename Imports>
std::map<const Guess*, size_t> longest_runs(const Imports& imports) {
  std::map<const Guess*, size_t> lengths;
  std::map<std::string_view, size_t, Order> best_by_place;
  for (const std::vector<Guess>& guesses : imports) {
    for (const Guess& guess : guesses) {
      const auto end = guess.place.ends_with('*') ? best_by_place.upper_bound(guess.place)
                                                  : best_by_place.lower_bound(guess.place);
      size_t before = 0;
      for (auto earlier = best_by_place.begin(); earlier != end; ++earlier) {
        before = std::max(before, earlier->second);
      }
      lengths[&guess] = before + 1;
    }
    for (const Guess& guess : guesses) {
      size_t& best = best_by_place[guess.place];
      best = std::max(best, lengths[&guess]);
    }
  }
  return lengths;
}

}  // namespace

std::vector<std::string_view> settle_by_order(const std::vector<std::vector<Guess>>& guesses) {
  const auto ending = longest_runs<std::less<>>(guesses);
  const auto starting = longest_runs<std::greater<>>(std::views::reverse(guesses));
  size_t longest = 0;
  for (const auto& [guess, length] : ending) {
    longest = std::max(longest, length);
  }

  // The imports and names that some longest run has as its first step, its second, and so on.
  std::vector<std::set<std::pair<size_t, std::string_view>>> steps(longest);
  for (size_t import = 0; import < guesses.size(); ++import) {
    for (const Guess& guess : guesses[import]) {
      if (ending.at(&guess) + starting.at(&guess) - 1 == longest) {
        steps[ending.at(&guess) - 1].emplace(import, guess.name);
      }
    }
  }

  std::vector<std::string_view> names(guesses.size());
  for (const auto& step : steps) {
    if (step.size() == 1) {
      names[step.begin()->first] = step.begin()->second;
    }
  }
  return names;
}

}  // namespace backstop::emscripten::closure
