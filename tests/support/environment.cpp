#include "tests/support/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace backstop::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string cache_folder() {
  const std::string root = variable("XDG_CACHE_HOME");
  return (root.empty() ? variable("HOME") + "/.cache" : root) + "/backstop";
}

}  // namespace

std::string source_path(std::string_view relative) {
  return BACKSTOP_SOURCE_DIR "/" + std::string(relative);
}

std::string program_path(std::string_view name) {
  return BACKSTOP_BINARY_DIR "/bin/" + std::string(name);
}

std::optional<std::string> find_tool(std::string_view package, std::string_view name) {
  std::istringstream folders(cache_folder() + "/" + std::string(package) +
                             "/bin:" + variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string candidate = folder + "/" + std::string(name);
    if (access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

bool in_ci() {
  return variable("CI") == "true";
}

}  // namespace backstop::test
