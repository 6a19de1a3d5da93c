// Paths as text. A normal path is absolute, and has no ".", no ".." and no slash to spare.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace backstop::posix {

/// The names between the slashes of `path`.
std::vector<std::string_view> components(std::string_view path);

/// `path` made normal by its text alone, as if it began at the root.
std::string normal_path(std::string_view path);

// These take normal paths.

std::string child_path(std::string_view directory, std::string_view name);
/// The root is its own parent.
std::string_view parent_path(std::string_view path);
/// Whether `path` is `directory` or lies beneath it.
bool is_within(std::string_view path, std::string_view directory);

}  // namespace backstop::posix
