#include "js/rewrite/rules.h"

#include <algorithm>
#include <map>
#include <vector>

#include "js/engine/utf8.h"
#include "js/rewrite/tokens.h"

namespace backstop::js {
namespace {

// One token of a shape or a replacement, with the sign before it.
struct Part {
  enum class Role : uint8_t { literal, optional_bracket, name, path, end_of_expression };

  Role role;
  Token token;
};

std::vector<Part> parts_of(std::string_view text) {
  std::vector<Part> parts;
  for (Tokens tokens{text}; tokens.peek().kind != Token::Kind::end;) {
    const Token token = tokens.take();
    if (token.is("?") && tokens.peek().is_any_of({"(", "{"}) &&
        token.text.end() == tokens.peek().text.begin()) {
      parts.push_back({Part::Role::optional_bracket, tokens.take()});
    } else if (token.is("@")) {
      parts.push_back({Part::Role::path, tokens.take()});
    } else if (token.is("$")) {
      parts.push_back({Part::Role::end_of_expression, token});
    } else {
      parts.push_back(
          {token.text.starts_with('$') ? Part::Role::name : Part::Role::literal, token});
    }
  }
  return parts;
}

bool is_like(const Token& actual, const Token& wanted) {
  const auto contents = [](const Token& string) {
    return string.text.substr(1, string.text.size() - 2);
  };
  const bool are_strings = actual.kind == Token::Kind::string && wanted.kind == actual.kind;
  return are_strings ? contents(actual) == contents(wanted) : actual.is(wanted.text);
}

// Any other word begins the next statement.
bool ends_expression(const Token& next) {
  return next.kind == Token::Kind::word ? !next.is_any_of({"in", "instanceof"})
                                        : next.is_any_of({"", ";", ",", ":", ")", "]", "}"});
}

// Most rules fail here, which is far quicker than to begin a match.
bool may_begin(const Part& first, const Token& next) {
  return first.role != Part::Role::literal ||
         (first.token.kind == next.kind && is_like(next, first.token));
}

// One attempt to find a shape at the next token.
class Match {
 public:
  explicit Match(Tokens& tokens) : tokens_(tokens) {}

  bool accept(std::span<const Part> shape) {
    return std::ranges::all_of(shape, [&](const Part& part) { return accept(part); });
  }

  [[nodiscard]] size_t token_count() const { return count_; }
  [[nodiscard]] bool begins_with_word() const { return tokens_.peek().kind == Token::Kind::word; }
  [[nodiscard]] std::string_view text() const {
    return {tokens_.peek().text.begin(), tokens_.peek(count_ - 1).text.end()};
  }
  [[nodiscard]] std::string_view text_for(const Part& part) const {
    return part.role == Part::Role::literal ? part.token.text : names_.at(part.token.text);
  }

 private:
  bool accept(const Part& part) {
    const Token& wanted = part.token;
    if (part.role == Part::Role::name || part.role == Part::Role::path) {
      return accept_name(part);
    }
    if (part.role == Part::Role::end_of_expression) {
      return ends_expression(tokens_.peek(count_));
    }
    if (wanted.is("(") || wanted.is("{")) {
      is_open_.push_back(accept_token(wanted));
      return is_open_.back() || part.role == Part::Role::optional_bracket;
    }
    if ((wanted.is(")") || wanted.is("}")) && !is_open_.empty()) {
      const bool was_opened = is_open_.back();
      is_open_.pop_back();
      return !was_opened || accept_token(wanted);
    }
    return accept_token(wanted) || (wanted.is(";") && tokens_.peek(count_).is("}"));
  }

  bool accept_token(const Token& wanted) {
    const bool is_there = is_like(tokens_.peek(count_), wanted);
    count_ += is_there ? 1 : 0;
    return is_there;
  }

  bool accept_name(const Part& part) {
    const auto is_word_at = [&](size_t at) { return tokens_.peek(at).kind == Token::Kind::word; };
    if (!is_word_at(count_)) {
      return false;
    }
    std::string name{tokens_.peek(count_++).text};
    while (part.role == Part::Role::path && tokens_.peek(count_).is(".") &&
           is_word_at(count_ + 1)) {
      name.append(".").append(tokens_.peek(count_ + 1).text);
      count_ += 2;
    }
    return names_.emplace(part.token.text, name).first->second == name;
  }

  Tokens& tokens_;
  size_t count_ = 0;
  std::map<std::string_view, std::string> names_;
  /// For each bracket of the shape that is open, whether the source has it.
  std::vector<bool> is_open_;
};

// In characters, as QuickJS counts columns.
size_t width_of_last_line(std::string_view text) {
  return character_count(text.substr(text.rfind('\n') + 1));
}

std::optional<std::string> fit(const Match& match, std::span<const Part> replacement) {
  std::string text;
  size_t last_token = 0;
  // A word may stand right before a match that begins with a mark.
  bool follows_word = !match.begins_with_word();
  for (const Part& part : replacement) {
    const bool is_word = part.token.kind == Token::Kind::word;
    text += is_word && follows_word ? " " : "";
    last_token = text.size();
    text += match.text_for(part);
    follows_word = is_word;
  }

  const size_t line_breaks = std::ranges::count(match.text(), '\n');
  text.insert(last_token, line_breaks, '\n');
  const size_t room = width_of_last_line(match.text());
  const size_t used = width_of_last_line(text);
  if (used > room) {
    return std::nullopt;
  }
  return text.insert(last_token + line_breaks, room - used, ' ');
}

}  // namespace

std::optional<std::string> rewrite(std::string_view source, std::span<const Rule> rules) {
  std::vector<std::pair<std::vector<Part>, std::vector<Part>>> parsed;
  for (const Rule& rule : rules) {
    parsed.emplace_back(parts_of(rule.shape), parts_of(rule.replacement));
  }

  Tokens tokens{source};
  std::string result;
  std::string_view uncopied = source;
  // Returns how many tokens it has replaced.
  const auto replace_next = [&]() -> size_t {
    const Token next = tokens.peek();
    for (const auto& [shape, replacement] : parsed) {
      if (!may_begin(shape.front(), next)) {
        continue;
      }
      Match match{tokens};
      if (const auto text = match.accept(shape) ? fit(match, replacement) : std::nullopt) {
        result.append(uncopied.begin(), match.text().begin()).append(*text);
        uncopied = {match.text().end(), source.end()};
        return match.token_count();
      }
    }
    return 0;
  };

  for (Token previous; tokens.peek().kind != Token::Kind::end;) {
    const bool is_property = previous.is(".") || previous.is("#");
    for (size_t count = std::max<size_t>(is_property ? 0 : replace_next(), 1); count > 0; --count) {
      previous = tokens.take();
    }
  }
  if (result.empty() || !tokens.is_sound()) {
    return std::nullopt;
  }
  return result.append(uncopied);
}

}  // namespace backstop::js
