// The host's own access to a guest's tree of files. It sees what the guest sees, and no more.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "emscripten/system/system.h"

namespace backstop::emscripten {

// These throw ResourceError, naming the path.
void write_guest_file(System& system, std::string_view path, std::string_view contents);
std::string read_guest_file(System& system, std::string_view path);

// By path: those that came with the program or that were made outside /tmp.
std::map<std::string, std::string> files_in_memory(System& system);

}  // namespace backstop::emscripten
