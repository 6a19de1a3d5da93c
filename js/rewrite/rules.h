// Replaces pieces of JavaScript that have a given shape, however a minifier has named and spaced
// them.
//
// A shape is JavaScript in which some tokens stand for others:
//
//   $name    any name, and the same one each time
//   @name    likewise, but it may go on with properties, as `FS.streams` does
//   ?( ?{    a bracket that may be missing, together with its partner; `? (` is as in JavaScript
//   ;        may be missing before a `}`
//   $        the end of an expression, which takes no token
//   "text"   that string, in any quotes
//
// With the shape `$a = $a + ?(@b * 2);` and the replacement `$a += @b << 1;`
//
//   sum=sum+box.size*2;    becomes    sum+=box.size<<1  ;
//
// Everything else keeps its line and its column, so errors and source maps stay right. Spaces and
// line breaks go before the last token of the replacement, and one that would not fit is not made.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace backstop::js {

struct Rule {
  std::string shape;
  std::string replacement;
};

/// Nothing if no rule applies. Where two do, the first is used.
std::optional<std::string> rewrite(std::string_view source, std::span<const Rule> rules);

}  // namespace backstop::js
