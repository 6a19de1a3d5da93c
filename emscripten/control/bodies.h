// The substitute bodies, by family. A writer may assume the signature that it is listed with.
#pragma once

#include <span>
#include <string_view>

#include "emscripten/control/assembler.h"
#include "emscripten/control/scaffold.h"

namespace backstop::emscripten {

using BodyWriter = void (*)(Assembler& code, Scaffold& scaffold);

struct Substitute {
  std::string_view name;
  // A body that also suits a 64-bit memory spells its pointers p.
  std::string_view signature;
  BodyWriter write;
};

// invoke_*, which takes a table index and then that function's arguments.
void write_invoke(Assembler& code, Scaffold& scaffold);

// __cxa_find_matching_catch_N, which takes the type of each catch clause.
void write_find_matching_catch(Assembler& code, Scaffold& scaffold);

// Throwing and longjmp in the other forms that have imports, and small helpers.
std::span<const Substitute> control_substitutes();

// The rest of __cxa_*.
std::span<const Substitute> exception_substitutes();

// Exports private_export::release, if the module has the means to free a thrown object.
void add_release_function(Scaffold& scaffold);

}  // namespace backstop::emscripten
