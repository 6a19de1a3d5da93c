#include "emscripten/closure/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace backstop::emscripten::closure {
namespace {

// A script with a file system has some 30,000.
constexpr size_t max_tokens = size_t{1} << 21U;
// The rest is cut off, so that tokens compare quickly.
constexpr size_t longest_token = 128;

// Only those whose parts would be misread. Each comes before its own beginnings.
constexpr auto long_operators = std::to_array<std::string_view>(
    {">>>=", "===", "!==", ">>>", "...", "=>", "==", "!=", "<=", ">=", ">>", "++", "--"});

bool is_digit(char character) {
  return std::isdigit(static_cast<unsigned char>(character)) != 0;
}

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '$';
}

bool is_one_of(const Token& token, std::string_view characters) {
  return token.kind == Token::Kind::punctuation &&
         characters.find(token.text.front()) != std::string_view::npos;
}

std::string_view past(std::string_view text, std::string_view end) {
  const size_t position = text.find(end);
  return position == std::string_view::npos ? "" : text.substr(position + end.size());
}

std::string_view without_blanks(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.starts_with("//") || text.starts_with("#!")) {
      text = past(text, "\n");
    } else if (text.starts_with("/*")) {
      text = past(text, "*/");
    } else {
      return text;
    }
  }
}

// Of a string or regular expression. One that is not closed ends with its line.
size_t quoted_length(std::string_view text) {
  const char quote = text.front();
  bool is_in_class = false;
  for (size_t at = 1; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '\\') {
      ++at;
    } else if (character == '\n' || (character == quote && !is_in_class)) {
      return at + 1;
    } else if (quote == '/' && (character == '[' || character == ']')) {
      is_in_class = character == '[';
    }
  }
  return text.size();
}

// A template within a template reads as three, which is as good.
size_t template_length(std::string_view text) {
  for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '`') {
      return at + 1;
    }
  }
  return text.size();
}

// Whether a slash after it divides.
bool ends_operand(const Token& token) {
  if (token.kind == Token::Kind::punctuation) {
    return is_one_of(token, ")]") || token.text == "++" || token.text == "--";
  }
  return token.kind != Token::Kind::none && token.text != "return";
}

Token first_token(std::string_view text, const Token& previous) {
  const char first = text.front();
  if (is_word_character(first)) {
    const auto length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    return {text.substr(0, length), is_digit(first) ? Token::Kind::number : Token::Kind::word};
  }
  if (first == '`') {
    return {text.substr(0, template_length(text)), Token::Kind::string};
  }
  if (first == '"' || first == '\'' || (first == '/' && !ends_operand(previous))) {
    return {text.substr(0, quoted_length(text)), Token::Kind::string};
  }
  const auto* const found = std::ranges::find_if(
      long_operators, [text](std::string_view each) { return text.starts_with(each); });
  return {text.substr(0, found == long_operators.end() ? 1 : found->size()),
          Token::Kind::punctuation};
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  std::vector<Position> open;
  for (text = without_blanks(text); !text.empty(); text = without_blanks(text)) {
    if (tokens_.size() == max_tokens) {
      throw TooIntricate{};
    }
    Token token = first_token(text, (*this)[size() - 1]);
    token.last = size();
    if (is_one_of(token, "([{")) {
      open.push_back(size());
    } else if (is_one_of(token, ")]}") && !open.empty()) {
      tokens_[open.back()].last = size();
      open.pop_back();
    }
    text.remove_prefix(token.text.size());
    token.text = token.text.substr(0, longest_token);
    tokens_.push_back(token);
  }
}

Range Tokens::expression_at(Position at) const {
  Position end = at;
  while (end < size() && !is_one_of(tokens_[end], ",;)]}")) {
    end = after(end);
  }
  return {at, end};
}

}  // namespace backstop::emscripten::closure
