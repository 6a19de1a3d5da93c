#include "emscripten/control/assembler.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "emscripten/program/abi.h"
#include "runtime/module/type_codes.h"

namespace backstop::emscripten {

using rt::Opcode;

Assembler::Assembler(const rt::Module& module, const rt::DefinedType& type)
    : type_(type), is_wide_(is_wasm64(module)) {}

rt::LocalIndex Assembler::add_local(rt::Representation number) {
  locals_.push_back(number);
  return rt::LocalIndex{static_cast<uint32_t>(type_.params.size() + locals_.size() - 1)};
}

rt::LocalIndex Assembler::add_word_local() {
  return add_local(is_wide_ ? rt::Representation::i64 : rt::Representation::i32);
}

Opcode Assembler::for_words(Opcode narrow) const {
  using enum Opcode;
  constexpr auto wide_forms = std::to_array<std::pair<Opcode, Opcode>>({
      {i32_add, i64_add},
      {i32_eq, i64_eq},
      {i32_ne, i64_ne},
      {i32_eqz, i64_eqz},
      {i32_ge_u, i64_ge_u},
      {i32_load, i64_load},
      {i32_store, i64_store},
      {i32_atomic_rmw_add, i64_atomic_rmw_add},
  });
  const auto* const form = std::ranges::find(wide_forms, narrow, &std::pair<Opcode, Opcode>::first);
  return is_wide_ && form != wide_forms.end() ? form->second : narrow;
}

Assembler& Assembler::on_words(Opcode narrow) {
  return op(for_words(narrow));
}

Assembler& Assembler::is_nonzero() {
  return is_wide_ ? word(0).on_words(Opcode::i32_ne) : *this;
}

Assembler& Assembler::null(rt::AbstractType type) {
  rt::write_opcode(code_, Opcode::ref_null);
  code_.push_back(rt::type_code::of(type));
  return *this;
}

Assembler& Assembler::get_params(uint32_t first) {
  for (uint32_t position = first; position < type_.params.size(); ++position) {
    get(param(position));
  }
  return *this;
}

Assembler& Assembler::require_function_type(rt::TypeIndex type, rt::LabelDepth label) {
  constexpr uint8_t only_source_is_nullable = 1;
  rt::write_opcode(code_, Opcode::br_on_cast_fail);
  code_.push_back(only_source_is_nullable);
  rt::write_unsigned(code_, rt::raw(label));
  code_.push_back(rt::type_code::of(rt::AbstractType::func));
  rt::write_signed(code_, rt::raw(type));
  return *this;
}

Assembler& Assembler::cast_function(rt::TypeIndex type) {
  rt::write_opcode(code_, Opcode::ref_cast);
  rt::write_signed(code_, rt::raw(type));
  return *this;
}

Assembler& Assembler::constant_64(int64_t value) {
  rt::write_opcode(code_, Opcode::i64_const);
  rt::write_signed(code_, value);
  return *this;
}

Assembler& Assembler::constant(int32_t value) {
  rt::write_opcode(code_, Opcode::i32_const);
  rt::write_signed(code_, value);
  return *this;
}

Assembler& Assembler::zero(rt::ValueType type) {
  constant(0);
  switch (type.representation()) {
    case rt::Representation::i64:
      return op(Opcode::i64_extend_i32_u);
    case rt::Representation::f32:
      return op(Opcode::f32_convert_i32_s);
    case rt::Representation::f64:
      return op(Opcode::f64_convert_i32_s);
    case rt::Representation::v128:
      return op(Opcode::i32x4_splat);
    default:
      return *this;
  }
}

Assembler& Assembler::block(const Block& body) {
  rt::write_opcode(code_, Opcode::block);
  code_.push_back(rt::type_code::empty_block);
  return enclose(body);
}

Assembler& Assembler::block(rt::TypeIndex type, const Block& body) {
  rt::write_opcode(code_, Opcode::block);
  rt::write_signed(code_, rt::raw(type));
  return enclose(body);
}

Assembler& Assembler::if_true(const Block& body) {
  rt::write_opcode(code_, Opcode::if_);
  code_.push_back(rt::type_code::empty_block);
  return enclose(body);
}

Assembler& Assembler::try_table(std::span<const CatchClause> clauses, const Block& body) {
  rt::write_opcode(code_, Opcode::try_table);
  code_.push_back(rt::type_code::empty_block);
  rt::write_unsigned(code_, clauses.size());
  for (const CatchClause& clause : clauses) {
    code_.push_back(rt::raw(clause.kind));
    if (clause.kind != CatchClause::Kind::catch_all_ref) {
      rt::write_unsigned(code_, rt::raw(clause.tag));
    }
    rt::write_unsigned(code_, rt::raw(clause.label));
  }
  return enclose(body);
}

std::vector<uint8_t> Assembler::finish() const {
  std::vector<uint8_t> body;
  rt::write_unsigned(body, locals_.size());
  for (const rt::Representation number : locals_) {
    rt::write_unsigned(body, 1);  // A group of one.
    body.push_back(rt::type_code::of(number));
  }
  body.insert(body.end(), code_.begin(), code_.end());
  rt::write_opcode(body, Opcode::end);
  return body;
}

Assembler& Assembler::access(Opcode narrow, uint32_t offset) {
  const Opcode opcode = for_words(narrow);
  rt::write_opcode(code_, opcode);
  rt::write_unsigned(code_, std::countr_zero(rt::info(opcode).access_size));
  rt::write_unsigned(code_, uint64_t{offset} * word_size());
  return *this;
}

Assembler& Assembler::enclose(const Block& body) {
  body();
  return op(Opcode::end);
}

}  // namespace backstop::emscripten
