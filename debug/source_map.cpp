#include "debug/source_map.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace backstop::debug {
namespace {

// A number is digits of base 64, lowest first. Each has five bits and a sixth that says whether
// another follows. The lowest bit of the whole is its sign.
uint32_t take_number(std::string_view& text) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr unsigned digit_bits = 5;
  constexpr uint64_t continues = uint64_t{1} << digit_bits;
  constexpr unsigned most_bits = 35;
  uint64_t bits = 0;
  for (unsigned shift = 0; shift < most_bits && !text.empty(); shift += digit_bits) {
    const uint64_t digit = alphabet.find(text.front());
    if (digit == std::string_view::npos) {
      break;
    }
    text.remove_prefix(1);
    bits |= (digit % continues) << shift;
    if (digit < continues) {
      const auto magnitude = static_cast<uint32_t>(bits / 2);
      return bits % 2 == 0 ? magnitude : -magnitude;
    }
  }
  throw std::runtime_error{"a number in the source map is malformed"};
}

}  // namespace

SourceMap::SourceMap(std::string_view json, const std::filesystem::path& folder) {
  const auto map = nlohmann::json::parse(json);
  const auto root = map.find("sourceRoot");
  root_ = root != map.end() && root->is_string() ? folder / root->get<std::string>() : folder;
  map.at("sources").get_to(sources_);
  read_mappings(map.at("mappings").get_ref<const std::string&>());
  std::ranges::sort(mappings_, {}, &Mapping::offset);
}

void SourceMap::read_mappings(std::string_view text) {
  // The fifth is the index of a name.
  std::array<uint32_t, 5> fields{};
  const auto& [offset, source, line, column, name] = fields;
  while (!text.empty() && !text.starts_with(';')) {
    size_t count = 0;
    while (!text.empty() && !text.starts_with(',') && !text.starts_with(';')) {
      fields.at(count++) += take_number(text);
    }
    const bool has_source = count >= fields.size() - 1 && source < sources_.size();
    if (count != 0) {
      mappings_.push_back({offset, source, has_source ? line + 1 : 0, column + 1});
    }
    text.remove_prefix(text.starts_with(',') ? 1 : 0);
  }
}

std::vector<rt::SourceFrame> SourceMap::locate(rt::CodeOffset offset) const {
  const auto next = std::ranges::upper_bound(mappings_, raw(offset), {}, &Mapping::offset);
  if (next == mappings_.begin() || std::prev(next)->line == 0) {
    return {};
  }
  const Mapping& found = *std::prev(next);
  return {{"", (root_ / sources_[found.source]).lexically_normal(), found.line, found.column}};
}

}  // namespace backstop::debug
