#include "emscripten/program/scanner.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <limits>

namespace backstop::emscripten {
namespace {

constexpr int deepest_nesting = 8;

}  // namespace

bool is_quote(char character) {
  return character == '"' || character == '\'' || character == '`';
}

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '$';
}

bool Scanner::accept(std::string_view token) {
  skip_blanks();
  const bool found = rest_.starts_with(token);
  rest_.remove_prefix(found ? token.size() : 0);
  return found;
}

std::string_view Scanner::name() {
  skip_blanks();
  skip_quote();
  const std::string_view name = take_word();
  skip_quote();
  return name;
}

std::string Scanner::literal() {
  std::string json;
  int depth = 0;
  do {
    skip_blanks();
    if (const std::string word{take_word()}; !word.empty()) {
      json += rest_.starts_with(':') ? '"' + word + '"' : word;
    } else if (const char first = take(); is_quote(first)) {
      copy_string(first, json);
    } else {
      json += first;
      depth += first == '{' || first == '[' ? 1 : 0;
      depth -= first == '}' || first == ']' ? 1 : 0;
    }
    if (depth > deepest_nesting) {
      throw BadLiteral{"is nested too deeply"};
    }
  } while (depth > 0);
  return json;
}

std::vector<uint8_t> Scanner::byte_string() {
  std::vector<uint8_t> bytes;
  const char quote = take();
  for (char character = take(); character != quote; character = take()) {
    const uint32_t code = character == '\\' ? take_escape() : take_encoded(character);
    bytes.push_back(code > std::numeric_limits<uint8_t>::max() ? 0 : code);
  }
  return bytes;
}

std::optional<uint32_t> Scanner::number() {
  skip_blanks();
  double value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  if (error != std::errc{} || !(value >= 0 && value <= std::numeric_limits<uint32_t>::max())) {
    return std::nullopt;
  }
  rest_.remove_prefix(end - rest_.data());
  return static_cast<uint32_t>(value);
}

uint32_t Scanner::take_hex(size_t digits) {
  constexpr int base = 16;
  const std::string_view text = rest_.substr(0, digits);
  uint32_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value, base).ptr != text.end()) {
    throw BadLiteral{"has a damaged escape"};
  }
  rest_.remove_prefix(text.size());
  return value;
}

// After the backslash.
uint32_t Scanner::take_escape() {
  using namespace std::string_view_literals;
  constexpr std::string_view letters = "0btnvfr";
  constexpr std::string_view meanings = "\0\b\t\n\v\f\r"sv;
  const char letter = take();
  if (letter == 'x' || letter == 'u') {
    return take_hex(letter == 'x' ? 2 : 4);
  }
  const size_t index = letters.find(letter);
  return index == npos ? take_encoded(letter) : meanings[index];
}

// The rest of a character in UTF-8.
uint32_t Scanner::take_encoded(uint8_t first) {
  constexpr unsigned bits_per_follower = 6;
  constexpr uint32_t follower_mask = (1U << bits_per_follower) - 1;
  const int length = std::countl_one(first);
  uint32_t code = first & (uint32_t{std::numeric_limits<uint8_t>::max()} >> length);
  for (int taken = 1; taken < length; ++taken) {
    code = code << bits_per_follower | (static_cast<uint8_t>(take()) & follower_mask);
  }
  return code;
}

char Scanner::take() {
  if (rest_.empty()) {
    throw BadLiteral{"is cut off, since the script ends inside it"};
  }
  const char character = rest_.front();
  rest_.remove_prefix(1);
  return character;
}

std::string_view Scanner::take_word() {
  const auto length = std::ranges::find_if_not(rest_, is_name_character) - rest_.begin();
  const std::string_view word = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return word;
}

void Scanner::copy_string(char quote, std::string& json) {
  json += '"';
  for (char character = take(); character != quote; character = take()) {
    if (character != '\\') {
      json += character == '"' ? "\\\"" : std::string(1, character);
    } else if (const char letter = take(); letter == '\'') {
      json += letter;
    } else {
      json += letter == 'x' ? "\\u00" : std::string{'\\', letter};
    }
  }
  json += '"';
}

void Scanner::skip_quote() {
  rest_.remove_prefix(!rest_.empty() && is_quote(rest_.front()) ? 1 : 0);
}

void Scanner::skip_past(std::string_view end) {
  const size_t position = rest_.find(end);
  rest_.remove_prefix(position == npos ? rest_.size() : position + end.size());
}

void Scanner::skip_blanks() {
  for (;;) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(whitespace), rest_.size()));
    if (rest_.starts_with("//")) {
      skip_past("\n");
    } else if (rest_.starts_with("/*")) {
      skip_past("*/");
    } else {
      return;
    }
  }
}

}  // namespace backstop::emscripten
