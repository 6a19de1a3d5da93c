// The one reader of JavaScript: it takes tokens from the front of a text, past spaces and comments.
//
// It knows names, punctuation and literals, which is enough to find facts in a script that a known
// tool wrote. The text is untrusted, and may end anywhere.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace backstop::emscripten {

inline constexpr size_t npos = std::string_view::npos;
inline constexpr std::string_view whitespace = " \t\r\n";

bool is_name_character(char character);
bool is_quote(char character);

// A literal is cut off, or nested too deeply. what() completes a sentence about it.
class BadLiteral : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  // Takes `token` if it is next.
  bool accept(std::string_view token);
  // An identifier, in quotes or not. Empty if none is next.
  std::string_view name();
  // A string, array or object, rewritten as JSON: minifiers drop the quotes of keys and change the
  // others. Throws BadLiteral.
  std::string literal();
  // A string whose characters stand for bytes. One above 255 stands for a zero. Throws BadLiteral.
  std::vector<uint8_t> byte_string();
  // A whole number, which a minifier may have written as 1e3.
  std::optional<uint32_t> number();

  std::string_view rest() const { return rest_; }

 private:
  char take();
  uint32_t take_hex(size_t digits);
  uint32_t take_escape();
  uint32_t take_encoded(uint8_t first);
  std::string_view take_word();
  void copy_string(char quote, std::string& json);
  void skip_quote();
  void skip_past(std::string_view end);
  void skip_blanks();

  std::string_view rest_;
};

}  // namespace backstop::emscripten
