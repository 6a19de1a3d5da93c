#include "emscripten/program/pairing.h"

#include <backstop/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <tuple>
#include <vector>

namespace backstop::emscripten {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> script_extensions{".js", ".mjs", ".cjs"};
// `emcc -o lua` and `emcc -o a.out` write scripts too, but so named a file may be anything.
constexpr std::array<std::string_view, 2> program_extensions{"", ".out"};

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool has_script_extension(const fs::path& path) {
  return std::ranges::count(script_extensions, path.extension().string()) > 0;
}

// Both modules and native programs have a zero among their first bytes.
bool is_text_file(const fs::path& path) {
  std::array<char, 16> start{};
  std::ifstream file{path, std::ios::binary};
  return file.read(start.data(), start.size()) && std::ranges::count(start, '\0') == 0;
}

// The files that are called like the module: x.js first, and x.umd.js only if there is no such
// file.
std::vector<fs::path> namesakes(const fs::path& module_path) {
  std::vector<fs::path> found;
  const auto try_each = [&](const auto& extensions) {
    for (const std::string_view extension : extensions) {
      if (const fs::path path = fs::path{module_path}.replace_extension(extension); is_file(path)) {
        found.push_back(path);
      }
    }
  };
  try_each(script_extensions);
  try_each(program_extensions);
  if (!found.empty()) {
    return found;
  }
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator{fs::absolute(module_path).parent_path(), ignored}) {
    const fs::path& path = entry.path();
    if (has_script_extension(path) && path.stem().stem() == module_path.stem() && is_file(path)) {
      found.push_back(path);
    }
  }
  std::ranges::sort(found);
  return found;
}

// Less is better.
auto misfit(const Script& script, const fs::path& module_path, const rt::Module& module) {
  const NameMap names = script.import_names();
  const auto is_named = [&](const rt::Import& import) { return names.contains(import.name); };
  const auto named = static_cast<size_t>(std::ranges::count_if(module.imports, is_named));
  std::error_code ignored;
  const auto age_gap =
      fs::last_write_time(script.path(), ignored) - fs::last_write_time(module_path, ignored);
  return std::tuple{module.imports.size() - named, names.size(), std::chrono::abs(age_gap)};
}

}  // namespace

std::optional<Script> read_if_script(const std::string& path) {
  std::error_code ignored;
  // Node looks for the module beside the script itself, not beside a symbolic link to it.
  const bool is_lone_link = fs::is_symlink(path, ignored) && is_file(path) &&
                            !is_file(fs::path{path}.replace_extension(".wasm"));
  const fs::path file = is_lone_link ? fs::canonical(path, ignored) : fs::path{path};
  if (has_script_extension(file)) {
    return Script::read(file);
  }
  if (file.extension() == ".wat" || file.extension() == ".wast" || !is_file(file) ||
      !is_text_file(file)) {
    return std::nullopt;
  }
  Script script = Script::read(file);
  const bool instantiates =
      script.contains("WebAssembly.instantiate") || script.contains("new WebAssembly.Instance");
  return instantiates ? std::optional{std::move(script)} : std::nullopt;
}

bool names_a_module(const Script& script) {
  return std::ranges::any_of(script.module_names(), [&](const std::string& name) {
    return is_file(fs::path{script.path()}.replace_filename(name));
  });
}

std::string module_path_of(const Script& script) {
  const fs::path namesake = fs::path{script.path()}.replace_extension(".wasm");
  std::vector<std::string> names = script.module_names();
  if (std::ranges::count(names, namesake.filename().string()) > 0) {
    names.clear();
  }
  names.push_back(namesake.filename());
  for (const std::string& name : names) {
    if (const fs::path path = fs::path{namesake}.replace_filename(name); is_file(path)) {
      return path;
    }
  }
  throw InvalidModule{fmt::format(
      "{} is JavaScript with no module inside it, and there is no {} beside it; run it with --js "
      "or, if emcc wrote it, keep the two together and link without -sWASM=0",
      printable(script.path()), printable(names.front()))};
}

std::optional<Script> script_beside(const std::string& module_path, const rt::Module& module) {
  if (fs::path{module_path}.extension() != ".wasm") {
    return std::nullopt;
  }
  std::optional<Script> best;
  for (const fs::path& path : namesakes(module_path)) {
    std::optional<Script> script = read_if_script(path);
    if (script &&
        (!best || misfit(*script, module_path, module) < misfit(*best, module_path, module))) {
      best = std::move(script);
    }
  }
  return best;
}

}  // namespace backstop::emscripten
