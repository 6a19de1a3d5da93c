#include "emscripten/program/package_list.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "emscripten/program/scanner.h"

namespace backstop::emscripten {
namespace {

// The file packager writes `REMOTE_PACKAGE_BASE = 'name'`, and later `loadPackage({"files": ...})`.
// A minifier may fold the first into REMOTE_PACKAGE_NAME, and drop the function's name.
constexpr std::string_view base_marker = "var REMOTE_PACKAGE_BASE";
constexpr std::string_view folded_marker = "var REMOTE_PACKAGE_NAME";

size_t find_either(std::string_view text, std::string_view plain, std::string_view minified) {
  return std::min(text.find(plain), text.find(minified));
}

// Where the literal with the package's name begins.
size_t find_name(std::string_view text) {
  if (text.starts_with(base_marker)) {
    return text.find_first_of("'\"");
  }
  const size_t end = find_either(text, ".data'", ".data\"");
  return end == npos ? npos : text.find_last_of("'\"", end);
}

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

std::vector<Chunk> read_chunks(std::string_view text) {
  const size_t start = find_either(text, R"({"data":null,)", "{data:null,cachedOffset");
  if (start == npos) {
    return {};
  }
  const nlohmann::json table = read_literal(text.substr(start));
  std::vector<Chunk> chunks;
  for (const nlohmann::json& offset : table.at("offsets")) {
    chunks.push_back({offset_of(offset), offset_of(table.at("sizes").at(chunks.size())),
                      table.at("successes").at(chunks.size()) != 0});
  }
  return chunks;
}

// The packager writes `Module["FS_createPath"](parent, name, true, true)` for each.
std::vector<std::string> read_folders(std::string_view text) {
  constexpr std::string_view marker = "FS_createPath";
  std::vector<std::string> folders;
  for (size_t at = text.find(marker); at != npos; at = text.find(marker)) {
    Scanner scanner{text.substr(at + marker.size())};
    const bool is_call =
        (scanner.accept("\"") || scanner.accept("'")) && scanner.accept("]") && scanner.accept("(");
    if (is_call && scanner.rest().starts_with('"')) {
      const auto parent = nlohmann::json::parse(scanner.literal()).get<std::string>();
      scanner.accept(",");
      folders.push_back(parent + '/' + nlohmann::json::parse(scanner.literal()).get<std::string>());
    }
    text = scanner.rest();
  }
  return folders;
}

// `text` runs from the name's marker to that of the next package.
Package read_package(std::string_view text) {
  Package package;
  const size_t quote = std::min(find_name(text), text.size());
  package.file_name = read_literal(text.substr(quote)).get<std::string>();
  if (!package.file_name.ends_with(".data") ||
      package.file_name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    refuse(fmt::format("'{}' is not a .data file beside the script", printable(package.file_name)));
  }
  package.chunks = read_chunks(text);
  package.folders = read_folders(text);
  const size_t list = find_either(text, R"(({"files":)", "({files:");
  if (list == npos) {
    refuse("the script does not list its files; package them without --separate-metadata");
  }

  const nlohmann::json metadata = read_literal(text.substr(list + 1));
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
  const std::string_view name_marker =
      script.find(base_marker) == npos ? folded_marker : base_marker;
  try {
    for (size_t start = script.find(name_marker); start != npos;) {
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
