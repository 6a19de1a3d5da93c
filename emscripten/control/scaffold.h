// What the substitute bodies of one module share. Each private tag, global and import is added to
// the module when a body first asks for it. A dynamically linked module imports its tags and
// globals, by name, so that all the modules of a guest have the same ones.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "emscripten/control/assembler.h"
#include "runtime/module/module_editor.h"

namespace backstop::emscripten {

// The state of JavaScript-style C++ exceptions.
struct ExceptionState {
  // An exception that an invoke_* has stopped and no handler has taken yet. Throwing `box` again
  // continues its backtrace.
  struct InFlight {
    rt::GlobalIndex object;
    rt::GlobalIndex box;
    // With threads: what its handler gets. Several may be catching one object as different types,
    // so the object's header cannot say.
    std::optional<rt::GlobalIndex> adjusted = std::nullopt;
  };

  // Its payload is the thrown object.
  rt::TagIndex tag;
  // Innermost first: they nest when a destructor throws and catches during unwinding. One that
  // drops off the end loses only the beginning of its backtrace.
  std::array<InFlight, 3> in_flight;
  rt::GlobalIndex uncaught_count;
  // The object of the innermost running handler, or 0, and the number of running handlers. The
  // objects of the others wait in the host, since the module offers no memory for them.
  rt::GlobalIndex caught;
  rt::GlobalIndex caught_depth;
};

// Whether another module of the guest defines a function of that name.
using SymbolTest = std::function<bool(std::string_view name)>;

class Scaffold {
 public:
  // `original` must outlive this.
  Scaffold(const rt::Module& original, SymbolTest is_defined_elsewhere);

  const rt::Module& original() const { return original_; }
  rt::ModuleEditor& editor() { return editor_; }

  std::optional<rt::GlobalIndex> stack_pointer();
  // Whether an invoke_* can meet a C++ exception at all.
  bool throws_cpp() const { return throws_cpp_; }

  const ExceptionState& exceptions();
  // Has no payload: the module has recorded the target before it throws.
  rt::TagIndex longjmp_tag();
  // The second result, for modules that leave it to the host.
  rt::GlobalIndex second_result();
  // Writes code that pops the second result to wherever the module will look for it.
  void set_second_result(Assembler& code);

  rt::ValueType word_type() const;

  // Here a signature has only v, i, j and p. This is a function of private_import::module.
  rt::FunctionIndex import(std::string_view name, std::string_view signature);
  // An import that has the type of the body that `code` is writing.
  rt::FunctionIndex import_like(const Assembler& code, std::string_view module,
                                std::string_view name);
  // A function that the host adds. `write` runs once.
  rt::FunctionIndex helper(std::string_view name, std::string_view signature,
                           const std::function<void(Assembler& code)>& write);

  // The first of `names` that this module exports or another one defines.
  std::optional<rt::FunctionIndex> find_function(std::initializer_list<std::string_view> names,
                                                 std::string_view signature);
  // The same, but if there is none it throws LinkError or, in a dynamically linked module, gives an
  // import that will be missing.
  rt::FunctionIndex required_function(std::initializer_list<std::string_view> names,
                                      std::string_view signature);

  rt::Module finish() && { return std::move(editor_).finish(); }

 private:
  rt::TypeIndex add_type(std::string_view signature);
  rt::TagIndex add_tag(std::string_view name, std::string_view signature);
  rt::GlobalIndex add_global(std::string name, rt::ValueType type);
  rt::FunctionIndex import_from(std::string_view module, std::string_view name,
                                std::string_view signature);

  const rt::Module& original_;
  SymbolTest is_defined_elsewhere_;
  bool is_dynamic_;
  rt::ModuleEditor editor_;
  std::optional<rt::GlobalIndex> stack_pointer_;
  bool throws_cpp_;
  bool host_keeps_second_result_;

  std::optional<ExceptionState> exceptions_;
  std::optional<rt::TagIndex> longjmp_tag_;
  std::optional<rt::GlobalIndex> second_result_;
  std::map<std::string_view, rt::FunctionIndex> imports_;
};

}  // namespace backstop::emscripten
