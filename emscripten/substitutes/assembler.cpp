#include "emscripten/substitutes/assembler.h"

#include "runtime/module/type_codes.h"

namespace backstop::emscripten {
namespace {

using rt::Opcode;

constexpr unsigned leb_digit_bits = 7;
constexpr uint8_t leb_digit_mask = 0x7F;
constexpr uint8_t leb_continues = 0x80;
constexpr int64_t leb_sign = 0x40;

}  // namespace

rt::LocalIndex Assembler::add_i32_local() {
  return rt::LocalIndex{static_cast<uint32_t>(type_.params.size()) + local_count_++};
}

Assembler& Assembler::constant(int32_t value) {
  write_opcode(Opcode::i32_const);
  write_signed(value);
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
  write_opcode(Opcode::block);
  code_.push_back(rt::type_code::empty_block);
  return enclose(body);
}

Assembler& Assembler::block(rt::TypeIndex type, const Block& body) {
  write_opcode(Opcode::block);
  write_signed(rt::raw(type));
  return enclose(body);
}

Assembler& Assembler::if_true(const Block& body) {
  write_opcode(Opcode::if_);
  code_.push_back(rt::type_code::empty_block);
  return enclose(body);
}

Assembler& Assembler::try_table(std::span<const CatchClause> clauses, const Block& body) {
  write_opcode(Opcode::try_table);
  code_.push_back(rt::type_code::empty_block);
  write_unsigned(clauses.size());
  for (const CatchClause& clause : clauses) {
    code_.push_back(rt::raw(clause.kind));
    write_unsigned(rt::raw(clause.tag));
    write_unsigned(rt::raw(clause.label));
  }
  return enclose(body);
}

std::vector<uint8_t> Assembler::finish() const {
  Assembler whole{type_};
  whole.write_unsigned(1);  // One group of locals.
  whole.write_unsigned(local_count_);
  whole.code_.push_back(rt::type_code::of(rt::Representation::i32));
  whole.code_.insert(whole.code_.end(), code_.begin(), code_.end());
  whole.write_opcode(Opcode::end);
  return std::move(whole.code_);
}

Assembler& Assembler::access(Opcode opcode, uint32_t offset) {
  write_opcode(opcode);
  write_unsigned(0);  // The alignment is only a hint.
  write_unsigned(offset);
  return *this;
}

Assembler& Assembler::enclose(const Block& body) {
  body();
  return op(Opcode::end);
}

void Assembler::write_opcode(Opcode opcode) {
  const rt::OpcodeInfo& info = rt::info(opcode);
  if (info.prefix == rt::no_prefix) {
    code_.push_back(info.code);
    return;
  }
  code_.push_back(info.prefix);
  write_unsigned(info.code);
}

void Assembler::write_unsigned(uint32_t value) {
  for (; value > leb_digit_mask; value >>= leb_digit_bits) {
    code_.push_back((value & leb_digit_mask) | leb_continues);
  }
  code_.push_back(value);
}

void Assembler::write_signed(int64_t value) {
  for (; value < -leb_sign || value >= leb_sign; value >>= leb_digit_bits) {
    code_.push_back((value & leb_digit_mask) | leb_continues);
  }
  code_.push_back(value & leb_digit_mask);
}

}  // namespace backstop::emscripten
