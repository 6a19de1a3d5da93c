// Elements grouped by a dense key, in the order in which they were added: two flat arrays in place
// of a vector of vectors. Filled first, then sealed, then read.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "jit/ir/arena.h"

namespace backstop::jit {

template <typename Key, typename Element>
class Buckets {
 public:
  void reserve(size_t count) { added_.reserve(static_cast<uint32_t>(count)); }
  void add(Key key, Element element) { added_.append({key, element}); }

  void seal(uint32_t key_count) {
    starts_ = Buffer<uint32_t>(key_count + 2);
    for (const auto& [key, element] : added_) {
      ++starts_[rt::raw(key) + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    elements_ = Buffer<Element>(added_.size());
    for (const auto& [key, element] : added_) {
      elements_[starts_[rt::raw(key) + 1]++] = element;
    }
    added_ = {};
  }

  // In place of `add` and `seal`, where the keys come in order: all the elements of the next one.
  void append_bucket(std::span<const Element> elements) {
    if (starts_.empty()) {
      starts_.append(0);
    }
    for (const Element& element : elements) {
      elements_.append(element);
    }
    starts_.append(elements_.size());
  }
  void reserve_buckets(uint32_t key_count, uint32_t element_count) {
    starts_.reserve(key_count + 1);
    elements_.reserve(element_count);
  }

  std::span<const Element> operator[](Key key) const {
    const uint32_t start = starts_[rt::raw(key)];
    return {elements_.begin() + start, starts_[rt::raw(key) + 1] - start};
  }

 private:
  struct Added {
    Key key;
    Element element;
  };

  Buffer<Added> added_;
  Buffer<uint32_t> starts_;
  Buffer<Element> elements_;
};

}  // namespace backstop::jit
