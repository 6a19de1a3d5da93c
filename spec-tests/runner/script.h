// A test script as a list of JSON commands, in the dialect of wast2json or in that of
// `wasm-tools json-from-wast`, together with the binary modules that the commands name.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace backstop::spec {

using Bytes = std::vector<uint8_t>;

class Script {
 public:
  // Reads a .json file, or converts a .wast file. Throws an exception that names the cause.
  explicit Script(const std::filesystem::path& path);

  const nlohmann::json& commands() const { return commands_; }
  Bytes module_bytes(const std::string& file_name) const;

 private:
  std::filesystem::path folder_;
  nlohmann::json commands_;
  std::map<std::string, Bytes> converted_modules_;
};

}  // namespace backstop::spec
