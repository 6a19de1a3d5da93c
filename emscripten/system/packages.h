// Files that come with a program: --embed-file puts them in the module, and --preload-file in a
// .data file beside the script. Both are copied into the guest's private tree.
#pragma once

#include <string>
#include <string_view>

#include "emscripten/system/file_system.h"

namespace backstop::emscripten {

/// Throws InvalidModule, naming the cause.
void preload_packages(FileSystem& files, std::string_view script, const std::string& script_path);

}  // namespace backstop::emscripten
