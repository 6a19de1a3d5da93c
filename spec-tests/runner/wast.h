// Does in memory what wast2json does.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace backstop::spec {

struct ConvertedScript {
  std::string json;
  std::map<std::string, std::vector<uint8_t>> modules;  // By the file names in `json`.
};

// Modules are not validated here: that is what the script tests. Throws std::runtime_error.
ConvertedScript convert_wast(std::string_view text);

}  // namespace backstop::spec
