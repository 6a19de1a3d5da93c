// Splits JavaScript into tokens, just well enough to tell code from strings and comments.
//
// Only a parser can be sure whether a slash divides or begins a regular expression. This goes by
// the token before it. A wrong guess nearly always leaves a bracket or a quote open, and `is_sound`
// then says not to trust any of the tokens. So it does after a space that is not ASCII.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace backstop::js {

struct Token {
  enum class Kind : uint8_t {
    /// A name, a keyword, or digits with the point that follows them.
    word,
    /// One character of an operator or a bracket, or else `++` or `--`.
    mark,
    /// With its quotes. A template that has no substitution is one too.
    string,
    /// A regular expression, or a piece of a template.
    other,
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;

  [[nodiscard]] bool is(std::string_view wanted) const { return text == wanted; }
  [[nodiscard]] bool is_any_of(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::find(wanted, text) != wanted.end();
  }
};

class Tokens {
 public:
  explicit Tokens(std::string_view source);

  /// The token that is `distance` ahead. Those past the last are of the kind `end`.
  Token peek(size_t distance = 0);
  Token take();

  /// Once all are taken: whether every bracket, quote and comment was closed.
  [[nodiscard]] bool is_sound() const { return is_sound_ && open_.empty(); }

 private:
  enum class Bracket : uint8_t { round, condition, square, curly, substitution };

  Token scan();
  void skip_space_and_comments();
  void scan_word();
  Token::Kind scan_mark();
  Token::Kind scan_template(bool is_start);
  void scan_regular_expression();
  /// Moves past the next of the characters `stops` that no backslash escapes, and returns it.
  char skip_past(std::string_view stops);
  [[nodiscard]] bool is_innermost(Bracket bracket) const;
  void close(Bracket expected);
  void give_up();

  std::string_view rest_;
  std::deque<Token> ahead_;
  std::vector<Bracket> open_;
  /// The last word that was scanned, unless it is the name of a property or more has followed it.
  std::string_view keyword_;
  bool follows_dot_ = false;
  bool expects_operand_ = true;
  bool is_sound_ = true;
};

}  // namespace backstop::js
