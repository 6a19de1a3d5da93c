// The script that emcc writes beside a module of the glue form. It is never run, only searched for
// the few facts that the module does not hold.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace backstop::emscripten {

// From a name in the module to the name that it had before minification.
using NameMap = std::map<std::string, std::string, std::less<>>;

class Script {
 public:
  Script(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}

  // Throws InvalidModule if the file cannot be read or is too large to be glue.
  static Script read(const std::string& path);

  // The script that goes with the module at `module_path`, if there is one.
  static std::optional<Script> beside(const std::string& module_path);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }

  NameMap import_names() const;
  NameMap export_names() const;

  // Whether it ends the program when the heap cannot grow, instead of letting malloc fail.
  bool aborts_without_memory() const;
  // Whether the program was linked with -sNODERAWFS.
  bool uses_host_files() const;

 private:
  bool contains(std::string_view part) const { return text_.find(part) != std::string::npos; }

  std::string path_;
  std::string text_;
};

// If `path` names a script rather than a module, the path that its module would have.
std::optional<std::string> module_path_of_script(const std::string& path);

}  // namespace backstop::emscripten
