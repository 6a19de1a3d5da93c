#include "emscripten/program/scanner.h"

#include <algorithm>
#include <cctype>

namespace backstop::emscripten {
namespace {

constexpr int deepest_nesting = 8;

bool is_quote(char character) {
  return character == '"' || character == '\'';
}

}  // namespace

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
  rest_.remove_prefix(position == std::string_view::npos ? rest_.size() : position + end.size());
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
