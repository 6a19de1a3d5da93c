#include "interp/handlers/catalogue.h"

#include <array>
#include <bit>
#include <vector>

namespace backstop::interp {
namespace {

// A hash table with linear probing. Translation looks up several keys for each step, and every
// process fills the table once: std::unordered_map is slow at both.
class Catalogue {
 public:
  Catalogue() {
    const std::array parts{scalar_handlers(), vector_handlers(), general_handlers(),
                           pair_handlers(),   family_handlers(), vector_pair_handlers()};
    size_t count = 0;
    for (const auto part : parts) {
      count += part.size();
    }
    buckets_.resize(std::bit_ceil(2 * count));
    for (const auto part : parts) {
      for (const CatalogueEntry& entry : part) {
        buckets_[position_of(entry.key)] = entry;
      }
    }
  }

  Handler find(Key key) const { return buckets_[position_of(key)].handler; }

 private:
  // Where `key` is, or else where it would go.
  size_t position_of(Key key) const {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const uint64_t mask = buckets_.size() - 1;
    size_t position = (rt::raw(key) * golden_ratio) >> std::countl_zero(mask);
    while (buckets_[position].key != key && buckets_[position].key != empty_key) {
      position = (position + 1) & mask;
    }
    return position;
  }

  std::vector<CatalogueEntry> buckets_;
};

}  // namespace

Handler find_handler(Key key) {
  static const Catalogue catalogue;
  return catalogue.find(key);
}

}  // namespace backstop::interp
