#include "emscripten/closure/noise.h"

#include <algorithm>
#include <initializer_list>

namespace backstop::emscripten::closure {
namespace {

// An empty one stands for any token.
using Texts = std::initializer_list<std::string_view>;

bool reads(const Tokens& tokens, Position at, Texts texts) {
  for (const std::string_view text : texts) {
    if (!text.empty() && !tokens.is(at, text)) {
      return false;
    }
    ++at;
  }
  return true;
}

// A memory above 2 GiB needs each pointer made unsigned.
Position unsigned_conversion_at(const Tokens& tokens, Position at) {
  const Texts statement{"", ">>>=", "0", ";"};
  if (reads(tokens, at, statement) && (tokens.is(at - 1, ";") || tokens.is(at - 1, "{"))) {
    return statement.size();
  }
  const bool is_shift = tokens.is(at, ">>>") || tokens.is(at, ">>>=") || tokens.is(at, ">>");
  return is_shift && tokens.is(at + 1, "0") ? 2 : 0;
}

// With threads, `if(x)return y(3,1,a);` passes the call to the main thread.
Position proxying_at(const Tokens& tokens, Position at) {
  constexpr Position call = 6;
  if (!tokens.is(at - 1, "{") ||
      !reads(tokens, at, {"if", "(", "", ")", "return", "", "(", "", ",", "1"}) ||
      tokens[at + call + 1].kind != Token::Kind::number) {
    return 0;
  }
  return tokens.after(at + call) + 1 - at;
}

// A shared memory that grows is reached as `(x(),heap)[i]` or `heap()[i]`, which are as good as
// `heap[i]`. This tells the tokens around `heap`.
Position view_refresh_at(const Tokens& tokens, Position at) {
  const Texts refresh{"(", "", "(", ")", ",", "", ")"};
  const auto before_heap = static_cast<Position>(refresh.size() - 2);
  if (reads(tokens, at, refresh) && !tokens.is_word(at - 1)) {
    return before_heap;
  }
  if (reads(tokens, at - before_heap - 1, refresh) && !tokens.is_word(at - before_heap - 2)) {
    return 1;
  }
  return tokens.is_variable(at - 1) && reads(tokens, at, {"(", ")", "["}) ? 2 : 0;
}

}  // namespace

Position noise_at(const Tokens& tokens, Position at) {
  const Position last_semicolon = reads(tokens, at, {";", "}"}) ? 1 : 0;
  return std::max({last_semicolon, unsigned_conversion_at(tokens, at), proxying_at(tokens, at),
                   view_refresh_at(tokens, at)});
}

}  // namespace backstop::emscripten::closure
