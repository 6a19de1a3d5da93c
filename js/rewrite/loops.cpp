#include "js/rewrite/loops.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "js/engine/utf8.h"
#include "js/rewrite/tokens.h"

namespace backstop::js {
namespace {

struct Edit {
  std::string_view old_text;
  std::string new_text;
};

struct Jump {
  std::string_view keyword;
  /// Empty if it has none.
  std::string_view label;
};

// A loop, or else a function or a class, which a `continue` does not leave either.
struct Loop {
  enum class Part : uint8_t { head, braced_body, bare_body };

  Part part = Part::head;
  /// How many brackets are open around it.
  size_t depth = 0;
  /// How many loops of the same function are.
  size_t level = 0;
  std::string_view label;
  bool is_function = false;
  bool is_do = false;
  bool declares_with_let = false;
  bool has_semicolon_in_head = false;
  size_t earlier_functions = 0;
  /// Those in a bare body that have had no `else`.
  int open_ifs = 0;
  std::string_view opening_brace;
  std::vector<Jump> jumps;
};

class LoopFinder {
 public:
  explicit LoopFinder(std::string_view source) : tokens_(source) {}

  std::vector<Edit> find_edits() && {
    while (tokens_.peek().kind != Token::Kind::end) {
      const Token token = tokens_.take();
      if (token.kind == Token::Kind::mark) {
        note_mark(token);
      } else if (token.kind == Token::Kind::word && !recent_[0].is_any_of({".", "#"})) {
        note_word(token);
      }
      recent_ = {token, recent_[0], recent_[1]};
    }
    return tokens_.is_sound() ? std::move(edits_) : std::vector<Edit>{};
  }

 private:
  void note_mark(const Token& mark) {
    if (mark.is_any_of({"(", "[", "{"})) {
      open_bracket(mark);
    } else if (mark.is_any_of({")", "]", "}"}) && depth() > 0) {
      close_bracket();
    } else if (mark.is(">") && recent_[0].is("=")) {
      ++functions_;
    } else if (mark.is(";") && !loops_.empty() && loops_.back().part == Loop::Part::head) {
      loops_.back().has_semicolon_in_head |= loops_.back().depth + 1 == depth();
    }
  }

  // A body without braces ends where another statement plainly begins. To end it late only leaves a
  // jump as it is.
  void follow_bare_bodies(const Token& word) {
    const bool goes_on_with_statement =
        recent_[0].is_any_of({"else", "do", ":"}) || (recent_[0].is(")") && was_condition_);
    if (!goes_on_with_statement &&
        word.is_any_of({"case", "continue", "default", "do", "for", "if", "switch", "try"})) {
      end_bare_bodies();
    }
    while (word.is("else") && is_in(Loop::Part::bare_body) && loops_.back().open_ifs == 0) {
      loops_.pop_back();
    }
    if (word.is_any_of({"if", "else"}) && is_in(Loop::Part::bare_body)) {
      loops_.back().open_ifs += word.is("if") ? 1 : -1;
    }
  }

  void note_word(const Token& word) {
    follow_bare_bodies(word);
    if (std::exchange(awaits_while_, false)) {
      return;
    }
    if (word.is_any_of({"for", "while"}) && tokens_.peek().is_any_of({"(", "await"})) {
      begin_loop(Loop::Part::head).declares_with_let = tokens_.peek(1).is("let");
    } else if (word.is("do")) {
      begin_loop(Loop::Part::head).is_do = true;
      begin_body(loops_.back());
    } else if (word.is("class")) {
      // A field may be named `continue`.
      begin_loop(Loop::Part::bare_body);
      ++functions_;
    } else if (word.is("continue")) {
      note_jump(word);
    }
  }

  void note_jump(const Token& keyword) {
    const Token next = tokens_.peek();
    if (next.kind == Token::Kind::end || next.is_any_of({":", "("})) {
      return;
    }
    const std::string_view gap{keyword.text.end(), next.text.begin()};
    const bool has_label =
        next.kind == Token::Kind::word && gap.find_first_of("\r\n") == std::string_view::npos;
    const auto target = std::find_if(loops_.rbegin(), loops_.rend(), [&](const Loop& loop) {
      return !has_label || loop.label == next.text || loop.is_function;
    });
    if (target != loops_.rend()) {
      target->jumps.push_back({keyword.text, has_label ? next.text : ""});
    }
  }

  Loop& begin_loop(Loop::Part part) {
    const size_t level = loops_.empty() || loops_.back().is_function ? 0 : loops_.back().level + 1;
    Loop& loop = loops_.emplace_back();
    loop.level = level;
    loop.part = part;
    loop.depth = depth();
    loop.earlier_functions = functions_;
    loop.label = follows_label() ? recent_[1].text : "";
    return loop;
  }

  // The word before a colon may also be the end of a `case`.
  [[nodiscard]] bool follows_label() const {
    const Token& before = recent_[2];
    const bool ends_statement = before.kind == Token::Kind::mark
                                    ? before.is_any_of({";", "{", "}", ")", "]", ":"})
                                    : !before.is_any_of({"case", "in", "instanceof", "typeof"});
    return recent_[0].is(":") && ends_statement;
  }

  void begin_body(Loop& loop) {
    loop.opening_brace = tokens_.peek().text;
    loop.part = tokens_.peek().is("{") ? Loop::Part::braced_body : Loop::Part::bare_body;
  }

  void open_bracket(const Token& mark) {
    const bool follows_parameters =
        (recent_[0].is(")") && !was_condition_) || (recent_[0].is(">") && recent_[1].is("="));
    if (mark.is("{") && (follows_parameters || recent_[0].is("static"))) {
      begin_loop(Loop::Part::braced_body).is_function = true;
      ++functions_;
    }
    are_conditions_.push_back(recent_[0].is_any_of({"if", "switch", "catch", "with"}) ||
                              is_in(Loop::Part::head));
  }

  void close_bracket() {
    end_bare_bodies();
    was_condition_ = are_conditions_.back();
    are_conditions_.pop_back();
    if (is_in(Loop::Part::head)) {
      begin_body(loops_.back());
    } else if (is_in(Loop::Part::braced_body)) {
      mend(loops_.back());
      awaits_while_ = loops_.back().is_do && tokens_.peek().is("while");
      loops_.pop_back();
    }
  }

  void end_bare_bodies() {
    while (is_in(Loop::Part::bare_body)) {
      loops_.pop_back();
    }
  }

  void mend(const Loop& loop) {
    if (!loop.declares_with_let || !loop.has_semicolon_in_head || loop.jumps.empty() ||
        functions_ == loop.earlier_functions) {
      return;
    }
    // In ASCII, since a function's text may go to `btoa`. If the script has the same label there,
    // the result is a syntax error, and so is not used.
    const std::string label = '$' + std::to_string(loop.level);
    edits_.push_back({loop.opening_brace, label + ":{"});
    for (const Jump& jump : loop.jumps) {
      edits_.push_back({jump.keyword, "break " + label});
      if (!jump.label.empty()) {
        edits_.push_back({jump.label, std::string(character_count(jump.label), ' ')});
      }
    }
  }

  [[nodiscard]] size_t depth() const { return are_conditions_.size(); }

  /// Whether the innermost loop has come to that part, with none of its brackets open.
  [[nodiscard]] bool is_in(Loop::Part part) const {
    return !loops_.empty() && loops_.back().part == part && loops_.back().depth == depth();
  }

  Tokens tokens_;
  /// The latest comes first.
  std::array<Token, 3> recent_;
  /// For each bracket that is open, whether it follows a keyword such as `if`.
  std::vector<bool> are_conditions_;
  /// That, for the last one that was closed.
  bool was_condition_ = false;
  /// The next word ends a `do`, and begins no loop.
  bool awaits_while_ = false;
  std::vector<Loop> loops_;
  /// How many have begun so far.
  size_t functions_ = 0;
  std::vector<Edit> edits_;
};

// Far quicker than tokens are.
bool has_let_in_brackets(std::string_view source) {
  for (size_t at = 0; (at = source.find("let", at + 1)) != std::string_view::npos;) {
    const size_t before = source.find_last_not_of(" \t\r\n", at - 1);
    if (before != std::string_view::npos && source[before] == '(') {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> mend_loops(std::string_view source) {
  if (source.find("continue") == std::string_view::npos || !has_let_in_brackets(source)) {
    return std::nullopt;
  }
  std::vector<Edit> edits = LoopFinder{source}.find_edits();
  if (edits.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.old_text.begin(); });
  std::string result;
  std::string_view uncopied = source;
  for (const auto& [old_text, new_text] : edits) {
    result.append(uncopied.begin(), old_text.begin()).append(new_text);
    uncopied = {old_text.end(), source.end()};
  }
  return result.append(uncopied);
}

}  // namespace backstop::js
