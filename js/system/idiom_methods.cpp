// The usual cases of the functions in js/lib/core/idioms.js, which define what each must give.

#include <algorithm>
#include <climits>
#include <cmath>
#include <string>

#include "js/engine/shortcut.h"
#include "js/engine/utf8.h"
#include "js/system/agent.h"

namespace backstop::js {
namespace {

bool is_string(const Arguments& arguments, size_t index) {
  return JS_IsString(arguments.raw(index)) != 0;
}

bool is_bytes(const Arguments& arguments, size_t index) {
  return is_typed_array(arguments.realm().context(), arguments.raw(index), JS_TYPED_ARRAY_UINT8);
}

Utf8View units_of(const Arguments& arguments, size_t index) {
  return {arguments.realm().context(), arguments.raw(index), Utf8View::Pairs::apart};
}

std::optional<JsValue> first_unused(JSValueConst /*receiver*/, const Arguments& arguments) {
  JSContext* const context = arguments.realm().context();
  const JSValueConst list = arguments.raw(0);
  const std::optional<uint32_t> last = as_index(arguments.raw(1));
  if (!last || JS_IsObject(list) == 0) {
    return std::nullopt;
  }
  for (int64_t index = 0; index <= *last; ++index) {
    const JsValue element{context, JS_GetPropertyUint32(context, list, index)};
    if (!element.is_object() && JS_ToBool(context, element.raw()) == 0) {
      return arguments.realm().number(static_cast<double>(index));
    }
  }
  return arguments.realm().number(-1);
}

std::optional<JsValue> hash_of_name(JSValueConst /*receiver*/, const Arguments& arguments) {
  constexpr uint32_t multiplier = 31;
  if (!is_string(arguments, 0) || as_index(arguments.raw(1)) != 0 ||
      as_index(arguments.raw(2)) != 0) {
    return std::nullopt;
  }
  const Utf8View name = units_of(arguments, 0);
  uint32_t hash = 0;
  for (std::string_view rest = name.text(); !rest.empty();) {
    hash = hash * multiplier + take_unit(rest);
  }
  return arguments.realm().number(static_cast<int32_t>(hash));
}

// Calls `use` with each name between the slashes that is not empty.
template <typename Use>
void for_each_name(std::string_view path, const Use& use) {
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (!name.empty()) {
      use(name);
    }
  }
}

// Puts a slash before each name. False if one is "." or "..".
bool append_plain_names(std::string& joined, const Utf8View& path) {
  bool are_plain = true;
  for_each_name(path.text(), [&](std::string_view name) {
    are_plain &= name != "." && name != "..";
    joined.append(1, '/').append(name);
  });
  return are_plain;
}

std::optional<JsValue> names_in_path(JSValueConst /*receiver*/, const Arguments& arguments) {
  if (!is_string(arguments, 0)) {
    return std::nullopt;
  }
  JsValue names = arguments.realm().array();
  uint32_t count = 0;
  for_each_name(units_of(arguments, 0).text(),
                [&](std::string_view name) { names.set(count++, arguments.realm().string(name)); });
  return names;
}

std::optional<JsValue> normal_path(JSValueConst /*receiver*/, const Arguments& arguments) {
  std::string joined;
  if (!is_string(arguments, 1) || !append_plain_names(joined, units_of(arguments, 1))) {
    return std::nullopt;
  }
  return arguments.realm().string(joined.erase(0, 1));
}

std::optional<JsValue> joined_path(JSValueConst /*receiver*/, const Arguments& arguments) {
  if (!is_string(arguments, 1) || !is_string(arguments, 2)) {
    return std::nullopt;
  }
  const Utf8View folder = units_of(arguments, 1);
  const Utf8View name = units_of(arguments, 2);
  std::string joined;
  const bool is_usual = folder.text().starts_with('/') && !name.text().empty() &&
                        !name.text().ends_with('/') && append_plain_names(joined, folder) &&
                        append_plain_names(joined, name);
  return is_usual ? std::optional{arguments.realm().string(joined)} : std::nullopt;
}

std::optional<JsValue> end_of_string(JSValueConst /*receiver*/, const Arguments& arguments) {
  const std::optional<uint32_t> start = as_index(arguments.raw(1));
  const bool is_endless = JS_IsNumber(arguments.raw(2)) != 0 && std::isnan(arguments.number(2));
  const std::optional<uint32_t> end = is_endless ? UINT32_MAX : as_index(arguments.raw(2));
  if (!is_bytes(arguments, 0) || !start || !end || *start > *end) {
    return std::nullopt;
  }
  const std::string_view bytes = as_text(attached_bytes(arguments.realm(), arguments.raw(0)));
  const size_t found = std::min<size_t>(bytes.substr(0, *end).find('\0', *start), *end);
  if (found > bytes.size()) {
    return std::nullopt;
  }
  return arguments.realm().number(static_cast<double>(found));
}

std::optional<JsValue> bytes_of_text(JSValueConst /*receiver*/, const Arguments& arguments) {
  if (!is_string(arguments, 0) || !is_bytes(arguments, 1) || as_index(arguments.raw(2)) != 0) {
    return std::nullopt;
  }
  const Utf8View text = units_of(arguments, 0);
  const std::span<uint8_t> bytes = attached_bytes(arguments.realm(), arguments.raw(1));
  if (as_index(arguments.raw(3)) != bytes.size() || character_count(text.text()) != bytes.size()) {
    return std::nullopt;
  }
  std::string_view rest = text.text();
  unsigned unit = 0;
  for (uint8_t& byte : bytes) {
    unit = take_unit(rest);
    byte = ~unit >> CHAR_BIT & unit;
  }
  return arguments.realm().number(unit);
}

bool is_well_formed(const Utf8View& view) {
  return well_formed_length(view.text()) == view.text().size();
}

std::optional<JsValue> length_in_utf8(JSValueConst /*receiver*/, const Arguments& arguments) {
  if (!is_string(arguments, 0) || as_index(arguments.raw(1)) != 0 ||
      as_index(arguments.raw(2)) != 0) {
    return std::nullopt;
  }
  const Utf8View view{arguments.realm().context(), arguments.raw(0)};
  if (!is_well_formed(view)) {
    return std::nullopt;
  }
  return arguments.realm().number(static_cast<double>(view.text().size()));
}

std::optional<JsValue> write_utf8(JSValueConst /*receiver*/, const Arguments& arguments) {
  JSContext* const context = arguments.realm().context();
  const std::optional<uint32_t> start = as_index(arguments.raw(3));
  const bool takes_bytes =
      is_bytes(arguments, 2) || is_typed_array(context, arguments.raw(2), JS_TYPED_ARRAY_INT8);
  if (!is_string(arguments, 0) || as_index(arguments.raw(1)) != 0 || !takes_bytes || !start ||
      JS_IsNumber(arguments.raw(4)) == 0) {
    return std::nullopt;
  }
  const Utf8View view{context, arguments.raw(0)};
  const std::span<uint8_t> bytes = attached_bytes(arguments.realm(), arguments.raw(2));
  const size_t end = *start + view.text().size();
  if (end > bytes.size() || static_cast<double>(end) > arguments.number(4) ||
      !is_well_formed(view)) {
    return std::nullopt;
  }
  std::ranges::copy(view.text(), bytes.subspan(*start).begin());
  return arguments.realm().number(static_cast<double>(end));
}

template <Shortcut Usual>
JsValue speed_up(Realm& realm, const Arguments& arguments) {
  return with_shortcut<Usual>(realm, arguments.function(0));
}

}  // namespace

void define_idiom_methods(Realm& realm, const JsValue& target) {
  define_methods<Realm>(realm, target, realm,
                        {
                            {"firstUnused", speed_up<first_unused>},
                            {"hashOfName", speed_up<hash_of_name>},
                            {"namesInPath", speed_up<names_in_path>},
                            {"normalPath", speed_up<normal_path>},
                            {"joinedPath", speed_up<joined_path>},
                            {"endOfString", speed_up<end_of_string>},
                            {"bytesOfText", speed_up<bytes_of_text>},
                            {"lengthInUtf8", speed_up<length_in_utf8>},
                            {"writeUtf8", speed_up<write_utf8>},
                        });
}

}  // namespace backstop::js
