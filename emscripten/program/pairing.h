// Finds the script of a module, and the module of a script, among the files of their folder.
#pragma once

#include <optional>
#include <string>

#include "emscripten/program/script.h"
#include "runtime/module/module.h"

namespace backstop::emscripten {

// Nothing if `path` does not name a script. Throws InvalidModule if it does, and cannot be read.
std::optional<Script> read_if_script(const std::string& path);

// Whether it names a module that lies beside it.
bool names_a_module(const Script& script);

// The module that the script names or, if that is absent, the one that is called like the script.
// Throws InvalidModule if there is neither.
std::string module_path_of(const Script& script);

// Of the scripts beside the module, the one that fits its imports best and is nearest to it in age.
std::optional<Script> script_beside(const std::string& module_path, const rt::Module& module);

}  // namespace backstop::emscripten
