// The encodings of Buffer, TextEncoder and TextDecoder, which would be slow in JavaScript.

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "js/engine/utf8.h"
#include "js/system/agent.h"

namespace backstop::js {
namespace {

// Hexadecimal and base 64 both write a few bits as each digit.
struct Radix {
  std::string_view digits;
  unsigned bits;
  bool is_padded;
};

constexpr Radix hex{"0123456789abcdef", 4, false};
constexpr Radix base64{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6, true};
constexpr Radix base64_url{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 6,
                           false};
constexpr size_t base64_group = 4;

std::string to_digits(std::string_view bytes, const Radix& radix) {
  std::string text;
  const auto add = [&](unsigned value) { text += radix.digits[value % radix.digits.size()]; };
  unsigned pending = 0;
  unsigned count = 0;
  for (const char byte : bytes) {
    pending = pending << CHAR_BIT | static_cast<uint8_t>(byte);
    for (count += CHAR_BIT; count >= radix.bits; count -= radix.bits) {
      add(pending >> (count - radix.bits));
    }
  }
  if (count > 0) {
    add(pending << (radix.bits - count));
  }
  text.append(radix.is_padded ? -text.size() % base64_group : 0, '=');
  return text;
}

// As in Node, base 64 takes both alphabets and skips what is no digit, where hexadecimal stops.
std::string from_digits(std::string_view text, const Radix& radix) {
  const bool is_hex = &radix == &hex;
  std::array<int8_t, UCHAR_MAX + 1> values{};
  values.fill(-1);
  for (const std::string_view digits :
       {radix.digits,
        is_hex ? "0123456789ABCDEF" : (radix.is_padded ? base64_url : base64).digits}) {
    for (size_t value = 0; value < digits.size(); ++value) {
      values[static_cast<uint8_t>(digits[value])] = static_cast<int8_t>(value);
    }
  }
  std::string bytes;
  bytes.reserve(text.size() * radix.bits / CHAR_BIT);
  unsigned pending = 0;
  unsigned count = 0;
  for (const char digit : text) {
    const int value = values[static_cast<uint8_t>(digit)];
    if (value >= 0) {
      pending = pending << radix.bits | value;
      count += radix.bits;
    } else if (is_hex || digit == '=') {
      break;
    }
    if (count >= CHAR_BIT) {
      count -= CHAR_BIT;
      bytes += static_cast<char>(pending >> count);
    }
  }
  return bytes;
}

const Radix* radix_named(std::string_view name) {
  if (name == "hex") {
    return &hex;
  }
  return name == "base64" ? &base64 : name == "base64url" ? &base64_url : nullptr;
}

// Each unit gives its `width` lowest bytes.
std::string from_units(std::string_view text, size_t width) {
  std::string bytes;
  while (!text.empty()) {
    const unsigned value = take_unit(text);
    bytes.append(reinterpret_cast<const char*>(&value), width);
  }
  return bytes;
}

std::string to_units(std::string_view bytes, size_t width, unsigned mask) {
  std::string text;
  for (size_t at = 0; at + width <= bytes.size(); at += width) {
    unsigned value = 0;
    std::memcpy(&value, &bytes[at], width);
    append_unit(text, value & mask);
  }
  return text;
}

size_t unit_width(std::string_view encoding) {
  return encoding == "utf16le" ? sizeof(char16_t) : sizeof(char);
}

JsValue decode(Realm& realm, const Arguments& arguments) {
  const std::string encoding = arguments.text(1);
  const std::string_view bytes = as_text(arguments.bytes(0));
  if (encoding == "utf8") {
    return well_formed_length(bytes) == bytes.size() ? realm.string(bytes)
                                                     : realm.string(well_formed(bytes));
  }
  if (const Radix* radix = radix_named(encoding)) {
    return realm.string(to_digits(bytes, *radix));
  }
  const unsigned mask = encoding == "ascii" ? SCHAR_MAX : UINT_MAX;
  return realm.string(to_units(bytes, unit_width(encoding), mask));
}

JsValue encode(Realm& realm, const Arguments& arguments) {
  const std::string encoding = arguments.text(1);
  const auto pairs = encoding == "utf8" ? Utf8View::Pairs::joined : Utf8View::Pairs::apart;
  const Utf8View view{realm.context(), arguments.string(0), pairs};
  if (encoding == "utf8") {
    JsValue buffer = realm.buffer(view.text());
    size_t size = 0;
    uint8_t* const copy = JS_GetArrayBuffer(realm.context(), &size, buffer.raw());
    replace_surrogates(reinterpret_cast<char*>(copy), size);
    return buffer;
  }
  const Radix* const radix = radix_named(encoding);
  return realm.buffer(radix != nullptr ? from_digits(view.text(), *radix)
                                       : from_units(view.text(), unit_width(encoding)));
}

// Writes whole characters, and returns the number of bytes.
JsValue encode_into(Realm& realm, const Arguments& arguments) {
  const Utf8View view{realm.context(), arguments.string(0)};
  const std::string_view text = view.text();
  const std::span<uint8_t> target = arguments.bytes(1);
  size_t size = std::min(text.size(), target.size());
  while (size > 0 && size < text.size() && is_continuation(text[size])) {
    --size;
  }
  std::ranges::copy(text.substr(0, size), target.begin());
  replace_surrogates(reinterpret_cast<char*>(target.data()), size);
  return realm.number(static_cast<double>(size));
}

}  // namespace

void define_text_methods(Realm& realm, const JsValue& target) {
  define_methods<Realm>(realm, target, realm,
                        {
                            {"decode", decode},
                            {"encode", encode},
                            {"encodeInto", encode_into},
                            {"utf8Length",
                             [](Realm& realm, const Arguments& arguments) {
                               const Utf8View view{realm.context(), arguments.string(0)};
                               return realm.number(static_cast<double>(view.text().size()));
                             }},
                            {"isUtf8",
                             [](Realm& realm, const Arguments& arguments) {
                               const std::string_view bytes = as_text(arguments.bytes(0));
                               return realm.boolean(well_formed_length(bytes) == bytes.size());
                             }},
                            {"printable",
                             [](Realm& realm, const Arguments& arguments) {
                               return realm.string(printable(arguments.text(0)));
                             }},
                        });
}

}  // namespace backstop::js
