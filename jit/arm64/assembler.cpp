#include "jit/arm64/assembler.h"

#include <cstdlib>

#include "runtime/store/function_instance.h"

namespace backstop::jit::arm64 {
namespace {

// An offset is either 12 bits that count whole accesses, or 9 bits with a sign that count bytes.
bool fits_access(uint32_t offset, uint32_t size) {
  constexpr uint32_t largest_unscaled = 255;
  return offset <= largest_unscaled || (offset % size == 0 && offset / size <= low_immediate);
}

a64::Gp spare_beside(const a64::Gp& used) {
  return used == helper ? scratch : helper;
}

a64::Vec vector_operand(const a64::Vec& whole, Shape shape) {
  switch (shape) {
    case Shape::b:
      return whole.b();
    case Shape::h:
      return whole.h();
    case Shape::s:
      return whole.s();
    case Shape::d:
      return whole.d();
    case Shape::b8:
      return whole.b8();
    case Shape::h4:
      return whole.h4();
    case Shape::s2:
      return whole.s2();
    case Shape::b16:
      return whole.b16();
    case Shape::h8:
      return whole.h8();
    case Shape::s4:
      return whole.s4();
    case Shape::d2:
      return whole.d2();
    default:
      return whole;
  }
}

}  // namespace

asmjit::Operand register_operand(Register reg, Shape shape, uint8_t lane) {
  if (!reg::is_vector(reg)) {
    return shape == Shape::w ? a64::Gp{gp(reg).w()} : gp(reg);
  }
  const a64::Vec vector = vector_operand(a64::v(raw(reg) - reg::per_class), shape);
  return lane == no_lane ? vector : vector.at(lane);
}

void Assembler::add_offset(const a64::Gp& to, const a64::Gp& from, int64_t offset) {
  const Mnemonic mnemonic = offset < 0 ? Inst::kIdSub : Inst::kIdAdd;
  const auto distance = static_cast<uint64_t>(std::abs(offset));
  if (offset == 0 && to == from) {
    return;
  }
  if (is_arithmetic_immediate(distance)) {
    emit(mnemonic, to, from, distance);
  } else if (is_two_immediates(distance)) {
    emit(mnemonic, to, from, distance & high_immediate);
    emit(mnemonic, to, to, distance & low_immediate);
  } else {
    mov(spare_beside(from), distance);
    emit(mnemonic, to, from, spare_beside(from));
  }
}

a64::Mem Assembler::reach(const a64::Gp& base, uint32_t offset, uint32_t size) {
  if (fits_access(offset, size)) {
    return address_at(base, offset);
  }
  const uint32_t low = offset & low_immediate;
  if (is_two_immediates(offset) && fits_access(low, size)) {
    add(helper, base, offset - low);
    return address_at(helper, low);
  }
  mov(spare_beside(base), offset);
  return a64::ptr(base, spare_beside(base));
}

void Assembler::store_exclusive(uint8_t size, const a64::Gp& has_failed, const a64::Gp& value,
                                const a64::Mem& address) {
  if (size < word_size) {
    constexpr BySize mnemonics{Inst::kIdStlxrb, Inst::kIdStlxrh, Inst::kIdStlxr};
    emit(mnemonics.of(size), has_failed, value, address);
    return;
  }
  // Debian 12's asmjit refuses a value that is wider than the status.
  constexpr uint32_t opcode = 0xC800FC00;
  constexpr unsigned status_field = 16;
  constexpr unsigned base_field = 5;
  comment("stlxr");
  embedUInt32(opcode | has_failed.id() << status_field | address.baseId() << base_field |
              value.id());
}

// Zero plus zero does not carry, and zero minus zero does not borrow, which sets the flag.
void Assembler::signal_outcome(bool throws) {
  emit(throws ? Inst::kIdCmp : Inst::kIdCmn, a64::xzr, a64::xzr);
}

void Assembler::enter_callee(bool returns) {
  ldr(helper, address_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
  emit(returns ? Inst::kIdBlr : Inst::kIdBr, helper);
}

}  // namespace backstop::jit::arm64
