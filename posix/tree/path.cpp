#include "posix/tree/path.h"

#include <algorithm>

namespace backstop::posix {

std::vector<std::string_view> components(std::string_view path) {
  std::vector<std::string_view> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty()) {
      names.push_back(name);
    }
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return names;
}

std::string normal_path(std::string_view path) {
  std::string normal = "/";
  for (const std::string_view name : components(path)) {
    if (name == "..") {
      normal.resize(parent_path(normal).size());
    } else if (name != ".") {
      normal.append(normal == "/" ? "" : "/").append(name);
    }
  }
  return normal;
}

std::string child_path(std::string_view directory, std::string_view name) {
  return std::string{directory}.append(directory == "/" ? "" : "/").append(name);
}

std::string_view parent_path(std::string_view path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

bool is_within(std::string_view path, std::string_view directory) {
  return directory == "/" || path == directory ||
         (path.starts_with(directory) && path[directory.size()] == '/');
}

}  // namespace backstop::posix
