#include "emscripten/control/scaffold.h"

#include <backstop/error.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/program/stack_pointer.h"

namespace backstop::emscripten {

Scaffold::Scaffold(const rt::Module& original)
    : original_(original),
      editor_(original),
      stack_pointer_(find_stack_pointer(original)),
      throws_cpp_(imports_any(
          original, "__cxa_throw __cxa_rethrow __resumeException __cxa_rethrow_primary_exception")),
      host_keeps_second_result_(imports_any(original, "getTempRet0")) {}

const ExceptionState& Scaffold::exceptions() {
  if (!exceptions_) {
    ExceptionState& state = exceptions_.emplace();
    state.tag = add_tag(private_export::cpp_tag, 1);
    for (ExceptionState::InFlight& level : state.in_flight) {
      level.object = editor_.add_global(rt::i32_type);
      level.box = editor_.add_global(rt::exnref_type);
    }
    state.uncaught_count = editor_.add_global(rt::i32_type);
    state.caught = editor_.add_global(rt::i32_type);
    state.caught_depth = editor_.add_global(rt::i32_type);
    editor_.add_export(std::string{private_export::caught}, rt::ExternalKind::global,
                       rt::raw(state.caught));
  }
  return *exceptions_;
}

rt::TagIndex Scaffold::longjmp_tag() {
  if (!longjmp_tag_) {
    longjmp_tag_ = add_tag(private_export::longjmp_tag, 0);
  }
  return *longjmp_tag_;
}

rt::GlobalIndex Scaffold::second_result() {
  if (!second_result_) {
    second_result_ = editor_.add_global(rt::i32_type);
  }
  return *second_result_;
}

void Scaffold::set_second_result(Assembler& code) {
  const auto setter = find_function(original_, {"_emscripten_tempret_set", "setTempRet0"}, "vi");
  if (setter && !host_keeps_second_result_) {
    code.call(*setter);
  } else {
    code.set(second_result());
  }
}

rt::FunctionIndex Scaffold::import(std::string_view name, uint32_t param_count,
                                   uint32_t result_count) {
  const auto [entry, is_new] = imports_.try_emplace(name);
  if (is_new) {
    entry->second =
        editor_.add_function_import(std::string{private_import::module}, std::string{name},
                                    i32_function_type(param_count, result_count));
  }
  return entry->second;
}

rt::FunctionIndex Scaffold::required_export(std::initializer_list<std::string_view> names,
                                            std::string_view signature) const {
  if (const auto function = find_function(original_, names, signature)) {
    return *function;
  }
  throw LinkError{fmt::format(
      "the module's exception or longjmp imports need it to export the function {0} ({1}), as "
      "emcc arranges; link with emcc, or with -Wl,--export={0}",
      *names.begin(), signature)};
}

rt::TypeIndex Scaffold::i32_function_type(uint32_t param_count, uint32_t result_count) {
  return editor_.add_type(std::vector(param_count, rt::i32_type),
                          std::vector(result_count, rt::i32_type));
}

rt::TagIndex Scaffold::add_tag(std::string_view name, uint32_t param_count) {
  const rt::TagIndex tag = editor_.add_tag(i32_function_type(param_count, 0));
  editor_.add_export(std::string{name}, rt::ExternalKind::tag, rt::raw(tag));
  return tag;
}

}  // namespace backstop::emscripten
