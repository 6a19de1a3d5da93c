#include "js/engine/utf8.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace backstop::js {
namespace {

constexpr std::string_view replacement = "\xef\xbf\xbd";
constexpr uint8_t ascii_end = 0x80;
constexpr char surrogate_lead = '\xed';
constexpr uint8_t least_surrogate_second = 0xa0;

namespace unit {
constexpr unsigned payload_bits = 6;
constexpr unsigned payload_mask = 0x3f;
constexpr unsigned continuation = 0x80;
constexpr unsigned lead_of_two = 0xc0;
constexpr unsigned lead_of_three = 0xe0;
constexpr unsigned end_of_one = 0x80;
constexpr unsigned end_of_two = 0x800;
}  // namespace unit

// Table 3-7 of the Unicode Standard.
struct Form {
  uint8_t last_lead;
  uint8_t least_second;
  uint8_t most_second;
  uint8_t length;
};
constexpr auto forms = std::to_array<Form>({
    {0xc1, 0xff, 0x00, 2},
    {0xdf, 0x80, 0xbf, 2},
    {0xe0, 0xa0, 0xbf, 3},
    {0xec, 0x80, 0xbf, 3},
    {0xed, 0x80, 0x9f, 3},
    {0xef, 0x80, 0xbf, 3},
    {0xf0, 0x90, 0xbf, 4},
    {0xf3, 0x80, 0xbf, 4},
    {0xf4, 0x80, 0x8f, 4},
    {0xff, 0xff, 0x00, 2},
});

struct Sequence {
  size_t length;
  bool is_whole;
};

// As much of a character as there is at the start of `bytes`, which is not ASCII.
Sequence first_sequence(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  const Form& form = *std::ranges::lower_bound(forms, lead, {}, &Form::last_lead);
  const uint8_t second = bytes.size() > 1 ? bytes[1] : 0;
  if (second < form.least_second || second > form.most_second) {
    return {1, false};
  }
  size_t length = 2;
  while (length < form.length && length < bytes.size() && is_continuation(bytes[length])) {
    ++length;
  }
  return {length, length == form.length};
}

}  // namespace

size_t well_formed_length(std::string_view bytes) {
  size_t position = 0;
  while (position < bytes.size()) {
    if (static_cast<uint8_t>(bytes[position]) < ascii_end) {
      ++position;
    } else if (const Sequence next = first_sequence(bytes.substr(position)); next.is_whole) {
      position += next.length;
    } else {
      break;
    }
  }
  return position;
}

std::string well_formed(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t good = well_formed_length(bytes);
    text += bytes.substr(0, good);
    bytes.remove_prefix(good);
    if (!bytes.empty()) {
      text += replacement;
      bytes.remove_prefix(first_sequence(bytes).length);
    }
  }
  return text;
}

void replace_surrogates(char* text, size_t size) {
  const std::string_view view{text, size};
  for (size_t at = view.find(surrogate_lead); at != std::string_view::npos;
       at = view.find(surrogate_lead, at + 1)) {
    if (size - at >= replacement.size() &&
        static_cast<uint8_t>(text[at + 1]) >= least_surrogate_second) {
      std::memcpy(text + at, replacement.data(), replacement.size());
    }
  }
}

void append_unit(std::string& text, unsigned value) {
  using namespace unit;
  if (value < end_of_one) {
    text += static_cast<char>(value);
    return;
  }
  if (value < end_of_two) {
    text += static_cast<char>(lead_of_two | value >> payload_bits);
  } else {
    text += static_cast<char>(lead_of_three | value >> 2 * payload_bits);
    text += static_cast<char>(continuation | (value >> payload_bits & payload_mask));
  }
  text += static_cast<char>(continuation | (value & payload_mask));
}

unsigned take_unit(std::string_view& text) {
  using namespace unit;
  unsigned value = static_cast<uint8_t>(text.front());
  if (value >= end_of_one) {
    value -= value >= lead_of_three ? lead_of_three : lead_of_two;
  }
  for (text.remove_prefix(1); !text.empty() && is_continuation(text[0]); text.remove_prefix(1)) {
    value = value << payload_bits | (text[0] & payload_mask);
  }
  return value;
}

size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

}  // namespace backstop::js
