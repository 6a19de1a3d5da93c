// Finds and reads the files of side modules.
#pragma once

#include <backstop/module.h>

#include <optional>
#include <string>
#include <string_view>

#include "emscripten/dylink/library.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {

// The path in the guest's tree of a library that `user` needs or, if that is null, that dlopen
// names.
std::optional<std::string> find_in_tree(const System& system, std::string_view name,
                                        const Library* user);

// These throw InvalidModule.

// A guest can make such a file itself, so `charge` grows by what the module takes.
Module load_from_tree(const Engine& engine, const System& system, const std::string& path,
                      posix::Charge& charge);
// Only the last part of `name` counts, so that a module can name no other file of the host.
Module load_from_beside(const Engine& engine, const std::string& program_path,
                        std::string_view name);

}  // namespace backstop::emscripten
