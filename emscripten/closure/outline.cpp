#include "emscripten/closure/outline.h"

#include <algorithm>
#include <set>

namespace backstop::emscripten::closure {
namespace {

// Closure needs no more for thousands of names, and emcc's minifier no more than three.
constexpr size_t longest_renamed_property = 2;
constexpr size_t longest_key = 3;
constexpr int most_targets = 3;

std::string_view unquoted(const Token& token) {
  const bool is_quoted = token.kind == Token::Kind::string && token.text.size() >= 2;
  return is_quoted ? token.text.substr(1, token.text.size() - 2) : token.text;
}

// Reads `{key: value, key, key() {}}`. Of a block it makes nonsense, or nothing.
std::vector<Property> properties_at(const Tokens& tokens, Position brace) {
  std::vector<Property> properties;
  const Range range = tokens.inside(brace);
  for (Position at = range.begin; at < range.end; at = tokens.expression_at(at).end + 1) {
    Position value = at;
    if (tokens.is(at + 1, ":")) {
      value = at + 2;
    } else if (tokens.is(at + 1, "(")) {
      value = at + 1;
    } else if (!tokens.is(at + 1, ",") && at + 1 != range.end) {
      continue;
    }
    properties.push_back({unquoted(tokens[at]), value});
  }
  return properties;
}

// An entry that the module no longer imports keeps its long key.
bool has_just(const std::vector<Property>& properties, const std::set<std::string_view>& keys) {
  std::set<std::string_view> found;
  for (const Property& property : properties) {
    if (property.key.size() <= longest_key && !found.insert(property.key).second) {
      return false;
    }
  }
  return found == keys;
}

}  // namespace

Outline::Outline(const Tokens& tokens, const std::vector<Symbol>& imports,
                 const std::vector<Symbol>& exports)
    : tokens_(tokens) {
  for (const Symbol& symbol : exports) {
    exports_.emplace(symbol.key, &symbol);
  }
  find_imports(imports);

  // The innermost scope comes first, so that its names hide the others.
  for (Position at = import_object_; at-- > 0;) {
    if (tokens.is(at, "{") && tokens.after(at) > import_object_) {
      define_within(tokens.inside(at));
    }
  }
  define_within({0, tokens.size()});

  find_export_holders();
  for (Position at = 0; at < tokens.size(); ++at) {
    const Symbol* const symbol = export_after(at);
    if (symbol != nullptr && std::ranges::count(export_holders_, tokens[at].text) > 0) {
      bind_targets(tokens.is(at - 1, ".") ? at - 2 : at, *symbol);
    }
  }
}

void Outline::find_imports(const std::vector<Symbol>& imports) {
  std::set<std::string_view> keys;
  for (const Symbol& symbol : imports) {
    keys.insert(symbol.key);
  }
  if (keys.empty()) {
    imports_.emplace();
    return;
  }
  for (Position at = 0; at < tokens_.size(); ++at) {
    // With one import, the object around that of the imports has the same key. It comes later.
    const bool is_wanted = !imports_ || keys.size() > 1;
    if (!is_wanted || !tokens_.is(at, "{") ||
        !(tokens_.is(at - 1, "=") || tokens_.is(at - 1, ":"))) {
      continue;
    }
    std::vector<Property> properties = properties_at(tokens_, at);
    if (!has_just(properties, keys) || tokens_.is(properties.front().value, "{")) {
      continue;
    }
    if (imports_) {
      imports_.reset();
      return;
    }
    imports_ = std::move(properties);
    import_object_ = at;
  }
}

void Outline::define_within(Range scope) {
  // Closure may move any declarations into the head of a loop that follows them.
  const auto next = [this](Position at) {
    return tokens_.is(at - 1, "for") && tokens_.is(at, "(") ? at + 1 : tokens_.after(at);
  };
  for (Position at = scope.begin; at < scope.end; at = next(at)) {
    if (tokens_.is(at, "function") && tokens_.is_word(at + 1)) {
      define(tokens_[at + 1].text, at);
    } else if (tokens_.is_variable(at) && tokens_.is(at + 1, "=")) {
      define(tokens_[at].text, at + 2);
    }
  }
}

void Outline::define(std::string_view name, Position value) {
  if (!definitions_.try_emplace({name, ""}, value).second || !tokens_.is(value, "{")) {
    return;
  }
  for (const Property& property : properties_at(tokens_, value)) {
    if (begins_function(tokens_, property.value)) {
      definitions_.try_emplace({name, property.key}, property.value);
    }
  }
}

std::optional<Position> Outline::definition_at(Position at) const {
  const std::string_view method = tokens_.is(at + 1, ".") ? tokens_[at + 2].text : "";
  const auto found = definitions_.find({tokens_[at].text, method});
  if (!tokens_.is_variable(at) || found == definitions_.end()) {
    return std::nullopt;
  }
  return found->second;
}

const Symbol* Outline::export_after(Position holder) const {
  if (!tokens_.is_word(holder) || !tokens_.is(holder + 1, ".")) {
    return nullptr;
  }
  const auto found = exports_.find(tokens_[holder + 2].text);
  return found == exports_.end() ? nullptr : found->second;
}

// The exports are kept in a variable, and may be passed to a function that hands them out.
void Outline::find_export_holders() {
  std::map<std::string_view, std::set<const Symbol*>> uses;
  std::set<std::string_view> assigned;
  for (Position at = 0; at < tokens_.size(); ++at) {
    if (const Symbol* const symbol = export_after(at)) {
      uses[tokens_[at].text].insert(symbol);
    }
    if (tokens_.is(at, "exports") && tokens_.is(at - 1, ".")) {
      const Position instance = tokens_.is(at - 2, "instance") ? at - 4 : at - 2;
      if (tokens_.is(instance - 1, "=")) {
        assigned.insert(tokens_[instance - 2].text);
      }
    }
  }
  const auto count = [](const auto& use) { return use.second.size(); };
  const auto assigned_count = [&](const auto& use) {
    return assigned.contains(use.first) ? count(use) : 0;
  };
  if (!uses.empty()) {
    export_holders_ = {std::ranges::max_element(uses, {}, count)->first};
    if (const auto best = std::ranges::max_element(uses, {}, assigned_count);
        assigned_count(*best) > 0) {
      export_holders_.push_back(best->first);
    }
  }
}

// Reads `variable = Module._name =` backwards from `at`.
void Outline::bind_targets(Position at, const Symbol& symbol) {
  for (int count = 0; count < most_targets && tokens_.is(at - 1, "="); ++count) {
    const std::string_view name = tokens_[at - 2].text;
    if (tokens_.is_variable(at - 2)) {
      if (!symbol.signature.empty()) {
        bound_exports_.emplace(name, &symbol);
      }
      at -= 2;
      continue;
    }
    if (name.starts_with('_') || name.size() > longest_renamed_property) {
      published_.emplace(symbol.key, name.substr(name.starts_with('_') ? 1 : 0));
    }
    at -= 4;
  }
}

std::optional<std::pair<const Symbol*, Position>> Outline::export_at(Position at) const {
  if (!tokens_.is_variable(at)) {
    return std::nullopt;
  }
  const Position holder = tokens_.is(at + 1, ".") && tokens_.is(at + 2, "asm") ? at + 2 : at;
  const Symbol* const symbol = export_after(holder);
  if (symbol != nullptr && std::ranges::count(export_holders_, tokens_[holder].text) > 0) {
    return std::pair{symbol, holder + 3};
  }
  // Closure gives no local variable the name of a global one.
  const auto bound = bound_exports_.find(tokens_[at].text);
  if (bound == bound_exports_.end()) {
    return std::nullopt;
  }
  return std::pair{bound->second, at + 1};
}

bool begins_function(const Tokens& tokens, Position at) {
  const Position next = tokens.after(at);
  return tokens.is(at, "function") || tokens.is(next, "=>") ||
         (tokens.is(at, "(") && tokens.is(next, "{"));
}

std::optional<Function> function_at(const Tokens& tokens, Position at) {
  if (tokens.is(at, "function")) {
    at += tokens.is_word(at + 1) ? 2 : 1;
  }
  const bool has_list = tokens.is(at, "(");
  const Range parameters = has_list ? tokens.inside(at) : Range{at, at + 1};
  const bool is_arrow = tokens.is(tokens.after(at), "=>");
  const Position body = tokens.after(at) + (is_arrow ? 1 : 0);
  if (tokens.is(body, "{") && (is_arrow || has_list)) {
    return Function{parameters, tokens.inside(body)};
  }
  if (is_arrow) {
    return Function{parameters, tokens.expression_at(body), true};
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten::closure
