#include "emscripten/closure/shape.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "emscripten/closure/noise.h"

namespace backstop::emscripten::closure {
namespace {

// A program that imports nearly all that this host has takes under a tenth.
constexpr size_t max_spent = size_t{4} << 20U;
constexpr int deepest_call = 3;
constexpr int longest_alias_chain = 3;
constexpr size_t longest_gap = 120;
constexpr size_t longest_spelling = 48;
constexpr size_t longest_renamed_word = 2;
constexpr auto short_keywords = std::to_array<std::string_view>({"do", "if", "in", "of"});
constexpr std::string_view parameter_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool is_part_of_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '#';
}

bool stands_for(char wanted, char found) {
  return wanted == found || (wanted == '@' && found == '#') ||
         (wanted == '_' && std::isupper(static_cast<unsigned char>(found)) != 0);
}

// The first place from `first` to `last` where `piece` begins.
size_t find_piece(std::string_view text, std::string_view piece, size_t first, size_t last) {
  for (size_t at = first; at <= last && at + piece.size() <= text.size(); ++at) {
    if (std::ranges::equal(piece, text.substr(at, piece.size()), stands_for)) {
      return at;
    }
  }
  return std::string_view::npos;
}

// Whether what a pattern has after its first gap follows `at`.
bool continues_with(std::string_view text, size_t at, std::string_view rest) {
  while (!rest.empty()) {
    const std::string_view piece = take_until(rest, "~");
    at = find_piece(text, piece, at, at + longest_gap);
    if (at == std::string_view::npos) {
      return false;
    }
    at += piece.size();
  }
  return true;
}

// Calls `visit` for each match with the offset of its `@`, which must come before any gap.
template <typename Visitor>
void for_each_match(std::string_view text, std::string_view pattern, const Visitor& visit) {
  while (!pattern.empty()) {
    std::string_view rest = take_until(pattern, " | ");
    const std::string_view piece = take_until(rest, "~");
    for (size_t at = find_piece(text, piece, 0, text.size()); at != std::string_view::npos;
         at = find_piece(text, piece, at + 1, text.size())) {
      if (continues_with(text, at + piece.size(), rest)) {
        visit(at + std::min(piece.find('@'), piece.size()));
      }
    }
  }
}

std::string spell_literal(const Token& token) {
  std::string text{token.text == ">>>" ? ">>" : token.text.substr(0, longest_spelling)};
  std::ranges::replace(text, '"', '\'');
  std::ranges::replace(text, '`', '\'');
  return text;
}

}  // namespace

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + separator.size(), text.size()));
  return first;
}

bool Shape::has(std::string_view pattern) const {
  bool is_found = false;
  for_each_match(text, pattern, [&](size_t /*offset*/) { is_found = true; });
  return is_found;
}

std::set<const Symbol*> Shape::exports_in(std::string_view pattern) const {
  std::set<const Symbol*> found;
  for_each_match(text, pattern, [&](size_t offset) {
    if (const auto entry = exports.find(offset); entry != exports.end()) {
      found.insert(entry->second);
    }
  });
  return found;
}

void Shaper::spend(size_t amount) {
  spent_ += amount;
  if (spent_ > max_spent) {
    throw TooIntricate{};
  }
}

std::string Shaper::spell_word(Shape& shape, Position at,
                               const std::map<std::string_view, char>& parameters) const {
  const std::string_view word = tokens_[at].text;
  if (word.size() > longest_renamed_word || std::ranges::count(short_keywords, word) > 0) {
    return std::string{word.substr(0, longest_spelling)};
  }
  if (!tokens_.is_variable(at)) {
    return word == "fd" ? "fd" : "_";
  }
  if (const auto parameter = parameters.find(word); parameter != parameters.end()) {
    return {parameter->second};
  }
  shape.variables.insert(word);
  const std::optional<Position> definition = outline_.definition_at(at);
  if (definition && (tokens_.is(at + 1, "(") || begins_function(tokens_, *definition))) {
    shape.callees.insert(*definition);
  }
  return "_";
}

void Shaper::append(Shape& shape, Range range, Range parameters) {
  std::map<std::string_view, char> letters;
  for (Position at = parameters.begin; at < parameters.end;
       at = tokens_.expression_at(at).end + 1) {
    if (letters.size() < parameter_letters.size()) {
      letters.emplace(tokens_[at].text, parameter_letters[letters.size()]);
    }
  }
  spend(parameters.end - std::min(parameters.begin, parameters.end));

  for (Position at = range.begin; at < range.end;) {
    const auto exported =
        letters.contains(tokens_[at].text) ? std::nullopt : outline_.export_at(at);
    if (const Position length = noise_at(tokens_, at)) {
      spend(length);
      at += length;
      continue;
    }
    std::string spelling = "#";
    if (!exported) {
      spelling = tokens_.is_word(at) ? spell_word(shape, at, letters) : spell_literal(tokens_[at]);
    }
    if (is_part_of_word(shape.text.back()) && is_part_of_word(spelling.front())) {
      shape.text += ' ';
    }
    if (exported) {
      shape.exports.emplace(shape.text.size(), exported->first);
    }
    spend(spelling.size());
    shape.text += spelling;
    at = exported ? exported->second : at + 1;
  }
}

Shape Shaper::of_script() {
  Shape shape;
  shape.text = "^";
  append(shape, {0, tokens_.size()}, {});
  return shape;
}

Shape Shaper::of_value(Position value) {
  const std::optional<Function> function = function_at(tokens_, value);
  Shape shape;
  shape.text = "^=";
  if (function) {
    shape.text = function->is_concise ? "^{return" : "^{";
    append(shape, function->body, function->parameters);
    shape.text += '}';
  } else {
    append(shape, tokens_.expression_at(value), {});
  }
  return shape;
}

std::vector<Shape> Shaper::with_callees(Position value) {
  for (int step = 0; step < longest_alias_chain; ++step) {
    const Range expression = tokens_.expression_at(value);
    spend(expression.end - expression.begin);
    if (expression.end == value + 1) {
      value = outline_.definition_at(value).value_or(value);
    }
  }
  std::vector<Shape> shapes{of_value(value)};
  std::set<Position> seen{value};
  size_t next = 0;
  for (int depth = 0; depth < deepest_call; ++depth) {
    for (const size_t end = shapes.size(); next < end; ++next) {
      for (const Position callee : std::set<Position>{shapes[next].callees}) {
        if (seen.insert(callee).second) {
          shapes.push_back(of_value(callee));
        }
      }
    }
  }
  return shapes;
}

}  // namespace backstop::emscripten::closure
