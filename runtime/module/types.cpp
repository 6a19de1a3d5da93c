#include "runtime/module/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "runtime/module/indices.h"

namespace backstop::rt {
namespace {

constexpr size_t abstract_type_count = raw(AbstractType::bottom) + 1;

struct AbstractTypeInfo {
  std::string_view name;
  std::string_view nullable_name;
  AbstractType top;
  bool is_least;  // In its hierarchy.
};

// In the order of AbstractType.
constexpr std::array<AbstractTypeInfo, abstract_type_count> abstract_types{{
    {"func", "funcref", AbstractType::func, false},
    {"nofunc", "nullfuncref", AbstractType::func, true},
    {"extern", "externref", AbstractType::extern_, false},
    {"noextern", "nullexternref", AbstractType::extern_, true},
    {"any", "anyref", AbstractType::any, false},
    {"eq", "eqref", AbstractType::any, false},
    {"i31", "i31ref", AbstractType::any, false},
    {"struct", "structref", AbstractType::any, false},
    {"array", "arrayref", AbstractType::any, false},
    {"none", "nullref", AbstractType::any, true},
    {"exn", "exnref", AbstractType::exn, false},
    {"noexn", "nullexnref", AbstractType::exn, true},
    {"unknown", "unknownref", AbstractType::bottom, true},
}};

// The least abstract type above or equal to `type`.
AbstractType abstract_bound(HeapType type) {
  if (type.is_abstract()) {
    return type.abstract();
  }
  switch (type.defined().kind) {
    case TypeKind::function:
      return AbstractType::func;
    case TypeKind::struct_:
      return AbstractType::struct_;
    case TypeKind::array:
      return AbstractType::array;
    case TypeKind::exception:
      return AbstractType::exn;
    case TypeKind::host_value:
      return AbstractType::any;
  }
  return AbstractType::bottom;
}

// Defined types can be recursive, so they are spelled out only down to `depth` levels.
std::string spell(const DefinedType& type, int depth);

std::string spell(ValueType type, int depth) {
  constexpr std::array<std::string_view, 5> numbers{"i32", "i64", "f32", "f64", "v128"};
  if (type.is_bottom()) {
    return "unknown";
  }
  if (!type.is_reference()) {
    return std::string(numbers[raw(type.representation())]);
  }
  const HeapType heap = type.heap_type();
  if (!heap.is_abstract()) {
    return fmt::format("(ref {}{})", type.is_nullable() ? "null " : "",
                       spell(heap.defined(), depth));
  }
  const AbstractTypeInfo& abstract = abstract_types[raw(heap.abstract())];
  return type.is_nullable() ? std::string(abstract.nullable_name)
                            : fmt::format("(ref {})", abstract.name);
}

std::string spell_mutable(const std::string& type, bool is_mutable) {
  return is_mutable ? fmt::format("(mut {})", type) : type;
}

std::string spell(const FieldType& field, int depth) {
  if (field.packing == Packing::none) {
    return spell_mutable(spell(field.type, depth), field.is_mutable);
  }
  return spell_mutable(field.packing == Packing::i8 ? "i8" : "i16", field.is_mutable);
}

template <typename Element>
std::string spell_list(std::string_view keyword, const std::vector<Element>& elements, int depth) {
  if (elements.empty()) {
    return {};
  }
  std::string text = fmt::format(" ({}", keyword);
  for (const Element& element : elements) {
    text += ' ' + spell(element, depth);
  }
  return text + ')';
}

std::string spell(const DefinedType& type, int depth) {
  const std::string_view keyword = abstract_types[raw(abstract_bound(type))].name;
  if (depth == 0) {
    return fmt::format("({} ...)", keyword);
  }
  if (type.kind == TypeKind::array) {
    return fmt::format("(array {})", spell(type.fields.front(), depth - 1));
  }
  return fmt::format("({}{}{}{})", keyword, spell_list("param", type.params, depth - 1),
                     spell_list("result", type.results, depth - 1),
                     spell_list("field", type.fields, depth - 1));
}

std::string spell(ValueType address_type, const Limits& limits) {
  return fmt::format("{}{}{}", address_type == i64_type ? "i64 " : "", limits.minimum,
                     limits.maximum ? fmt::format(" {}", *limits.maximum) : "");
}

}  // namespace

AbstractType top_type(HeapType type) {
  return abstract_types[raw(abstract_bound(type))].top;
}

bool is_subtype(HeapType sub, HeapType super) {
  if (sub == super || sub == AbstractType::bottom) {
    return true;
  }
  if (!sub.is_abstract() && !super.is_abstract()) {
    return is_subtype(sub.defined(), super.defined());
  }
  const AbstractType bound = abstract_bound(sub);
  const AbstractTypeInfo& facts = abstract_types[raw(bound)];
  if (facts.is_least) {
    return facts.top == top_type(super);
  }
  if (super == AbstractType::eq) {
    return bound == AbstractType::i31 || bound == AbstractType::struct_ ||
           bound == AbstractType::array;
  }
  return super == bound || super == facts.top;
}

bool is_subtype(ValueType sub, ValueType super) {
  if (sub == super || sub.is_bottom()) {
    return true;
  }
  return sub.is_reference() && super.is_reference() &&
         (super.is_nullable() || !sub.is_nullable()) &&
         is_subtype(sub.heap_type(), super.heap_type());
}

bool are_subtypes(std::span<const ValueType> subs, std::span<const ValueType> supers) {
  return std::ranges::equal(subs, supers,
                            [](ValueType sub, ValueType super) { return is_subtype(sub, super); });
}

std::span<const ValueType> as_list(ValueType type) {
  static constexpr std::array numbers{i32_type, i64_type, f32_type, f64_type, v128_type};
  static constexpr auto abstract_references = [] {
    std::array<std::array<ValueType, 2>, abstract_type_count> table{};
    for (size_t index = 0; index < table.size(); ++index) {
      const auto heap = static_cast<AbstractType>(index);
      table[index] = {ValueType::reference(heap, false), ValueType::reference(heap, true)};
    }
    return table;
  }();

  if (!type.is_reference()) {
    return {&numbers[raw(type.representation())], 1};
  }
  const HeapType heap = type.heap_type();
  const std::array<ValueType, 2>& references =
      heap.is_abstract() ? abstract_references[raw(heap.abstract())] : heap.defined().references;
  return {&references[type.is_nullable() ? 1 : 0], 1};
}

std::string to_string(ValueType type) {
  return spell(type, 1);
}

std::string to_string(const DefinedType& type) {
  return spell(type, 1);
}

std::string to_string(const MemoryType& type) {
  return fmt::format("(memory {}{})", spell(type.address_type, type.pages),
                     type.is_shared ? " shared" : "");
}

std::string to_string(const TableType& type) {
  return fmt::format("(table {} {})", spell(type.address_type, type.size),
                     to_string(type.element_type));
}

std::string to_string(const GlobalType& type) {
  return fmt::format("(global {})", spell_mutable(to_string(type.type), type.is_mutable));
}

}  // namespace backstop::rt
