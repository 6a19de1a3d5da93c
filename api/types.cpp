#include <backstop/types.h>

#include <fmt/format.h>

#include <string_view>

#include "api/type_conversion.h"

namespace backstop {
namespace {

std::string clause(std::string_view keyword, const std::vector<ValueType>& types) {
  if (types.empty()) {
    return "";
  }
  std::string text = fmt::format(" ({}", keyword);
  for (const ValueType type : types) {
    text += fmt::format(" {}", to_string(type));
  }
  return text + ")";
}

template <typename Type>
std::string limits(const Type& type) {
  return fmt::format("{}{}{}", type.address == AddressType::i64 ? "i64 " : "", type.min,
                     type.max ? fmt::format(" {}", *type.max) : "");
}

std::string describe(const FuncType& type) {
  return fmt::format("(func{}{})", clause("param", type.params), clause("result", type.results));
}

std::string describe(const TableType& type) {
  return fmt::format("(table {} {})", limits(type), to_string(type.element));
}

std::string describe(const MemoryType& type) {
  return fmt::format("(memory {}{})", limits(type), type.is_shared ? " shared" : "");
}

std::string describe(const GlobalType& type) {
  const std::string value = to_string(type.value);
  return fmt::format("(global {})", type.is_mutable ? "(mut " + value + ")" : value);
}

std::string describe(const TagType& type) {
  return fmt::format("(tag{})", clause("param", type.params));
}

}  // namespace

std::string to_string(ValueType type) {
  if (type.kind == ValueKind::ref && type.heap == HeapType::concrete) {
    return type.nullable ? "(ref null $type)" : "(ref $type)";
  }
  return rt::to_string(detail::to_runtime(type));
}

std::string to_string(const ExternType& type) {
  return std::visit([](const auto& alternative) { return describe(alternative); }, type);
}

}  // namespace backstop
