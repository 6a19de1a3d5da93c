#include "debug/companion.h"

#include <cstdint>
#include <fstream>

namespace backstop::debug {

std::string read_companion(const std::filesystem::path& module, std::string_view url) {
  constexpr uintmax_t largest = uintmax_t{1} << 30U;
  if (module.empty()) {
    return {};
  }
  const std::filesystem::path path = module.parent_path() / std::filesystem::path{url}.filename();
  // It fails for a pipe or a device, which might never end.
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size > largest) {
    return {};
  }
  std::string contents(size, '\0');
  std::ifstream file{path, std::ios::binary};
  return file.read(contents.data(), static_cast<std::streamsize>(size)) ? contents : "";
}

}  // namespace backstop::debug
