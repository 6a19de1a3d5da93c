// Files that come with a program: --embed-file puts them in the module, and --preload-file in a
// .data file beside the script. Both are copied into the guest's private tree.
#pragma once

#include <backstop/instance.h>

#include <span>
#include <string>

#include "emscripten/program/package_list.h"
#include "emscripten/system/file_system.h"

namespace backstop::emscripten {

/// Throws InvalidModule, naming the cause.
void preload_packages(FileSystem& files, std::span<const Package> packages,
                      const std::string& script_path);

/// In early releases it is the script, and not a constructor, that finds the --embed-file files in
/// the guest's memory. Throws LinkError, or a Trap.
void load_early_embedded_files(FileSystem& files, const Script& script, const Instance& instance);

}  // namespace backstop::emscripten
