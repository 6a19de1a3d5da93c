// Writes a planned program's sections.
#include "tests/generator/program.h"

#include <string>

#include "runtime/module/module.h"
#include "runtime/module/type_codes.h"
#include "tests/generator/body.h"
#include "tests/generator/plan.h"

namespace backstop::generator {
namespace {

using Entries = std::vector<Encoder>;
using rt::ExternalKind;

constexpr uint8_t is_mutable = 1;
constexpr uint8_t exception_attribute = 0;
constexpr uint8_t function_element_kind = 0;
constexpr uint8_t passive_flags = 1;
constexpr uint8_t active_flags = 2;  // With an explicit index.

void write_types(Encoder& out, const Types& types) {
  out.number(types.size());
  for (const Type type : types) {
    write_type(out, type);
  }
}

void write_field(Encoder& out, const Field& field) {
  if (field.packed_bits == 0) {
    write_type(out, field.type);
  } else {
    out.byte(field.packed_bits == 8 ? rt::type_code::i8 : rt::type_code::i16);
  }
  out.byte(is_mutable);
}

void write_struct(Encoder& out, const std::vector<Field>& fields) {
  out.byte(rt::type_code::structure).number(fields.size());
  for (const Field& field : fields) {
    write_field(out, field);
  }
}

void write_limits(Encoder& out, Type address, uint32_t minimum, uint32_t maximum,
                  bool is_shared = false) {
  constexpr uint8_t bounded_32 = 0x01;
  constexpr uint8_t bounded_64 = 0x05;
  constexpr uint8_t shared = 0x02;
  out.byte((address == Type::i64 ? bounded_64 : bounded_32) | (is_shared ? shared : 0));
  out.number(minimum).number(maximum);
}

void write_zero_offset(Encoder& out, Type address) {
  write_integer(out, address, 0);
  out.op(Opcode::end);
}

Entries types(const Plan& plan) {
  Entries entries;
  if (plan.features.gc) {
    std::vector<Field> fields = plan.fields;
    write_struct(entries.emplace_back().append({rt::type_code::subtype, 0}), fields);
    fields.push_back({Type::i64});
    write_struct(entries.emplace_back().append({rt::type_code::subtype, 1, node_type}), fields);
    write_field(entries.emplace_back().byte(rt::type_code::array), plan.element);
  }
  for (const Signature& signature : plan.signatures()) {
    Encoder& entry = entries.emplace_back().byte(rt::type_code::function);
    write_types(entry, signature.params);
    write_types(entry, signature.results);
  }
  return entries;
}

Entries imports(Plan& plan) {
  Entries entries;
  if (!plan.features.host) {
    return entries;
  }
  const auto add = [&](std::string_view name, ExternalKind kind) -> Encoder& {
    return entries.emplace_back().name("host").name(name).byte(rt::raw(kind));
  };
  for (const std::string_view name : {"echo", "raise", "reenter"}) {
    const uint32_t type = plan.type_index(plan.functions[entries.size()].signature);
    add(name, ExternalKind::function).number(type);
  }
  add("tag", ExternalKind::tag)
      .byte(exception_attribute)
      .number(plan.type_index({plan.tags[0], {}}));
  return entries;
}

Entries tables(const Plan& plan) {
  Entries entries;
  for (const Type address : plan.tables) {
    // The function table ends in a null entry.
    const bool holds_functions = entries.size() == function_table;
    const uint32_t size = holds_functions ? plan.callable_count + 1 : least_length;
    Encoder& entry = entries.emplace_back();
    write_type(entry, Type::func);
    write_limits(entry, address, size, holds_functions && plan.has_fixed_table ? size : 4 * size);
  }
  return entries;
}

Entries memories(const Plan& plan) {
  constexpr uint32_t most_pages = 3;
  Entries entries;
  for (const Type address : plan.memories) {
    write_limits(entries.emplace_back(), address, 1, most_pages, plan.features.shared_memories);
  }
  return entries;
}

Entries tags(Plan& plan) {
  Entries entries;
  for (size_t tag = plan.features.host ? 1 : 0; tag < plan.tags.size(); ++tag) {
    entries.emplace_back().byte(exception_attribute).number(plan.type_index({plan.tags[tag], {}}));
  }
  return entries;
}

Entries globals(const Plan& plan) {
  Random random{plan.data_seed};
  Entries entries;
  for (const Type type : plan.globals) {
    const bool is_fuel = entries.size() == fuel_global;
    Encoder& entry = entries.emplace_back();
    write_type(entry, type);
    entry.byte(is_mutable);
    if (is_fuel) {
      entry.i32(full_fuel);
    } else {
      write_constant(entry, type, random);
    }
    entry.op(Opcode::end);
  }
  return entries;
}

Entries exports(const Plan& plan) {
  Entries entries;
  const auto add = [&](const std::string& name, ExternalKind kind, uint32_t index) {
    entries.emplace_back().name(name).byte(rt::raw(kind)).number(index);
  };
  add("callback", ExternalKind::function, plan.callback);
  for (uint32_t index = plan.callable_count; index < plan.functions.size(); ++index) {
    const bool is_entry = plan.functions[index].role == Role::entry;
    add(is_entry ? "run" + std::to_string(index) : "digest", ExternalKind::function, index);
  }
  for (uint32_t index = 0; index < plan.globals.size(); ++index) {
    if (plan.globals[index] < Type::v128) {
      add("global" + std::to_string(index), ExternalKind::global, index);
    }
  }
  for (uint32_t index = 0; index < plan.memories.size(); ++index) {
    add("memory" + std::to_string(index), ExternalKind::memory, index);
  }
  return entries;
}

Entries elements(const Plan& plan) {
  const auto write_functions = [&](Encoder& out, uint32_t count) {
    out.byte(function_element_kind).number(count);
    for (uint32_t position = 0; position < count; ++position) {
      out.number(position % plan.callable_count);
    }
  };
  Entries entries(2);
  write_functions(entries[passive_segment].byte(passive_flags), least_length);
  Encoder& active = entries.back().byte(active_flags).number(function_table);
  write_zero_offset(active, plan.tables[function_table]);
  write_functions(active, plan.callable_count);
  return entries;
}

Entries data(const Plan& plan) {
  Random random{plan.data_seed};
  Encoder contents;
  for (uint32_t size = 0; size < data_size; size += sizeof(uint64_t)) {
    contents.fixed(random.next(), sizeof(uint64_t));
  }
  Entries entries;
  entries.emplace_back().byte(passive_flags).sized(contents);
  for (uint32_t memory = 0; memory < plan.memories.size(); ++memory) {
    Encoder& entry = entries.emplace_back().byte(active_flags).number(memory);
    write_zero_offset(entry, plan.memories[memory]);
    entry.sized(contents);
  }
  return entries;
}

}  // namespace

Program generate(const Recipe& recipe) {
  Program program;
  Plan plan{recipe};
  Entries declarations;
  Entries bodies;
  for (const FunctionPlan& function : plan.functions) {
    if (function.role != Role::import) {
      declarations.emplace_back().number(plan.type_index(function.signature));
      bodies.emplace_back().sized(Body{plan, function, recipe, program.parts}.generate());
    }
  }

  const Entries segments = data(plan);
  Encoder rest;
  rest.section(SectionId::import, imports(plan))
      .section(SectionId::function, declarations)
      .section(SectionId::table, tables(plan))
      .section(SectionId::memory, memories(plan))
      .section(SectionId::tag, tags(plan))
      .section(SectionId::global, globals(plan))
      .section(SectionId::export_, exports(plan))
      .section(SectionId::element, elements(plan))
      .section(SectionId::data_count, Encoder{}.number(segments.size()))
      .section(SectionId::code, bodies)
      .section(SectionId::data, segments);
  // Only now are all the types known.
  program.binary =
      Encoder::for_module().section(SectionId::type, types(plan)).append(rest.bytes()).bytes();
  return program;
}

}  // namespace backstop::generator
