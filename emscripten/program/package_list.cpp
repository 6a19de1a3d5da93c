#include "emscripten/program/package_list.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "emscripten/program/scanner.h"

namespace backstop::emscripten {
namespace {

// The file packager writes `REMOTE_PACKAGE_BASE = 'name'`, and later `loadPackage({...})`.
constexpr std::string_view name_marker = "var REMOTE_PACKAGE_BASE";
constexpr std::string_view list_marker = "loadPackage({";

[[noreturn]] void refuse(std::string_view problem) {
  throw InvalidModule(fmt::format("cannot use the --preload-file package: {}", problem));
}

nlohmann::json read_literal(std::string_view text) {
  return nlohmann::json::parse(Scanner{text}.literal());
}

// A minifier may write 1000 as 1e3.
uint64_t offset_of(const nlohmann::json& number) {
  constexpr double largest_exact = 0x1p53;
  const auto offset = number.get<double>();
  if (offset < 0 || offset > largest_exact) {
    refuse("a file's offset is out of range");
  }
  return static_cast<uint64_t>(offset);
}

// `text` runs from the name's marker to that of the next package.
Package read_package(std::string_view text) {
  Package package;
  const size_t quote = std::min(text.find_first_of("'\""), text.size());
  package.file_name = read_literal(text.substr(quote)).get<std::string>();
  if (!package.file_name.ends_with(".data") ||
      package.file_name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    refuse(fmt::format("'{}' is not a .data file beside the script", printable(package.file_name)));
  }
  if (text.find("compressedData") != std::string_view::npos) {
    refuse("it is compressed; link without -sLZ4");
  }
  const size_t list = text.find(list_marker);
  if (list == std::string_view::npos) {
    refuse("the script does not list its files; package them without --separate-metadata");
  }

  const nlohmann::json metadata = read_literal(text.substr(list + list_marker.size() - 1));
  for (const nlohmann::json& file : metadata.at("files")) {
    package.files.push_back({file.at("filename").get<std::string>(), offset_of(file.at("start")),
                             offset_of(file.at("end"))});
    if (package.files.back().start > package.files.back().end) {
      refuse("a file ends before it starts");
    }
  }
  return package;
}

}  // namespace

std::vector<Package> list_packages(std::string_view script) {
  std::vector<Package> packages;
  try {
    for (size_t start = script.find(name_marker); start != std::string_view::npos;) {
      const size_t next = script.find(name_marker, start + 1);
      packages.push_back(read_package(script.substr(start, next - start)));
      start = next;
    }
  } catch (const BadLiteral& error) {
    refuse(fmt::format("its list of files {}", error.what()));
  } catch (const nlohmann::json::exception& error) {
    refuse(fmt::format("its list of files is damaged: {}", printable(error.what())));
  }
  return packages;
}

}  // namespace backstop::emscripten
