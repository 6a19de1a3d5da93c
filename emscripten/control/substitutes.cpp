#include "emscripten/control/substitutes.h"

#include <backstop/error.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

// These bound the code that a small module can ask for. The largest programs have some hundred
// signatures, and a few dozen clauses on a landing pad; a library may have thousands of late calls.
constexpr size_t max_substitutes = 4096;
constexpr size_t max_late_calls = 65536;
constexpr size_t max_params_in_all = size_t{1} << 22U;
constexpr size_t max_clauses = 256;

bool is_find_matching_catch(const rt::Module& module, std::string_view name,
                            std::string_view signature) {
  return name.starts_with("__cxa_find_matching_catch_") && signature.size() <= max_clauses + 1 &&
         signature.find_first_not_of(with_pointers(module, "p")) == std::string_view::npos;
}

void refuse_excess(const rt::Module& module, std::span<const Substitution> work) {
  const size_t most = find_dylink_section(module) == nullptr ? max_substitutes : max_late_calls;
  if (work.size() > most) {
    throw LinkError{"the module has more than " + std::to_string(most) +
                    " exception and longjmp imports, or calls into libraries"};
  }
  size_t params = 0;
  for (const Substitution& each : work) {
    params += module.functions[each.import].type->params.size();
  }
  if (params > max_params_in_all) {
    throw LinkError{"the module's imports have more than " + std::to_string(max_params_in_all) +
                    " parameters in all"};
  }
}

void name_if_nameless(rt::NameMap& names, uint32_t index, std::string_view text) {
  const auto place = std::ranges::lower_bound(names, index, {}, &rt::Name::index);
  if (place == names.end() || place->index != index) {
    names.insert(place, {index, text});
  }
}

// For traces of unwinding, which show substitute bodies and private tags.
void name_additions(rt::Module& derived, const rt::Module& original) {
  for (const rt::Import& import : original.imports) {
    if (import.kind == rt::ExternalKind::function &&
        derived.functions[rt::FunctionIndex{import.index}].is_substitute) {
      name_if_nameless(derived.names.functions, import.index, import.name);
    }
  }
  for (const rt::Export& entry : derived.exports) {
    if (entry.kind == rt::ExternalKind::tag && !original.tags.contains(rt::TagIndex{entry.index})) {
      name_if_nameless(derived.names.tags, entry.index, entry.name);
    }
  }
}

}  // namespace

BodyWriter writer_for(const rt::Module& module, const rt::Import& import) {
  if (module.memories.empty() || import.kind != rt::ExternalKind::function) {
    return nullptr;
  }
  const rt::DefinedType& type = *module.functions[rt::FunctionIndex{import.index}].type;
  const std::string signature = signature_of(type);
  if (import.name.starts_with("invoke_") && has_type_of_invoke(module, type)) {
    return has_function_table(module) ? invoke_writer(import.name) : nullptr;
  }
  if (is_find_matching_catch(module, import.name, signature)) {
    return write_find_matching_catch;
  }
  for (const std::span<const Substitute> family :
       {control_substitutes(), exception_substitutes(), thrown_object_substitutes()}) {
    for (const Substitute& substitute : family) {
      if (substitute.name == import.name &&
          with_pointers(module, substitute.signature) == signature) {
        return substitute.write;
      }
    }
  }
  return nullptr;
}

rt::Module with_substitutes(const rt::Module& module, std::span<const Substitution> work,
                            SymbolTest is_defined_elsewhere) {
  refuse_excess(module, work);
  Scaffold scaffold{module, std::move(is_defined_elsewhere)};
  for (const auto& [function, write] : work) {
    Assembler code{module, *module.functions[function].type};
    write(code, scaffold);
    scaffold.editor().substitute(function, code.finish());
  }
  if (scaffold.throws_cpp() && !module.memories.empty()) {
    add_release_function(scaffold);
    if (module.has_shared_memory()) {
      add_reset_function(scaffold);
    }
  }
  rt::Module derived = std::move(scaffold).finish();
  name_additions(derived, module);
  return derived;
}

}  // namespace backstop::emscripten
