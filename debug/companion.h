// Reads the files that a toolchain writes beside a module.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace backstop::debug {

// The contents of the file beside `module` that has the last part of `url` as its name. Empty if
// that is no regular file, cannot be read or is larger than a module may be.
std::string read_companion(const std::filesystem::path& module, std::string_view url);

}  // namespace backstop::debug
