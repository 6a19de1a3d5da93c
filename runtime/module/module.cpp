#include "runtime/module/module.h"

#include <algorithm>

namespace backstop::rt {
namespace {

std::string_view find_name(const NameMap& names, uint32_t index) {
  const auto found = std::ranges::lower_bound(names, index, {}, &Name::index);
  return found != names.end() && found->index == index ? found->text : std::string_view{};
}

}  // namespace

const Export* Module::find_export(std::string_view name) const {
  const auto name_at = [this](uint32_t position) { return exports[position].name; };
  const auto found = std::ranges::lower_bound(export_order, name, {}, name_at);
  return found != export_order.end() && name_at(*found) == name ? &exports[*found] : nullptr;
}

std::optional<FunctionIndex> Module::function_at(CodeOffset offset) const {
  const auto start_of = [this](FunctionIndex function) { return functions[function].offset; };
  const auto after = std::ranges::upper_bound(code_order, offset, {}, start_of);
  if (after == code_order.begin()) {
    return std::nullopt;
  }
  const FunctionIndex function = *std::prev(after);
  if (raw(offset) - raw(start_of(function)) >= functions[function].body.size()) {
    return std::nullopt;
  }
  return function;
}

bool Module::has_shared_memory() const {
  return std::ranges::any_of(memories, [](const Memory& memory) { return memory.type.is_shared; });
}

std::string_view Module::function_name(FunctionIndex function) const {
  const std::string_view name = find_name(names.functions, raw(function));
  return name.empty() && source ? source->function_name(function) : name;
}

std::string_view Module::global_name(GlobalIndex global) const {
  return find_name(names.globals, raw(global));
}

std::string_view Module::tag_name(TagIndex tag) const {
  return find_name(names.tags, raw(tag));
}

}  // namespace backstop::rt
