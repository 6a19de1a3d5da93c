// Elements grouped by a dense key, in the order in which they were added: two flat arrays in place
// of a vector of vectors. Filled first, then sealed, then read.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "jit/ir/arena.h"

namespace backstop::jit {

template <typename Key, typename Element>
class Buckets {
 public:
  void reserve(size_t count) { added_.reserve(count); }
  void add(Key key, Element element) { added_.emplace_back() = {key, element}; }

  void seal(uint32_t key_count) {
    starts_.assign(key_count + 2, 0);
    for (const auto& [key, element] : added_) {
      ++starts_[rt::raw(key) + 2];
    }
    for (size_t position = 1; position < starts_.size(); ++position) {
      starts_[position] += starts_[position - 1];
    }
    elements_.resize(added_.size());
    for (const auto& [key, element] : added_) {
      elements_[starts_[rt::raw(key) + 1]++] = element;
    }
    added_ = decltype(added_){};
  }

  std::span<const Element> operator[](Key key) const {
    const uint32_t start = starts_[rt::raw(key)];
    return {elements_.data() + start, starts_[rt::raw(key) + 1] - start};
  }

 private:
  List<std::pair<Key, Element>> added_;
  List<uint32_t> starts_;
  List<Element> elements_;
};

}  // namespace backstop::jit
