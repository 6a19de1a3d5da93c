#include <backstop/inline_invokes.h>
#include <fmt/format.h>

#include <array>
#include <set>
#include <string>

#include "api/internal.h"
#include "emscripten/control/bodies.h"
#include "emscripten/control/private_imports.h"
#include "emscripten/program/abi.h"
#include "emscripten/program/stack_pointer.h"

namespace backstop {
namespace emscripten {
namespace {

using rt::LabelDepth;
using rt::Opcode;

std::string recovery_export(size_t position) {
  return fmt::format("{}_{}", private_export::recovery, position);
}

bool can_be_invoke(const rt::Module& module, size_t position) {
  if (position >= module.imports.size() ||
      module.imports[position].kind != rt::ExternalKind::function) {
    return false;
  }
  const rt::FunctionIndex function{module.imports[position].index};
  return has_type_of_invoke(module, *module.functions[function].type);
}

// Returns the callee's results, or branches to `uncalled` if the entry does not fit. Otherwise it
// pushes what was thrown: null for a longjmp, which then needs no box.
void try_call(Assembler& code, Scaffold& scaffold, rt::TagIndex longjmp, rt::LabelDepth uncalled) {
  using enum CatchClause::Kind;
  constexpr uint32_t own_blocks = 2;
  const std::array clauses{CatchClause{catch_, longjmp, LabelDepth{0}},
                           CatchClause{.kind = catch_all_ref, .label = LabelDepth{1}}};
  code.block(scaffold.editor().add_type({}, std::array{rt::exnref_type}), [&] {
    code.block([&] {
      code.try_table(clauses, [&] { try_call_table_entry(code, scaffold); });
      code.op(Opcode::br, LabelDepth{raw(uncalled) + own_blocks});
    });
    code.null(rt::AbstractType::exn);
  });
}

void write_inline_invoke(Assembler& code, Scaffold& scaffold, size_t position,
                         rt::GlobalIndex stack_pointer, rt::TagIndex longjmp) {
  rt::ModuleEditor& editor = scaffold.editor();
  const rt::GlobalIndex recovery = editor.add_global(rt::funcref_type);
  editor.add_export(recovery_export(position), rt::ExternalKind::global, raw(recovery));
  const rt::LocalIndex saved = code.add_word_local();

  code.block([&] {
    code.get(recovery).op(Opcode::ref_is_null).op(Opcode::br_if, LabelDepth{0});
    code.get(stack_pointer).set(saved);
    try_call(code, scaffold, longjmp, LabelDepth{0});
    const rt::TypeIndex recovers =
        editor.add_type(std::array{rt::exnref_type, scaffold.word_type()}, {});
    code.get(saved).get(recovery).cast_function(recovers).op(Opcode::call_ref, recovers);
    for (const rt::ValueType result : code.type().results) {
      code.zero(result);
    }
    code.op(Opcode::return_);
  });
  code.get_params(0).call(editor.move_import(position));
}

std::optional<rt::Module> inline_invokes(const rt::Module& module,
                                         std::span<const size_t> positions) {
  const std::optional<rt::GlobalIndex> stack_pointer = guess_stack_pointer(module);
  if (!stack_pointer || !has_function_table(module)) {
    return std::nullopt;
  }
  Scaffold scaffold{module, [](std::string_view /*name*/) { return false; }};
  rt::ModuleEditor& editor = scaffold.editor();
  editor.add_export(std::string{private_export::table}, rt::ExternalKind::table,
                    raw(function_table));
  editor.add_export(std::string{private_export::stack_pointer}, rt::ExternalKind::global,
                    raw(*stack_pointer));
  const rt::TagIndex longjmp =
      editor.add_tag_import(std::string{private_import::module},
                            std::string{private_export::longjmp_tag}, editor.add_type({}, {}));
  for (const size_t position : std::set<size_t>{positions.begin(), positions.end()}) {
    if (can_be_invoke(module, position)) {
      const rt::FunctionIndex function{module.imports[position].index};
      Assembler code{module, *module.functions[function].type};
      write_inline_invoke(code, scaffold, position, *stack_pointer, longjmp);
      editor.substitute(function, code.finish());
    }
  }
  return std::move(scaffold).finish();
}

template <typename Entity>
std::optional<Entity> exported(const Instance& instance, std::string_view name) {
  const std::optional<Extern> found = instance.find(name);
  const Entity* const entity = found ? std::get_if<Entity>(&*found) : nullptr;
  return entity != nullptr ? std::optional{*entity} : std::nullopt;
}

}  // namespace
}  // namespace emscripten

Module with_inline_invokes(const Module& module, std::span<const size_t> positions) {
  const std::string key = fmt::format("inline invokes {}", fmt::join(positions, " "));
  return internal::derive(module, key, [&](const rt::Module& original) {
    return emscripten::inline_invokes(original, positions);
  });
}

std::optional<InlineInvoke> find_inline_invoke(const Instance& instance, size_t position) {
  using namespace emscripten;
  const auto table = exported<Table>(instance, private_export::table);
  const auto stack_pointer = exported<Global>(instance, private_export::stack_pointer);
  const auto recovery = exported<Global>(instance, recovery_export(position));
  if (!table || !stack_pointer || !recovery) {
    return std::nullopt;
  }
  return InlineInvoke{*table, *stack_pointer, *recovery};
}

}  // namespace backstop
