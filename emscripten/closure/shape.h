// What is left of JavaScript without the names that Closure chose, and patterns to search it with.
//
// The shape of `function(a,b){return x[a>>>2>>>0]=b.dev+Xa(b.yb,"s");}` is
// `^{return _[A>>2]=B.dev+_(B._,'s')}`: parameters are capitals in their order, any other short
// name is `_`, and an export of the module is `#`. Only words are set apart by a space. The shape
// of a value that is no function begins with `^=`.
//
// In a pattern `_` also stands for a parameter, `~` for a short stretch of anything, and `@` for
// the export that is sought. " | " separates alternatives.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emscripten/closure/outline.h"

namespace backstop::emscripten::closure {

// Removes what comes before `separator`, and that too, and returns the former.
std::string_view take_until(std::string_view& text, std::string_view separator);

struct Shape {
  std::string text;
  // By their offsets in `text`.
  std::map<size_t, const Symbol*> exports;
  // Other than parameters.
  std::set<std::string_view> variables;
  // The definitions of the functions that it calls or mentions.
  std::set<Position> callees;

  bool has(std::string_view pattern) const;
  // Each that `@` stands for in some match.
  std::set<const Symbol*> exports_in(std::string_view pattern) const;
};

// All its shapes together are of a bounded size. Beyond that it throws TooIntricate.
class Shaper {
 public:
  explicit Shaper(const Outline& outline) : outline_(outline), tokens_(outline.tokens()) {}

  Shape of_script();
  // The function that the expression at `value` is or names, and then those that it leads to.
  std::vector<Shape> with_callees(Position value);

 private:
  Shape of_value(Position value);
  void append(Shape& shape, Range range, Range parameters);
  std::string spell_word(Shape& shape, Position at,
                         const std::map<std::string_view, char>& parameters) const;
  void spend(size_t amount);

  const Outline& outline_;
  const Tokens& tokens_;
  size_t spent_ = 0;
};

}  // namespace backstop::emscripten::closure
