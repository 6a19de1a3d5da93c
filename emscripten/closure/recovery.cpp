#include "emscripten/closure/recovery.h"

#include <algorithm>
#include <set>

#include "emscripten/closure/fingerprints.h"
#include "emscripten/closure/order.h"
#include "emscripten/closure/shape.h"

namespace backstop::emscripten::closure {
namespace {

// Large programs for browsers have about a thousand.
constexpr size_t max_imports = 8192;
// The N of __cxa_find_matching_catch_N exceeds the length of its signature by this.
constexpr size_t catch_number_excess = 1;

struct ImportedFunction {
  const Symbol* symbol;
  // Its own comes first.
  std::vector<Shape> shapes;
  std::vector<const ImportFingerprint*> fitting;
  // As in the table, and empty while it is unknown.
  std::string_view name;
};

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(take_until(text, " "));
  }
  return words;
}

bool body_agrees(const ImportedFunction& function, const Clue& clue) {
  const auto has_it = [&clue](const Shape& shape) { return shape.has(clue.text); };
  switch (clue.kind) {
    case Clue::Kind::has:
      return has_it(function.shapes.front());
    case Clue::Kind::lacks:
      return !has_it(function.shapes.front());
    case Clue::Kind::reaches:
      return std::ranges::any_of(function.shapes, has_it);
    case Clue::Kind::avoids:
      return std::ranges::none_of(function.shapes, has_it);
    default:
      return true;
  }
}

bool fits(const ImportedFunction& function, const ImportFingerprint& row) {
  const auto agrees = [&](const Clue& clue) { return body_agrees(function, clue); };
  return (row.signatures.empty() ||
          std::ranges::count(words_of(row.signatures), function.symbol->signature) > 0) &&
         std::ranges::all_of(row.clues, agrees);
}

bool uses_variables_of(const ImportedFunction& user, const ImportedFunction& function) {
  return std::ranges::any_of(user.shapes, [&](const Shape& shape) {
    return std::ranges::includes(shape.variables, function.shapes.front().variables);
  });
}

class Recovery {
 public:
  Recovery(const Outline& outline, const std::vector<Symbol>& exports)
      : outline_(outline), exports_(exports), shaper_(outline) {}

  Names run(const std::vector<Symbol>& imports) && {
    read_imports(imports);
    identify_imports();
    names_.exports = {outline_.published().begin(), outline_.published().end()};
    const Shape script = shaper_.of_script();
    for (const ExportFingerprint& row : export_fingerprints()) {
      identify_export(row, script);
    }
    for (const ImportedFunction& function : functions_) {
      if (!function.name.empty()) {
        names_.imports.emplace(function.symbol->key, full_name(function));
      }
    }
    return std::move(names_);
  }

 private:
  void read_imports(const std::vector<Symbol>& imports) {
    std::map<std::string_view, const Symbol*> by_key;
    for (const Symbol& symbol : imports) {
      if (!symbol.signature.empty()) {
        by_key.emplace(symbol.key, &symbol);
      }
    }
    for (const Property& property : outline_.imports().value()) {
      if (const auto found = by_key.find(property.key); found != by_key.end()) {
        functions_.push_back({found->second, shaper_.with_callees(property.value), {}, {}});
      }
    }
  }

  void identify_imports() {
    std::vector<std::vector<Guess>> guesses;
    for (ImportedFunction& function : functions_) {
      std::vector<Guess>& own = guesses.emplace_back();
      for (const ImportFingerprint& row : import_fingerprints()) {
        if (fits(function, row)) {
          function.fitting.push_back(&row);
          const std::vector<std::string_view> places = words_of(row.names);
          for (const std::string_view place : places) {
            own.push_back({places.front(), place});
          }
        }
      }
    }
    const std::vector<std::string_view> names = settle_by_order(guesses);
    for (size_t index = 0; index < names.size(); ++index) {
      if (is_confirmed(index, names)) {
        functions_[index].name = names[index];
      }
    }
  }

  bool is_confirmed(size_t index, const std::vector<std::string_view>& names) const {
    const auto agrees = [&](const Clue& clue) { return surroundings_agree(index, names, clue); };
    return std::ranges::any_of(functions_[index].fitting, [&](const ImportFingerprint* row) {
      return words_of(row->names).front() == names[index] &&
             std::ranges::all_of(row->clues, agrees);
    });
  }

  bool surroundings_agree(size_t index, const std::vector<std::string_view>& names,
                          const Clue& clue) const {
    const auto is_meant = [&](size_t other) {
      return other < names.size() && !names[other].empty() && names[other].starts_with(clue.text);
    };
    switch (clue.kind) {
      case Clue::Kind::precedes:
        return is_meant(index + 1);
      case Clue::Kind::shares_with:
        for (size_t other = 0; other < names.size(); ++other) {
          if (other != index && is_meant(other) &&
              uses_variables_of(functions_[other], functions_[index])) {
            return true;
          }
        }
        return false;
      case Clue::Kind::published:
        return std::ranges::any_of(outline_.published(),
                                   [&](const auto& entry) { return entry.second == clue.text; });
      default:
        return true;
    }
  }

  void identify_export(const ExportFingerprint& row, const Shape& script) {
    std::set<const Symbol*> found;
    if (row.user.empty()) {
      found = script.exports_in(row.pattern);
    }
    for (const ImportedFunction& function : functions_) {
      if (!row.user.empty() && function.name.starts_with(row.user)) {
        for (const Shape& shape : function.shapes) {
          found.merge(shape.exports_in(row.pattern));
        }
      }
    }
    const auto first = std::ranges::find_if(
        exports_, [](const Symbol& symbol) { return !symbol.signature.empty(); });
    std::erase_if(found, [&](const Symbol* symbol) {
      return symbol->signature != row.signature || names_.exports.contains(symbol->key) ||
             (row.is_first && symbol != &*first);
    });
    if (found.size() == 1) {
      names_.exports.emplace((*found.begin())->key, row.name);
    }
  }

  std::string full_name(const ImportedFunction& function) {
    std::string stem{function.name.substr(0, function.name.find('*'))};
    const std::string& signature = function.symbol->signature;
    if (function.name == invoke_family) {
      return stem + letters_of_invoke(function);
    }
    if (function.name == catch_family) {
      return stem + std::to_string(signature.size() + catch_number_excess);
    }
    return function.name.ends_with('*') ? stem.append(function.symbol->key) : stem;
  }

  // The host pairs an invoke_* with the dynCall_* of the same letters, if there is one.
  std::string letters_of_invoke(const ImportedFunction& function) {
    constexpr std::string_view caller_stem = "dynCall_";
    std::string letters = function.symbol->signature;
    letters.erase(1, 1);
    const std::set<const Symbol*> callers =
        function.shapes.front().exports_in(dynamic_call_pattern);
    if (callers.empty()) {
      return letters;
    }
    // Which of its integers are halves does not show, so the key keeps it apart from its like.
    const std::string_view key = (*callers.begin())->key;
    const std::string made_up = std::string{caller_stem}.append(letters).append("_").append(key);
    const std::string& caller = names_.exports.emplace(key, made_up).first->second;
    return caller.substr(std::min(caller_stem.size(), caller.size()));
  }

  const Outline& outline_;
  const std::vector<Symbol>& exports_;
  Shaper shaper_;
  std::vector<ImportedFunction> functions_;
  Names names_;
};

}  // namespace

std::optional<Names> recover_names(std::string_view script, const std::vector<Symbol>& imports,
                                   const std::vector<Symbol>& exports) try {
  if (imports.size() > max_imports) {
    return std::nullopt;
  }
  const Tokens tokens{script};
  const Outline outline{tokens, imports, exports};
  if (!outline.imports()) {
    return std::nullopt;
  }
  return Recovery{outline, exports}.run(imports);
} catch (const TooIntricate&) {
  return std::nullopt;
}

}  // namespace backstop::emscripten::closure
