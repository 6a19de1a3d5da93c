// A build as the rest of this host sees it: its module, with the real names, and its script.
//
// emcc writes a program in one of two forms. The standalone form is a WASI module that starts
// itself. The glue form comes with a script, which calls its constructors and `main` and supplies
// its imports. A script is read once for each module, however many guests are made of it.
#pragma once

#include <backstop/module.h>

#include <memory>
#include <span>
#include <string>

#include "emscripten/program/c_stack.h"
#include "emscripten/program/release.h"
#include "emscripten/program/script.h"
#include "runtime/module/module.h"

namespace backstop::emscripten {

class Program {
 public:
  // Throws InvalidModule if the module has a script that cannot be read.
  explicit Program(const Module& loaded);

  // `path` names a module or its script. Throws InvalidModule.
  static Program load(const Engine& engine, const std::string& path);
  // `binary` is empty if the module is inside the script.
  static Program from_bytes(const Engine& engine, std::span<const uint8_t> binary,
                            std::string_view script_text);

  const Module& module() const { return module_; }
  const rt::Module& code() const;
  // Null if there is none, or if the module needs none.
  const Script* script() const { return script_.get(); }
  const Release& release() const { return *release_; }

  // Whether it was loaded by the name of its script, as Node would be asked to run it.
  bool is_named_by_script() const { return script_ && script_->is_entry(); }

  // Whether it ends when its heap cannot grow, rather than let malloc return null.
  bool aborts_without_memory() const;
  Cookies cookies() const;

 private:
  std::shared_ptr<const Script> script_;
  Module module_;
  const Release* release_;
};

// Whether its imports or exports have names that only Emscripten uses, or it needs a dynamic
// linker.
bool is_from_emscripten(const rt::Module& module);
bool leaves_constructors_to_host(const rt::Module& module);
bool is_glue_form(const rt::Module& module);

}  // namespace backstop::emscripten
