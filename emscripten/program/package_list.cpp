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
// Closure leaves neither variable. What remains is the name in a few strings, and the list.
constexpr std::string_view dependency_marker = "\"datafile_";
constexpr std::string_view minified_list = "({files:";

size_t find_either(std::string_view text, std::string_view plain, std::string_view minified) {
  return std::min(text.find(plain), text.find(minified));
}

size_t find_list(std::string_view text) {
  return find_either(text, R"(({"files":)", minified_list);
}

// Where the literal with the package's name begins.
size_t find_name(std::string_view text) {
  if (text.starts_with(base_marker)) {
    return text.find_first_of("'\"");
  }
  // Closure puts first the functions, which have the name with its folder.
  const size_t end = text.starts_with(folded_marker)
                         ? find_either(text, ".data'", ".data\"")
                         : text.substr(0, find_list(text)).rfind(".data\"");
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
  const size_t start = std::min(find_either(text, R"({"data":null,)", "{data:null,cachedOffset"),
                                text.find("{data:null,\ncachedOffset"));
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
    const bool is_quoted = scanner.accept("\"") || scanner.accept("'");
    const bool is_call = (!is_quoted || scanner.accept("]")) && scanner.accept("(");
    if (is_call && scanner.rest().starts_with('"')) {
      const auto parent = nlohmann::json::parse(scanner.literal()).get<std::string>();
      scanner.accept(",");
      folders.push_back(parent + '/' + nlohmann::json::parse(scanner.literal()).get<std::string>());
    }
    text = scanner.rest();
  }
  return folders;
}

// `text` begins with what the packager wrote for one package, and has no list before its own.
Package read_package(std::string_view text) {
  Package package;
  const size_t quote = std::min(find_name(text), text.size());
  package.file_name = read_literal(text.substr(quote)).get<std::string>();
  if (!package.file_name.ends_with(".data") ||
      package.file_name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    refuse(fmt::format("'{}' is not a .data file beside the script", printable(package.file_name)));
  }
  const size_t list = find_list(text);
  package.chunks = read_chunks(text.substr(0, list));
  package.folders = read_folders(text.substr(0, list));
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

std::vector<std::string_view> split_at_names(std::string_view script) {
  const std::string_view marker = script.find(base_marker) == npos ? folded_marker : base_marker;
  std::vector<std::string_view> parts;
  for (size_t start = script.find(marker); start != npos;) {
    const size_t next = script.find(marker, start + 1);
    parts.push_back(script.substr(start, next - start));
    start = next;
  }
  return parts;
}

// Early releases write a list for --embed-file too, but wait for no package.
std::vector<std::string_view> split_after_lists(std::string_view script) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, list = script.find(minified_list); list != npos;) {
    const size_t next = script.find(minified_list, list + 1);
    if (script.substr(start, list - start).find(dependency_marker) != npos) {
      parts.push_back(script.substr(start, next - start));
    }
    start = list + 1;
    list = next;
  }
  return parts;
}

}  // namespace

std::vector<Package> list_packages(std::string_view script) {
  std::vector<Package> packages;
  const std::vector<std::string_view> named = split_at_names(script);
  try {
    for (const std::string_view part : named.empty() ? split_after_lists(script) : named) {
      packages.push_back(read_package(part));
    }
  } catch (const BadLiteral& error) {
    refuse(fmt::format("its list of files {}", error.what()));
  } catch (const nlohmann::json::exception& error) {
    refuse(fmt::format("its list of files is damaged: {}", printable(error.what())));
  }
  return packages;
}

}  // namespace backstop::emscripten
