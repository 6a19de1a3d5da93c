// A whole script as tokens, with its brackets paired.
//
// The text is untrusted. Any text gives some tokens, in one pass; what is not JavaScript only makes
// them meaningless. The text must outlive them.
#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

namespace backstop::emscripten::closure {

// The script asks for more time or memory than any that emcc writes.
struct TooIntricate : std::exception {};

using Position = uint32_t;

// From `begin` to just before `end`.
struct Range {
  Position begin = 0;
  Position end = 0;
};

struct Token {
  // A regular expression is a string here, and so is a template with all that it interpolates.
  enum class Kind : uint8_t { none, word, number, string, punctuation };

  std::string_view text;
  Kind kind = Kind::none;
  // The closing bracket if this opens one, or else the token itself.
  Position last = 0;
};

class Tokens {
 public:
  // Throws TooIntricate.
  explicit Tokens(std::string_view text);

  Position size() const { return static_cast<Position>(tokens_.size()); }
  // An empty token beyond either end.
  const Token& operator[](Position at) const { return at < size() ? tokens_[at] : nothing_; }

  bool is(Position at, std::string_view text) const { return (*this)[at].text == text; }
  bool is_word(Position at) const { return (*this)[at].kind == Token::Kind::word; }
  bool is_variable(Position at) const { return is_word(at) && !is(at - 1, "."); }

  // The position after the token, or after the brackets that it opens.
  Position after(Position at) const { return at < size() ? tokens_[at].last + 1 : size(); }
  // What is between the bracket at `at` and its partner.
  Range inside(Position at) const { return {at + 1, after(at) - 1}; }
  // Up to the next comma, semicolon or closing bracket that is not nested in it.
  Range expression_at(Position at) const;

 private:
  std::vector<Token> tokens_;
  Token nothing_;
};

}  // namespace backstop::emscripten::closure
