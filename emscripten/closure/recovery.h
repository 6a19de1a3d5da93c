// Recovers the names of a minified module from a script that Closure has compiled (--closure=1).
//
// Such a script has lost the names, but each function still looks like itself. What cannot be told
// for sure is left out. The time and memory are bounded, whatever the text.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emscripten/closure/outline.h"

namespace backstop::emscripten::closure {

// From the keys in the module to the real names.
struct Names {
  std::map<std::string, std::string, std::less<>> imports;
  std::map<std::string, std::string, std::less<>> exports;
};

// The symbols are in the module's order. Nothing unless the script supplies just these imports.
std::optional<Names> recover_names(std::string_view script, const std::vector<Symbol>& imports,
                                   const std::vector<Symbol>& exports);

}  // namespace backstop::emscripten::closure
