// Where a script keeps its imports, its functions and the exports of its module, found by syntax
// alone, since Closure leaves none of their names.
//
// Finding them takes a few passes over the tokens, whatever these are.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emscripten/closure/tokens.h"

namespace backstop::emscripten::closure {

// An import or export of the module. Its signature is empty unless it is a function.
struct Symbol {
  std::string_view key;
  std::string signature;
};

struct Property {
  std::string_view key;
  Position value;
};

class Outline {
 public:
  // `tokens` must outlive it.
  Outline(const Tokens& tokens, const std::vector<Symbol>& imports,
          const std::vector<Symbol>& exports);

  const Tokens& tokens() const { return tokens_; }

  // In the script's order. Nothing unless exactly one object has the module's imports as its keys.
  const std::optional<std::vector<Property>>& imports() const { return imports_; }

  // Where the value begins that the imports see in the variable, or the `object.method`, at `at`.
  std::optional<Position> definition_at(Position at) const;

  // The export that the variable, or the `exports.key`, at `at` stands for, and where that ends.
  // Only functions are followed into variables.
  std::optional<std::pair<const Symbol*, Position>> export_at(Position at) const;

  // From keys to the names under which the script publishes exports, as in `Module._main`.
  const std::map<std::string_view, std::string_view>& published() const { return published_; }

 private:
  void find_imports(const std::vector<Symbol>& imports);
  void define_within(Range scope);
  void define(std::string_view name, Position value);
  void find_export_holders();
  void bind_targets(Position at, const Symbol& symbol);
  const Symbol* export_after(Position holder) const;

  const Tokens& tokens_;
  std::map<std::string_view, const Symbol*> exports_;
  std::optional<std::vector<Property>> imports_;
  Position import_object_ = 0;
  // By the name and the method, which is empty for a variable.
  std::map<std::pair<std::string_view, std::string_view>, Position> definitions_;
  std::vector<std::string_view> export_holders_;
  std::map<std::string_view, const Symbol*> bound_exports_;
  std::map<std::string_view, std::string_view> published_;
};

struct Function {
  Range parameters;
  Range body;
  // Its body is an expression.
  bool is_concise = false;
};

// These know `function name(a){}`, `(a){}`, `(a)=>{}`, `a=>b` and their kin.
bool begins_function(const Tokens& tokens, Position at);
std::optional<Function> function_at(const Tokens& tokens, Position at);

}  // namespace backstop::emscripten::closure
