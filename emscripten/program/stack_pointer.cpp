#include "emscripten/program/stack_pointer.h"

#include <algorithm>
#include <string_view>

#include "emscripten/program/abi.h"
#include "runtime/module/function_decoder.h"

namespace backstop::emscripten {
namespace {

using Candidate = std::optional<rt::GlobalIndex>;

bool can_be_stack_pointer(const rt::Module& module, rt::GlobalIndex global) {
  const rt::GlobalType& type = module.globals[global].type;
  return type.is_mutable && type.type == module.memories[rt::MemoryIndex{0}].type.address_type;
}

Candidate by_export(const rt::Module& module) {
  const rt::Export* found = module.find_export(stack_pointer_name);
  if (found == nullptr || found->kind != rt::ExternalKind::global) {
    return std::nullopt;
  }
  return rt::GlobalIndex{found->index};
}

Candidate by_import(const rt::Module& module) {
  for (const rt::Import& import : module.imports) {
    if (import.kind == rt::ExternalKind::global && import.module == env_module &&
        import.name == stack_pointer_name) {
      return rt::GlobalIndex{import.index};
    }
  }
  return std::nullopt;
}

Candidate by_accessor(const rt::Module& module) {
  const auto accessor = find_function(module, {"emscripten_stack_get_current", "stackSave"}, "p");
  if (!accessor || module.functions[*accessor].is_imported()) {
    return std::nullopt;
  }
  rt::FunctionDecoder decoder{module, *accessor};
  while (const rt::Instruction* instruction = decoder.next()) {
    if (instruction->opcode == rt::Opcode::global_get) {
      return instruction->first<rt::GlobalIndex>();
    }
  }
  return std::nullopt;
}

Candidate first_mutable(const rt::Module& module) {
  for (const rt::GlobalIndex global : module.globals.indices()) {
    if (can_be_stack_pointer(module, global)) {
      return global;
    }
  }
  return std::nullopt;
}

Candidate by_name(const rt::Module& module) {
  for (const rt::GlobalIndex global : module.globals.indices()) {
    if (module.global_name(global) == stack_pointer_name) {
      return global;
    }
  }
  return std::nullopt;
}

bool names_clang(const rt::CustomSection& section) {
  const std::string_view text{reinterpret_cast<const char*>(section.bytes.data()),
                              section.bytes.size()};
  return section.name == "producers" && text.find("clang") != std::string_view::npos;
}

bool shows_signs_of_wasm_ld(const rt::Module& module) {
  for (const std::string_view name : {"__indirect_function_table", "__wasm_call_ctors",
                                      "__heap_base", "_initialize", "_emscripten_stack_restore"}) {
    if (module.find_export(name) != nullptr) {
      return true;
    }
  }
  return std::ranges::any_of(module.custom_sections, names_clang);
}

bool starts_as_stack_top(const rt::Global& global) {
  if (global.initializer.size() != 1) {
    return false;
  }
  const uint64_t value = global.initializer.front().bits[0];
  return value != 0 && value % stack_alignment == 0;
}

Candidate by_position(const rt::Module& module) {
  const Candidate first = first_mutable(module);
  if (first && shows_signs_of_wasm_ld(module) && starts_as_stack_top(module.globals[*first])) {
    return first;
  }
  return std::nullopt;
}

}  // namespace

std::optional<rt::GlobalIndex> find_stack_pointer(const rt::Module& module) {
  if (module.memories.empty()) {
    return std::nullopt;
  }
  for (const auto search : {by_export, by_import, by_accessor, by_name, by_position}) {
    const Candidate candidate = search(module);
    if (candidate && can_be_stack_pointer(module, *candidate)) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::optional<rt::GlobalIndex> guess_stack_pointer(const rt::Module& module) {
  const Candidate found = find_stack_pointer(module);
  return found || module.memories.empty() ? found : first_mutable(module);
}

}  // namespace backstop::emscripten
