#include "emscripten/program/script.h"

#include <backstop/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>

#include "emscripten/program/scanner.h"

namespace backstop::emscripten {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t max_script_size = uintmax_t{256} << 20;
constexpr std::array<std::string_view, 3> script_extensions{".js", ".mjs", ".cjs"};
// `emcc -o lua` and `emcc -o a.out` write scripts too, but so named a file may be anything.
constexpr std::array<std::string_view, 2> program_extensions{"", ".out"};

constexpr auto npos = std::string_view::npos;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Both modules and native programs have a zero among their first bytes.
bool is_text_file(const fs::path& path) {
  std::array<char, 16> start{};
  std::ifstream file{path, std::ios::binary};
  return file.read(start.data(), start.size()) && std::ranges::count(start, '\0') == 0;
}

bool is_script(const fs::path& path) {
  const std::string extension = path.extension();
  if (std::ranges::count(script_extensions, extension) > 0) {
    return true;
  }
  return std::ranges::count(program_extensions, extension) > 0 &&
         is_file(fs::path{path}.replace_extension(".wasm")) && is_file(path) && is_text_file(path);
}

// Calls `visit(before, after)` for each occurrence of `marker`. The search goes on where the
// visitor leaves the scanner, so no text is read twice.
template <typename Visitor>
void for_each_occurrence(std::string_view text, std::string_view marker, const Visitor& visit) {
  for (size_t position = text.find(marker); position != npos; position = text.find(marker)) {
    Scanner after{text.substr(position + marker.size())};
    visit(text.substr(0, position), after);
    text = after.rest();
  }
}

// JavaScript's name for a C symbol has one more leading underscore.
std::string symbol_of(std::string_view identifier) {
  return std::string{identifier.substr(identifier.starts_with('_') ? 1 : 0)};
}

// Reads `{short: identifier, ...}`.
void read_import_object(Scanner& scanner, NameMap& names) {
  if (!scanner.accept("=") || !scanner.accept("{")) {
    return;
  }
  do {
    const std::string_view key = scanner.name();
    if (key.empty() || !scanner.accept(":")) {
      return;
    }
    names.emplace(key, symbol_of(scanner.name()));
  } while (scanner.accept(","));
}

std::string_view without_trailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// The target of the assignment with which `text` ends: `x =` or `Module["x"] =`. Empty if none.
std::string_view assigned_identifier(std::string_view text) {
  text = without_trailing(text, whitespace);
  if (!text.ends_with('=')) {
    return {};
  }
  text.remove_suffix(1);
  text = without_trailing(without_trailing(text, whitespace), "]\"'");
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_name_character);
  return text.substr(text.rend() - start);
}

// Reads the `["short"]` after the exports object, and sees what is done with it.
void read_export_use(std::string_view before, Scanner& after, NameMap& names) {
  if (!after.accept("[")) {
    return;
  }
  const std::string_view key = after.name();
  if (key.empty() || !after.accept("]")) {
    return;
  }
  if (const std::string_view identifier = assigned_identifier(before); !identifier.empty()) {
    names.insert_or_assign(std::string{key}, symbol_of(identifier));
  } else if (before.ends_with("addOnInit(") || (after.accept("(") && after.accept(")"))) {
    // Only the constructors are called without being given a name.
    names.emplace(key, "__wasm_call_ctors");
  }
}

}  // namespace

Script Script::read(const std::string& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (!error && size > max_script_size) {
    error = std::make_error_code(std::errc::file_too_large);
  }
  std::string text(error ? 0 : size, '\0');
  if (!error && !std::ifstream{path, std::ios::binary}.read(text.data(), std::ssize(text))) {
    error = {errno, std::generic_category()};
  }
  if (error) {
    throw InvalidModule{fmt::format("cannot read {}: {}", printable(path), error.message())};
  }
  return {path, std::move(text)};
}

std::optional<Script> Script::beside(const std::string& module_path) {
  fs::path path{module_path};
  if (path.extension() != ".wasm") {
    return std::nullopt;
  }
  using Extensions = std::span<const std::string_view>;
  for (const Extensions extensions :
       {Extensions{script_extensions}, Extensions{program_extensions}}) {
    for (const std::string_view extension : extensions) {
      const fs::path candidate = fs::path{path}.replace_extension(extension);
      if (is_file(candidate) && is_script(candidate)) {
        return read(candidate);
      }
    }
  }
  return std::nullopt;
}

NameMap Script::import_names() const {
  NameMap names;
  for (const std::string_view object : {"wasmImports", "asmLibraryArg"}) {
    for_each_occurrence(text_, object, [&](std::string_view /*before*/, Scanner& after) {
      read_import_object(after, names);
    });
  }
  return names;
}

NameMap Script::export_names() const {
  NameMap names;
  for (const std::string_view object : {"wasmExports", R"(Module["asm"])"}) {
    for_each_occurrence(text_, object, [&](std::string_view before, Scanner& after) {
      read_export_use(before, after, names);
    });
  }
  return names;
}

bool Script::uses_host_files() const {
  // This message survives minification.
  return contains("NODERAWFS is currently only supported");
}

bool Script::aborts_without_memory() const {
  return contains("abortOnCannotGrowMemory") || contains(R"(("OOM"))");
}

std::optional<std::string> module_path_of_script(const std::string& path) {
  // Node looks for the module beside the script itself, not beside a symbolic link to it.
  std::error_code ignored;
  const bool is_lone_link =
      fs::is_symlink(path, ignored) && !is_file(fs::path{path}.replace_extension(".wasm"));
  fs::path script = is_lone_link ? fs::canonical(path, ignored) : fs::path{path};
  if (!is_script(script)) {
    return std::nullopt;
  }
  return script.replace_extension(".wasm");
}

}  // namespace backstop::emscripten
