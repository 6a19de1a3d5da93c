#include "spec-tests/runner/script.h"

#include <fmt/core.h>

#include <fstream>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "spec-tests/runner/wast.h"

namespace backstop::spec {
namespace {

template <typename Container>
Container read_file(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file || std::filesystem::is_directory(path)) {
    throw std::runtime_error{fmt::format("cannot read {}", path.string())};
  }
  return {std::istreambuf_iterator<char>{file}, std::istreambuf_iterator<char>{}};
}

}  // namespace

Script::Script(const std::filesystem::path& path) : folder_(path.parent_path()) {
  auto text = read_file<std::string>(path);
  if (path.extension() == ".wast") {
    ConvertedScript converted = convert_wast(text);
    text = std::move(converted.json);
    converted_modules_ = std::move(converted.modules);
  } else if (path.extension() != ".json") {
    throw std::runtime_error{"a script's name ends in .json or .wast"};
  }
  commands_ = std::move(nlohmann::json::parse(text).at("commands"));
  if (!commands_.is_array()) {
    throw std::runtime_error{"\"commands\" is not a list"};
  }
}

Bytes Script::module_bytes(const std::string& file_name) const {
  const auto converted = converted_modules_.find(file_name);
  return converted == converted_modules_.end() ? read_file<Bytes>(folder_ / file_name)
                                               : converted->second;
}

}  // namespace backstop::spec
