#include "emscripten/control/scaffold.h"

#include <backstop/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/program/stack_pointer.h"

namespace backstop::emscripten {
namespace {

constexpr std::string_view cpp_throws =
    "__cxa_throw __cxa_rethrow __resumeException __cxa_rethrow_primary_exception";

}  // namespace

Scaffold::Scaffold(const rt::Module& original, SymbolTest is_defined_elsewhere)
    : original_(original),
      is_defined_elsewhere_(std::move(is_defined_elsewhere)),
      is_dynamic_(find_dylink_section(original) != nullptr),
      editor_(original),
      stack_pointer_(find_stack_pointer(original)),
      throws_cpp_(is_dynamic_ || imports_any(original, cpp_throws)),
      host_keeps_second_result_(imports_any(original, "getTempRet0") &&
                                !is_defined_elsewhere_("getTempRet0")) {}

std::optional<rt::GlobalIndex> Scaffold::stack_pointer() {
  // A library with no frames of its own still has to put back those of its callees.
  if (!stack_pointer_ && is_dynamic_) {
    stack_pointer_ = editor_.add_global_import(std::string{env_module},
                                               std::string{stack_pointer_name}, word_type());
  }
  return stack_pointer_;
}

const ExceptionState& Scaffold::exceptions() {
  if (!exceptions_) {
    ExceptionState& state = exceptions_.emplace();
    state.tag = add_tag(private_export::cpp_tag, "vp");
    for (size_t level = 0; level < state.in_flight.size(); ++level) {
      state.in_flight.at(level) = {add_global(fmt::format("object_{}", level), word_type()),
                                   add_global(fmt::format("box_{}", level), rt::exnref_type)};
      if (original_.has_shared_memory()) {
        state.in_flight.at(level).adjusted =
            add_global(fmt::format("adjusted_{}", level), word_type());
      }
    }
    state.uncaught_count = add_global("uncaught_count", rt::i32_type);
    state.caught = add_global("caught", word_type());
    state.caught_depth = add_global("caught_depth", rt::i32_type);
    editor_.add_export(std::string{private_export::caught}, rt::ExternalKind::global,
                       rt::raw(state.caught));
  }
  return *exceptions_;
}

rt::TagIndex Scaffold::longjmp_tag() {
  if (!longjmp_tag_) {
    longjmp_tag_ = add_tag(private_export::longjmp_tag, "v");
  }
  return *longjmp_tag_;
}

rt::GlobalIndex Scaffold::second_result() {
  if (!second_result_) {
    second_result_ = add_global("second_result", rt::i32_type);
  }
  return *second_result_;
}

void Scaffold::set_second_result(Assembler& code) {
  const auto setter = host_keeps_second_result_
                          ? std::nullopt
                          : find_function({"_emscripten_tempret_set", "setTempRet0"}, "vi");
  if (setter) {
    code.call(*setter);
  } else {
    code.set(second_result());
  }
}

rt::ValueType Scaffold::word_type() const {
  return is_wasm64(original_) ? rt::i64_type : rt::i32_type;
}

rt::FunctionIndex Scaffold::import_from(std::string_view module, std::string_view name,
                                        std::string_view signature) {
  const auto [entry, is_new] = imports_.try_emplace(name);
  if (is_new) {
    entry->second =
        editor_.add_function_import(std::string{module}, std::string{name}, add_type(signature));
  }
  return entry->second;
}

rt::FunctionIndex Scaffold::import(std::string_view name, std::string_view signature) {
  return import_from(private_import::module, name, signature);
}

rt::FunctionIndex Scaffold::import_like(const Assembler& code, std::string_view module,
                                        std::string_view name) {
  return editor_.add_function_import(std::string{module}, std::string{name},
                                     editor_.add_type(code.type().params, code.type().results));
}

rt::FunctionIndex Scaffold::helper(std::string_view name, std::string_view signature,
                                   const std::function<void(Assembler& code)>& write) {
  const bool is_new = !imports_.contains(name);
  const rt::FunctionIndex function = import(name, signature);
  if (is_new) {
    Assembler code{original_, *editor_.module().functions[function].type};
    write(code);
    editor_.substitute(function, code.finish());
  }
  return function;
}

std::optional<rt::FunctionIndex> Scaffold::find_function(
    std::initializer_list<std::string_view> names, std::string_view signature) {
  if (const auto exported = emscripten::find_function(original_, names, signature)) {
    return exported;
  }
  const auto* const name = std::ranges::find_if(names, is_defined_elsewhere_);
  if (name == names.end()) {
    return std::nullopt;
  }
  return import_from(env_module, *name, signature);
}

rt::FunctionIndex Scaffold::required_function(std::initializer_list<std::string_view> names,
                                              std::string_view signature) {
  if (const auto function = find_function(names, signature)) {
    return *function;
  }
  if (is_dynamic_) {
    return import_from(env_module, *names.begin(), signature);
  }
  throw LinkError{fmt::format(
      "the module's exception or longjmp imports need it to export the function {0} ({1}), as "
      "emcc arranges; link with emcc, or with -Wl,--export={0}",
      *names.begin(), signature)};
}

rt::TypeIndex Scaffold::add_type(std::string_view signature) {
  const auto types_of = [this](std::string_view letters) {
    std::vector<rt::ValueType> types;
    for (const char letter : with_pointers(original_, letters)) {
      if (letter != 'v') {
        types.push_back(letter == 'j' ? rt::i64_type : rt::i32_type);
      }
    }
    return types;
  };
  return editor_.add_type(types_of(signature.substr(1)), types_of(signature.substr(0, 1)));
}

rt::GlobalIndex Scaffold::add_global(std::string name, rt::ValueType type) {
  return is_dynamic_
             ? editor_.add_global_import(std::string{private_import::module}, std::move(name), type)
             : editor_.add_global(type);
}

rt::TagIndex Scaffold::add_tag(std::string_view name, std::string_view signature) {
  const rt::TypeIndex type = add_type(signature);
  const rt::TagIndex tag = is_dynamic_ ? editor_.add_tag_import(std::string{private_import::module},
                                                                std::string{name}, type)
                                       : editor_.add_tag(type);
  editor_.add_export(std::string{name}, rt::ExternalKind::tag, rt::raw(tag));
  return tag;
}

}  // namespace backstop::emscripten
