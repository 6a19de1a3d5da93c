#include "js/rewrite/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace backstop::js {
namespace {

constexpr auto keywords_before_operand =
    std::to_array<std::string_view>({"await", "case", "delete", "do", "else", "in", "instanceof",
                                     "new", "return", "throw", "typeof", "void", "yield"});
constexpr auto keywords_before_condition = std::to_array<std::string_view>({"for", "if", "while"});
constexpr auto wide_spaces = std::to_array<std::string_view>(
    {"\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
     "\u2007", "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000",
     "\ufeff"});

bool is_among(std::string_view word, const auto& words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_part_of_word(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return isascii(byte) == 0 || std::isalnum(byte) != 0 || byte == '_' || byte == '$';
}

bool has_wide_space(std::string_view word) {
  const auto has = [&](std::string_view space) {
    return word.find(space) != std::string_view::npos;
  };
  return !std::ranges::all_of(word, [](char byte) { return isascii(byte) != 0; }) &&
         std::ranges::any_of(wide_spaces, has);
}

std::string_view after(std::string_view text, size_t position) {
  return text.substr(std::min(position, text.size()));
}

}  // namespace

Tokens::Tokens(std::string_view source)
    : rest_(source.starts_with("#!") ? after(source, source.find('\n')) : source) {}

Token Tokens::peek(size_t distance) {
  while (ahead_.size() <= distance) {
    ahead_.push_back(scan());
  }
  return ahead_[distance];
}

Token Tokens::take() {
  const Token token = peek();
  ahead_.pop_front();
  return token;
}

Token Tokens::scan() {
  skip_space_and_comments();
  const std::string_view start = rest_;
  Token token;
  if (rest_.empty()) {
    return token;
  }
  if (is_part_of_word(rest_.front())) {
    scan_word();
    token.kind = Token::Kind::word;
  } else {
    token.kind = scan_mark();
  }
  token.text = start.substr(0, start.size() - rest_.size());

  const bool is_word = token.kind == Token::Kind::word;
  keyword_ = is_word && !follows_dot_ ? token.text : "";
  follows_dot_ = token.is(".");
  if (is_word) {
    expects_operand_ = is_among(keyword_, keywords_before_operand);
  }
  return token;
}

void Tokens::skip_space_and_comments() {
  while (true) {
    rest_ = after(rest_, rest_.find_first_not_of(" \t\n\v\f\r"));
    if (rest_.starts_with("//")) {
      rest_ = after(rest_, rest_.find_first_of("\n\r"));
    } else if (!rest_.starts_with("/*")) {
      return;
    } else if (const size_t end = rest_.find("*/", 2); end != std::string_view::npos) {
      rest_.remove_prefix(end + 2);
    } else {
      give_up();
    }
  }
}

void Tokens::scan_word() {
  const std::string_view word{rest_.begin(), std::ranges::find_if_not(rest_, is_part_of_word)};
  rest_.remove_prefix(word.size());
  // No property follows the point in `1.`.
  if (rest_.starts_with('.') && word.find_first_not_of("0123456789_") == std::string_view::npos) {
    rest_.remove_prefix(1);
  }
  if (has_wide_space(word)) {
    give_up();
  }
}

Token::Kind Tokens::scan_mark() {
  const char mark = rest_.front();
  rest_.remove_prefix(1);
  const bool is_operand = std::exchange(expects_operand_, true);
  switch (mark) {
    case '"':
    case '\'':
      if (skip_past(mark == '"' ? "\"\n" : "'\n") != mark) {
        give_up();
      }
      expects_operand_ = false;
      return Token::Kind::string;
    case '`':
      return scan_template(/*is_start=*/true);
    case '/':
      if (is_operand) {
        scan_regular_expression();
        return Token::Kind::other;
      }
      break;
    case '+':
    case '-':
      if (rest_.starts_with(mark)) {
        rest_.remove_prefix(1);
        expects_operand_ = is_operand;
      }
      break;
    case '(':
      open_.push_back(is_among(keyword_, keywords_before_condition) ? Bracket::condition
                                                                    : Bracket::round);
      break;
    case ')':
      expects_operand_ = is_innermost(Bracket::condition);
      close(expects_operand_ ? Bracket::condition : Bracket::round);
      break;
    case '[':
      open_.push_back(Bracket::square);
      break;
    case ']':
      expects_operand_ = false;
      close(Bracket::square);
      break;
    case '{':
      open_.push_back(Bracket::curly);
      break;
    case '}':
      if (is_innermost(Bracket::substitution)) {
        open_.pop_back();
        return scan_template(/*is_start=*/false);
      }
      close(Bracket::curly);
      break;
    default:
      break;
  }
  return Token::Kind::mark;
}

Token::Kind Tokens::scan_template(bool is_start) {
  while (skip_past("`$") == '$') {
    if (rest_.starts_with('{')) {
      rest_.remove_prefix(1);
      open_.push_back(Bracket::substitution);
      return Token::Kind::other;
    }
  }
  expects_operand_ = false;
  return is_start ? Token::Kind::string : Token::Kind::other;
}

// Its flags follow as a word.
void Tokens::scan_regular_expression() {
  char stop = skip_past("/[\n");
  while (stop == '[' && skip_past("]\n") == ']') {
    stop = skip_past("/[\n");
  }
  if (stop != '/') {
    give_up();
  }
  expects_operand_ = false;
}

char Tokens::skip_past(std::string_view stops) {
  for (size_t at = 0; at < rest_.size(); ++at) {
    const char character = rest_[at];
    if (character == '\\') {
      at += rest_.substr(at + 1).starts_with("\r\n") ? 2 : 1;
    } else if (std::ranges::find(stops, character) != stops.end()) {
      rest_.remove_prefix(at + 1);
      return character;
    }
  }
  give_up();
  return '\0';
}

bool Tokens::is_innermost(Bracket bracket) const {
  return !open_.empty() && open_.back() == bracket;
}

void Tokens::close(Bracket expected) {
  if (is_innermost(expected)) {
    open_.pop_back();
  } else {
    is_sound_ = false;
  }
}

void Tokens::give_up() {
  is_sound_ = false;
  rest_.remove_prefix(rest_.size());
}

}  // namespace backstop::js
