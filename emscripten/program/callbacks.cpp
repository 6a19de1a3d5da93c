#include "emscripten/program/callbacks.h"

#include <cmath>
#include <string>

#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

char letter_for(const Value& value) {
  constexpr std::string_view letters = "ijfd";
  return letters.at(static_cast<size_t>(value.kind()));
}

}  // namespace

Value convert(std::span<const Value> values, size_t index, const ValueType& type) {
  Value value = index < values.size() ? values[index] : Value::zero(type);
  if (value.kind() == Value::zero(type).kind()) {
    return value;
  }
  double number = 0;
  if (value.kind() == ValueKind::i32) {
    number = value.i32();
  } else if (value.kind() == ValueKind::f32 || value.kind() == ValueKind::f64) {
    number = value.kind() == ValueKind::f32 ? value.f32() : value.f64();
  } else {
    throw Trap{TrapKind::indirect_call_type_mismatch};
  }
  if (type == ValueType::f32 || type == ValueType::f64) {
    return type == ValueType::f32 ? Value{static_cast<float>(number)} : Value{number};
  }
  if (type != ValueType::i32) {
    throw Trap{TrapKind::indirect_call_type_mismatch};
  }
  constexpr double modulus = 0x1p32;
  const auto whole = static_cast<int64_t>(std::isfinite(number) ? std::fmod(number, modulus) : 0);
  return Value{static_cast<uint32_t>(whole)};
}

Result<std::vector<Value>> try_call_entry(const Instance& instance, uint64_t index,
                                          std::span<const Value> arguments) {
  const Table table = table_of(instance);
  if (index >= table.size()) {
    return Trap{TrapKind::undefined_element};
  }
  const Ref entry = table.get(index);
  if (entry.is_null()) {
    return Trap{TrapKind::uninitialized_element};
  }
  const Func callee = entry.as_func();
  const FuncType type = callee.type();
  std::vector<Value> converted;
  converted.reserve(type.params.size());
  for (const ValueType& param : type.params) {
    converted.push_back(convert(arguments, converted.size(), param));
  }
  return callee.try_call(converted);
}

uint64_t call_back(const Instance& instance, char result, uint64_t index,
                   std::span<const Value> arguments) {
  std::string letters = with_pointers(module_of(instance), {&result, 1});
  for (const Value& argument : arguments) {
    letters += letter_for(argument);
  }
  const std::string signature = letters.front() + ('p' + letters.substr(1));
  std::vector<Value> results;
  if (const auto caller = find_function(instance, {"dynCall_" + letters}, signature)) {
    std::vector<Value> all{memory_of(instance).to_value(index)};
    all.insert(all.end(), arguments.begin(), arguments.end());
    results = caller->call(all);
  } else {
    results = try_call_entry(instance, index, arguments).value();
  }
  if (!results.empty() && results.front().kind() == ValueKind::i64) {
    return static_cast<uint64_t>(results.front().i64());
  }
  return static_cast<uint32_t>(convert(results, 0, ValueType::i32).i32());
}

uint64_t call_back_with(const Instance& instance, char result, uint64_t index,
                        std::initializer_list<uint64_t> pointers) {
  const GuestMemory memory = memory_of(instance);
  std::vector<Value> arguments;
  for (const uint64_t pointer : pointers) {
    arguments.push_back(memory.to_value(pointer));
  }
  return call_back(instance, result, index, arguments);
}

}  // namespace backstop::emscripten
