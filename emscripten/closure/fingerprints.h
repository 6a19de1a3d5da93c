// How each import and export is told in a script that Closure has compiled. This is all that is
// known here of Emscripten's JavaScript library; shape.h describes the patterns.
//
// A wrong name is far worse than none. So the clues of a row must rule out every other function of
// the library that has its signature, however Closure has inlined it. A row that a user's own
// function could fit must either do just what that does, or have a clue about its surroundings.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace backstop::emscripten::closure {

struct Clue {
  enum class Kind : uint8_t {
    // A pattern in the function itself.
    has,
    lacks,
    // A pattern in the function or in those that it calls.
    reaches,
    avoids,
    // The rest are about its surroundings. The name of the next import begins so.
    precedes,
    // Its variables are all used by another import, whose name begins so.
    shares_with,
    // The script publishes this export, as early releases did.
    published,
  };

  Kind kind;
  std::string_view text;
};

struct ImportFingerprint {
  // The name to give, and then others that the same code has had. A final * stands for a family.
  std::string_view names;
  // Any of these. Empty if the clues are enough.
  std::string_view signatures;
  std::vector<Clue> clues;
};

// The first row that singles out an export names it, unless the script has.
struct ExportFingerprint {
  std::string_view name;
  std::string_view signature;
  // How the names of the imports that use it begin. Empty to search the whole script.
  std::string_view user;
  std::string_view pattern;
  // The linker puts it before all other functions.
  bool is_first = false;
};

std::span<const ImportFingerprint> import_fingerprints();
std::span<const ExportFingerprint> export_fingerprints();

inline constexpr std::string_view invoke_family = "invoke_*";
inline constexpr std::string_view catch_family = "__cxa_find_matching_catch_*";
// How an invoke_* calls the dynCall_* that takes 64-bit integers in halves.
inline constexpr std::string_view dynamic_call_pattern = "try{return @(A | try{@(A";

}  // namespace backstop::emscripten::closure
