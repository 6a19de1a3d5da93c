#include "emscripten/report/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "emscripten/program/abi.h"
#include "runtime/module/byte_order_mark.h"
#include "runtime/module/demangle.h"

namespace backstop::emscripten {
namespace {

constexpr std::string_view source_extensions =
    ".c .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .inl .ipp .rs .zig";
constexpr uintmax_t largest_source = uintmax_t{16} << 20U;
constexpr size_t longest_quote = 300;
constexpr size_t most_locations = 64;

bool is_in_identifier(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// `parse` for `app::Reader<int>::parse(char) const`.
std::string identifier_of(std::string_view symbol) {
  if (symbol == "__original_main" || symbol == "__main_argc_argv") {
    return "main";
  }
  const std::string name = rt::demangle(symbol);
  std::string identifier;
  int depth = 0;
  bool is_in_word = false;
  for (const char letter : name) {
    if (letter == '(' && depth == 0 && !identifier.empty()) {
      break;
    }
    depth += (letter == '<' || letter == '(' ? 1 : 0) - (letter == '>' || letter == ')' ? 1 : 0);
    const bool was_in_word = std::exchange(is_in_word, depth == 0 && is_in_identifier(letter));
    if (is_in_word) {
      identifier = (was_in_word ? identifier : "") + letter;
    }
  }
  return identifier;
}

// Whether `identifier` stands in `line` as the name of a function does.
bool names_function(std::string_view line, std::string_view identifier) {
  for (size_t start = line.find(identifier); start != std::string_view::npos;
       start = line.find(identifier, start + 1)) {
    const size_t next = line.find_first_not_of(" \t", start + identifier.size());
    if ((start == 0 || !is_in_identifier(line[start - 1])) && next != std::string_view::npos &&
        (line[next] == '(' || line[next] == '<')) {
      return true;
    }
  }
  return false;
}

// None unless it is a source file that the module could have been built from.
std::vector<std::string> lines_of(const std::string& file, const std::string& module_path) try {
  namespace fs = std::filesystem;
  const fs::path path = fs::canonical(file);
  if (!matches(source_extensions, path.extension().string()) ||
      fs::file_size(path) > largest_source ||
      (!module_path.empty() && fs::last_write_time(path) > fs::last_write_time(module_path))) {
    return {};
  }
  std::vector<std::string> lines;
  std::ifstream stream{path};
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  }
  return lines;
} catch (const std::filesystem::filesystem_error&) {
  return {};
}

bool bears_out(std::span<const std::string> lines, const SourceLocation& location) {
  const std::string identifier = identifier_of(location.function_name);
  const auto declares = [&](const std::string& line) { return names_function(line, identifier); };
  return !identifier.empty() && location.line <= lines.size() &&
         std::ranges::any_of(lines.first(location.line), declares);
}

std::string show(const SourceLocation& location, std::string line) {
  const size_t start = line.size() - rt::without_byte_order_mark(line).size();
  std::ranges::replace(line, '\t', ' ');
  const std::string number = std::to_string(location.line);
  std::string text = fmt::format("{}:\n  {} | {}\n",
                                 rt::describe_line(location.file, location.line, location.column),
                                 number, printable(line.substr(start, longest_quote)));
  if (location.column > start && location.column <= longest_quote) {
    // The width of a field counts characters, where a column counts bytes.
    const std::string before = printable(line.substr(start, location.column - 1 - start));
    const size_t width =
        longest_quote + before.size() - fmt::format("{:{}}", before, longest_quote).size();
    text += fmt::format("  {:{}} | {:{}}^\n", "", number.size(), "", width);
  }
  return text;
}

bool is_of_library(const SourceLocation& location) {
  return matches("_ZNSt* _ZNKSt* _ZSt* _ZN10__cxxabiv* _ZN4core* _ZN3std*", location.function_name);
}

}  // namespace

std::string quote_source(const Backtrace& backtrace, const std::string& module_path) {
  std::vector<SourceLocation> locations;
  for (const Frame& frame : backtrace.frames) {
    for (SourceLocation& location : backtrace.source_of(frame)) {
      if (location.line != 0 && !is_of_library(location) && locations.size() < most_locations) {
        locations.push_back(std::move(location));
      }
    }
  }
  // A file at a time, since each may be large. The earliest location that can be shown wins.
  std::string quote;
  auto end = locations.end();
  for (auto first = locations.begin(); first < end; ++first) {
    const auto is_in_file = [&](const SourceLocation& other) { return other.file == first->file; };
    if (std::any_of(locations.begin(), first, is_in_file)) {
      continue;
    }
    const std::vector<std::string> lines = lines_of(first->file, module_path);
    // A lambda has no name of its own, but the function around it has.
    const auto is_evidence = [&](const SourceLocation& other) {
      return is_in_file(other) && bears_out(lines, other);
    };
    const auto shown = std::find_if(first, end, [&](const SourceLocation& location) {
      return is_in_file(location) && location.line <= lines.size() &&
             location.column <= lines[location.line - 1].size();
    });
    if (shown != end && std::ranges::any_of(locations, is_evidence)) {
      quote = show(*shown, lines[shown->line - 1]);
      end = shown;
    }
  }
  return quote;
}

}  // namespace backstop::emscripten
