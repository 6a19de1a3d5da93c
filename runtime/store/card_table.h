// Records where in the heap references have been written since the last collection, with one byte
// for each stretch of addresses, called a card. That is how a collection of young objects finds
// those which only an old one refers to.
//
// Whoever writes a reference into a struct or an array must call note_write, unless nothing has
// been allocated since that object was. Compiled code does the same in line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "runtime/store/context.h"

namespace backstop::rt {

class CardTable {
 public:
  static constexpr unsigned card_shift = 9;
  static constexpr uint64_t card_size = uint64_t{1} << card_shift;
  static constexpr uint8_t written = 1;

  // Keeps Context::cards up to date. `base` is a multiple of card_size.
  CardTable(Context& context, const std::byte* base) : context_(context), base_(base) {}

  // Makes it describe that many bytes from the base.
  void cover(uint64_t bytes) {
    cards_.resize(bytes / card_size);
    publish();
  }
  void shrink_to_fit() {
    cards_.shrink_to_fit();
    publish();
  }

  void clear() { std::ranges::fill(cards_, 0); }

  // Calls `visit` with the offset of each card that was written to, and clears it.
  template <typename Visit>
  void take_written(const Visit& visit) {
    uint8_t* const begin = cards_.data();
    uint8_t* const end = begin + cards_.size();
    for (uint8_t* card = begin; card != end; *card++ = 0) {
      card = static_cast<uint8_t*>(std::memchr(card, written, static_cast<size_t>(end - card)));
      if (card == nullptr) {
        return;
      }
      visit(static_cast<uint64_t>(card - begin) * card_size);
    }
  }

 private:
  void publish() {
    context_.cards = reinterpret_cast<uintptr_t>(cards_.data()) -
                     (reinterpret_cast<uintptr_t>(base_) >> card_shift);
  }

  Context& context_;
  const std::byte* base_;
  std::vector<uint8_t> cards_;
};

inline uint8_t* card_of(const Context& context, const void* address) {
  return reinterpret_cast<uint8_t*>(
      context.cards + (reinterpret_cast<uintptr_t>(address) >> CardTable::card_shift));
}

// `place` is the element of an array, or anywhere in a struct.
inline void note_write(const Context& context, const void* place) {
  *card_of(context, place) = CardTable::written;
}

inline void note_writes(const Context& context, const std::byte* begin, uint64_t size) {
  if (size != 0) {
    std::fill(card_of(context, begin), card_of(context, begin + size - 1) + 1, CardTable::written);
  }
}

}  // namespace backstop::rt
