// One type for each index space, and a vector that accepts only its own kind of index.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace backstop::rt {

enum class TypeIndex : uint32_t {};
enum class FunctionIndex : uint32_t {};
enum class TableIndex : uint32_t {};
enum class MemoryIndex : uint32_t {};
enum class GlobalIndex : uint32_t {};
enum class TagIndex : uint32_t {};
enum class ElementIndex : uint32_t {};
enum class DataIndex : uint32_t {};
enum class LocalIndex : uint32_t {};

// How many enclosing blocks a label skips; 0 is the innermost.
enum class LabelDepth : uint32_t {};

// A position in the module's binary. Substitute bodies are numbered past its end.
enum class CodeOffset : uint32_t {};

template <typename Enum>
constexpr std::underlying_type_t<Enum> raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

// The indices from 0 up to a count, for range-based loops.
template <typename Index>
class IndexRange {
 public:
  struct Iterator {
    uint32_t position;

    Index operator*() const { return Index{position}; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IndexRange(uint32_t count) : count_(count) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  uint32_t count_;
};

template <typename Index, typename Element, typename Allocator = std::allocator<Element>>
class IndexVector {
 public:
  IndexVector() = default;
  explicit IndexVector(uint32_t count) : elements_(count) {}
  IndexVector(uint32_t count, const Element& value) : elements_(count, value) {}

  decltype(auto) operator[](Index index) { return elements_[raw(index)]; }
  decltype(auto) operator[](Index index) const { return elements_[raw(index)]; }

  Index append(Element element) {
    if constexpr (std::is_trivially_copyable_v<Element> &&
                  std::is_default_constructible_v<Element>) {
      // push_back would build it on the stack and read it back in wider words, which stalls.
      elements_.emplace_back() = element;
    } else {
      elements_.push_back(std::move(element));
    }
    return Index{size() - 1};
  }
  void reserve(uint32_t count) { elements_.reserve(count); }
  void resize(uint32_t count, const Element& value) { elements_.resize(count, value); }

  uint32_t size() const { return static_cast<uint32_t>(elements_.size()); }
  bool empty() const { return elements_.empty(); }
  bool contains(Index index) const { return raw(index) < elements_.size(); }
  IndexRange<Index> indices() const { return IndexRange<Index>{size()}; }

  auto begin() { return elements_.begin(); }
  auto end() { return elements_.end(); }
  auto begin() const { return elements_.begin(); }
  auto end() const { return elements_.end(); }

 private:
  std::vector<Element, Allocator> elements_;
};

}  // namespace backstop::rt
