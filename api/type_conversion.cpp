#include "api/type_conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "api/frame_sources.h"
#include "runtime/module/limits.h"
#include "runtime/store/instance.h"

namespace backstop::detail {
namespace {

static_assert(rt::raw(ValueKind::ref) == rt::raw(rt::Representation::ref),
              "ValueKind and Representation are in the same order");

constexpr auto heap_types = std::to_array<std::pair<HeapType, rt::AbstractType>>({
    {HeapType::func, rt::AbstractType::func},
    {HeapType::no_func, rt::AbstractType::nofunc},
    {HeapType::external, rt::AbstractType::extern_},
    {HeapType::no_external, rt::AbstractType::noextern},
    {HeapType::exception, rt::AbstractType::exn},
    {HeapType::no_exception, rt::AbstractType::noexn},
    {HeapType::any, rt::AbstractType::any},
    {HeapType::eq, rt::AbstractType::eq},
    {HeapType::i31, rt::AbstractType::i31},
    {HeapType::structure, rt::AbstractType::struct_},
    {HeapType::array, rt::AbstractType::array},
    {HeapType::none, rt::AbstractType::none},
});

// Where several of the runtime's kinds are one to the host, the first is the one that it raises.
constexpr auto trap_kinds = std::to_array<std::pair<TrapKind, rt::TrapKind>>({
    {TrapKind::unreachable, rt::TrapKind::unreachable},
    {TrapKind::memory_out_of_bounds, rt::TrapKind::memory_out_of_bounds},
    {TrapKind::table_out_of_bounds, rt::TrapKind::table_out_of_bounds},
    {TrapKind::array_out_of_bounds, rt::TrapKind::array_out_of_bounds},
    {TrapKind::undefined_element, rt::TrapKind::undefined_element},
    {TrapKind::uninitialized_element, rt::TrapKind::uninitialized_element},
    {TrapKind::indirect_call_type_mismatch, rt::TrapKind::indirect_call_type_mismatch},
    {TrapKind::integer_divide_by_zero, rt::TrapKind::integer_divide_by_zero},
    {TrapKind::integer_overflow, rt::TrapKind::integer_overflow},
    {TrapKind::invalid_conversion_to_integer, rt::TrapKind::invalid_conversion_to_integer},
    {TrapKind::null_reference, rt::TrapKind::null_reference},
    {TrapKind::null_reference, rt::TrapKind::null_function_reference},
    {TrapKind::null_reference, rt::TrapKind::null_struct_reference},
    {TrapKind::null_reference, rt::TrapKind::null_array_reference},
    {TrapKind::null_reference, rt::TrapKind::null_i31_reference},
    {TrapKind::null_reference, rt::TrapKind::null_exception_reference},
    {TrapKind::cast_failure, rt::TrapKind::cast_failure},
    {TrapKind::stack_exhausted, rt::TrapKind::stack_exhausted},
    {TrapKind::out_of_memory, rt::TrapKind::out_of_memory},
    {TrapKind::interrupted, rt::TrapKind::interrupted},
    {TrapKind::out_of_fuel, rt::TrapKind::out_of_fuel},
    {TrapKind::host, rt::TrapKind::host},
    {TrapKind::unaligned_atomic, rt::TrapKind::unaligned_atomic},
    {TrapKind::wait_on_unshared_memory, rt::TrapKind::wait_on_unshared_memory},
});

// The entry of `table` that has `key` on either side.
template <typename Table, typename Key>
const auto& entry_with(const Table& table, Key key) {
  const auto entry = std::find_if(table.begin(), table.end(),
                                  [&](const auto& pair) { return std::get<Key>(pair) == key; });
  if (entry == table.end()) {
    throw UsageError{"no such enumerator"};
  }
  return *entry;
}

AddressType address_type_of(rt::ValueType type) {
  return type == rt::i64_type ? AddressType::i64 : AddressType::i32;
}

rt::ValueType value_type_of(AddressType type) {
  return type == AddressType::i64 ? rt::i64_type : rt::i32_type;
}

std::vector<rt::ValueType> to_runtime_list(const std::vector<ValueType>& types, uint32_t limit) {
  if (types.size() > limit) {
    throw UsageError{fmt::format("{} values exceed the limit of {}", types.size(), limit)};
  }
  std::vector<rt::ValueType> converted(types.size());
  std::transform(types.begin(), types.end(), converted.begin(),
                 [](ValueType type) { return to_runtime(type); });
  return converted;
}

template <typename Type>
rt::Limits limits_of(const Type& type, uint64_t largest) {
  const uint64_t max = type.max.value_or(largest);
  if (type.min > max || max > largest) {
    throw UsageError{to_string(type) + " has impossible limits"};
  }
  return {type.min, type.max};
}

uint64_t largest_address(AddressType type) {
  return type == AddressType::i64 ? std::numeric_limits<uint64_t>::max()
                                  : std::numeric_limits<uint32_t>::max();
}

// Each frame has a copy of its name, whose length the module chooses.
constexpr size_t longest_name = 4096;

}  // namespace

ValueType to_public(rt::ValueType type) {
  if (!type.is_reference()) {
    return {static_cast<ValueKind>(type.representation())};
  }
  const rt::HeapType heap = type.heap_type();
  return ValueType::ref(
      heap.is_abstract() ? entry_with(heap_types, heap.abstract()).first : HeapType::concrete,
      type.is_nullable());
}

std::vector<ValueType> to_public(std::span<const rt::ValueType> types) {
  std::vector<ValueType> converted(types.size());
  std::transform(types.begin(), types.end(), converted.begin(),
                 [](rt::ValueType type) { return to_public(type); });
  return converted;
}

FuncType to_public(const rt::DefinedType& type) {
  return {to_public(type.params), to_public(type.results)};
}

TableType to_public(const rt::TableType& type) {
  return {to_public(type.element_type), type.size.minimum, type.size.maximum,
          address_type_of(type.address_type)};
}

MemoryType to_public(const rt::MemoryType& type) {
  return {type.pages.minimum, type.pages.maximum, address_type_of(type.address_type),
          type.is_shared};
}

GlobalType to_public(const rt::GlobalType& type) {
  return {to_public(type.type), type.is_mutable};
}

TrapKind to_public(rt::TrapKind kind) {
  return entry_with(trap_kinds, kind).first;
}

Backtrace to_public(const rt::Backtrace& backtrace) {
  Backtrace converted{{}, backtrace.gap_length, backtrace.gap_position, raw(backtrace.thread)};
  FrameSources sources;
  for (const rt::Frame& frame : backtrace.frames) {
    const rt::Module& module = *frame.instance->module;
    const std::string_view name = module.function_name(frame.function);
    converted.frames.push_back(
        {std::string{name.substr(0, longest_name)}, raw(frame.function), raw(frame.offset)});
    sources.origins.push_back({frame.instance, raw(module.functions[frame.function].offset)});
    if (module.has_source_lines()) {
      sources.of_frame.emplace(FrameSources::key_of(converted.frames.back()), module.source);
    }
  }
  if (!backtrace.frames.empty()) {
    converted.sources = std::make_shared<const FrameSources>(std::move(sources));
  }
  return converted;
}

ExternType extern_type(const rt::Module& module, rt::ExternalKind kind, uint32_t index) {
  switch (kind) {
    case rt::ExternalKind::function:
      return to_public(*module.functions[rt::FunctionIndex{index}].type);
    case rt::ExternalKind::table:
      return to_public(module.tables[rt::TableIndex{index}].type);
    case rt::ExternalKind::memory:
      return to_public(module.memories[rt::MemoryIndex{index}].type);
    case rt::ExternalKind::global:
      return to_public(module.globals[rt::GlobalIndex{index}].type);
    case rt::ExternalKind::tag:
      break;
  }
  return TagType{to_public(module.tags[rt::TagIndex{index}].type->params)};
}

rt::ValueType to_runtime(ValueType type) {
  if (type.kind != ValueKind::ref) {
    return rt::ValueType{static_cast<rt::Representation>(type.kind)};
  }
  if (type.heap == HeapType::concrete) {
    throw UsageError{"the host cannot declare a reference to a type that a module defines"};
  }
  return rt::ValueType::reference(entry_with(heap_types, type.heap).second, type.nullable);
}

rt::TypeHandle to_runtime(const FuncType& type) {
  return rt::function_type(to_runtime_list(type.params, rt::limits::params),
                           to_runtime_list(type.results, rt::limits::results));
}

rt::TableType to_runtime(const TableType& type) {
  if (type.element.kind != ValueKind::ref) {
    throw UsageError{"a table holds references, not " + to_string(type.element)};
  }
  return {value_type_of(type.address), limits_of(type, largest_address(type.address)),
          to_runtime(type.element)};
}

rt::MemoryType to_runtime(const MemoryType& type) {
  const uint64_t most_pages = largest_address(type.address) / page_size + 1;
  if (type.is_shared && !type.max) {
    throw UsageError{"a shared memory must have a maximum"};
  }
  return {value_type_of(type.address), limits_of(type, most_pages), type.is_shared};
}

rt::TrapKind to_runtime(TrapKind kind) {
  return entry_with(trap_kinds, kind).second;
}

}  // namespace backstop::detail
