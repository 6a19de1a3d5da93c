#include "emscripten/syscalls/package_list.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

namespace backstop::emscripten {
namespace {

// The file packager writes `REMOTE_PACKAGE_BASE = 'name'`, and later `loadPackage({...})`.
constexpr std::string_view name_marker = "var REMOTE_PACKAGE_BASE";
constexpr std::string_view list_marker = "loadPackage({";
constexpr int deepest_nesting = 8;

[[noreturn]] void refuse(std::string_view problem) {
  throw InvalidModule(fmt::format("cannot use the --preload-file package: {}", problem));
}

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// Rewrites a JavaScript literal as JSON. Minifiers drop the quotes of keys and change the others.
class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  nlohmann::json read() {
    do {
      copy_token();
    } while (depth_ > 0);
    return nlohmann::json::parse(json_);
  }

 private:
  char take() {
    if (rest_.empty()) {
      refuse("the script ends inside its list of files");
    }
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  void copy_token() {
    const char first = take();
    if (first == '"' || first == '\'') {
      copy_string(first);
    } else if (is_word_character(first)) {
      std::string word(1, first);
      while (!rest_.empty() && is_word_character(rest_.front())) {
        word += take();
      }
      json_ += rest_.starts_with(':') ? '"' + word + '"' : word;
    } else {
      json_ += first;
      depth_ += first == '{' || first == '[' ? 1 : 0;
      depth_ -= first == '}' || first == ']' ? 1 : 0;
      if (depth_ > deepest_nesting) {
        refuse("its list of files is nested too deeply");
      }
    }
  }

  void copy_string(char quote) {
    json_ += '"';
    for (char character = take(); character != quote; character = take()) {
      if (character == '\\') {
        copy_escape(take());
      } else {
        json_ += character == '"' ? "\\\"" : std::string(1, character);
      }
    }
    json_ += '"';
  }

  void copy_escape(char letter) {
    if (letter == '\'') {
      json_ += letter;
    } else {
      json_ += letter == 'x' ? "\\u00" : std::string{'\\', letter};
    }
  }

  std::string_view rest_;
  std::string json_;
  int depth_ = 0;
};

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
  package.file_name = LiteralReader(text.substr(quote)).read().get<std::string>();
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

  const nlohmann::json metadata = LiteralReader(text.substr(list + list_marker.size() - 1)).read();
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
  } catch (const nlohmann::json::exception& error) {
    refuse(fmt::format("its list of files is damaged: {}", printable(error.what())));
  }
  return packages;
}

}  // namespace backstop::emscripten
