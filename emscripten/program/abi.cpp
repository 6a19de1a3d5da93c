#include "emscripten/program/abi.h"

#include <algorithm>

namespace backstop::emscripten {
namespace {

char letter_of(rt::ValueType type) {
  switch (type.representation()) {
    case rt::Representation::i32:
      return 'i';
    case rt::Representation::i64:
      return 'j';
    case rt::Representation::f32:
      return 'f';
    case rt::Representation::f64:
      return 'd';
    default:
      return '?';
  }
}

}  // namespace

Trap aborted(std::string_view cause) {
  return Trap{std::string{abort_prefix}.append(": ").append(cause)};
}

std::string signature_of(const rt::DefinedType& type) {
  std::string signature = type.results.empty() ? "v" : "?";
  if (type.results.size() == 1) {
    signature = letter_of(type.results.front());
  }
  for (const rt::ValueType param : type.params) {
    signature += letter_of(param);
  }
  return signature;
}

std::string signature_of(const rt::Module& module, const rt::Import& import) {
  if (import.kind != rt::ExternalKind::function) {
    return {};
  }
  return signature_of(*module.functions[rt::FunctionIndex{import.index}].type);
}

std::string with_pointers(const rt::Module& module, std::string_view signature) {
  std::string spelt{signature};
  std::ranges::replace(spelt, 'p', is_wasm64(module) ? 'j' : 'i');
  return spelt;
}

std::optional<rt::FunctionIndex> find_function(const rt::Module& module,
                                               std::initializer_list<std::string_view> names,
                                               std::string_view signature) {
  for (const std::string_view name : names) {
    const rt::Export* found = module.find_export(name);
    if (found == nullptr || found->kind != rt::ExternalKind::function) {
      continue;
    }
    const rt::FunctionIndex function{found->index};
    if (signature_of(*module.functions[function].type) == with_pointers(module, signature)) {
      return function;
    }
  }
  return std::nullopt;
}

std::optional<rt::FunctionIndex> find_main(const rt::Module& module) {
  for (const std::string_view signature : {"iip", "iipp", "i", "vip", "v"}) {
    if (const auto main = find_function(module, {"__main_argc_argv", "main"}, signature)) {
      return module.memories.empty() ? std::nullopt : main;
    }
  }
  return std::nullopt;
}

std::optional<rt::FunctionIndex> find_proxy_main(const rt::Module& module) {
  const auto proxy =
      find_function(module, {"_emscripten_proxy_main", "emscripten_proxy_main"}, "iip");
  return module.memories.empty() ? std::nullopt : proxy;
}

bool has_main(const rt::Module& module) {
  return find_main(module) || find_proxy_main(module);
}

std::optional<rt::TagIndex> find_tag(const rt::Module& module, std::string_view name) {
  const rt::Export* exported = module.find_export(name);
  if (exported != nullptr && exported->kind == rt::ExternalKind::tag) {
    return rt::TagIndex{exported->index};
  }
  for (const rt::Import& import : module.imports) {
    if (import.kind == rt::ExternalKind::tag && import.name == name) {
      return rt::TagIndex{import.index};
    }
  }
  for (const rt::TagIndex tag : module.tags.indices()) {
    if (module.tag_name(tag) == name) {
      return tag;
    }
  }
  return std::nullopt;
}

bool matches(std::string_view patterns, std::string_view name) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                               : name == pattern) {
      return true;
    }
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
  }
  return false;
}

bool imports_any(const rt::Module& module, std::string_view patterns) {
  return std::ranges::any_of(module.imports, [patterns](const rt::Import& import) {
    return import.module == env_module && matches(patterns, import.name);
  });
}

const rt::CustomSection* find_dylink_section(const rt::Module& module) {
  const auto found =
      std::ranges::find(module.custom_sections, "dylink.0", &rt::CustomSection::name);
  return found == module.custom_sections.end() ? nullptr : &*found;
}

bool has_function_table(const rt::Module& module) {
  if (module.tables.empty()) {
    return false;
  }
  const rt::TableType& type = module.tables[rt::TableIndex{0}].type;
  return type.element_type == rt::funcref_type &&
         type.address_type == (is_wasm64(module) ? rt::i64_type : rt::i32_type);
}

bool is_wasm32(const rt::Module& module) {
  return !module.memories.empty() &&
         module.memories[rt::MemoryIndex{0}].type.address_type == rt::i32_type;
}

bool is_wasm64(const rt::Module& module) {
  return !module.memories.empty() && !is_wasm32(module);
}

}  // namespace backstop::emscripten
