// The file that emcc's --emit-symbol-map writes: a line such as `12:parse` for each function.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace backstop::debug {

// The names by index. Empty if there is no map beside `module`, or if it has another number of
// functions and so is left from another build.
std::vector<std::string> read_symbol_map(const std::filesystem::path& module,
                                         size_t function_count);

}  // namespace backstop::debug
