// Division. By a constant it is a multiplication by the reciprocal, scaled and rounded up so that
// the error never reaches the next whole quotient (Granlund and Montgomery's method).

#include <bit>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;

namespace {

__extension__ using Wide = unsigned __int128;

int64_t ceiling_log2(uint64_t divisor) {
  return static_cast<int64_t>(std::bit_width(divisor - 1));
}

}  // namespace

Argument Selector::select_division(Value value, bool is_signed, bool wants_remainder) {
  const Type type = node(value).type;
  const uint64_t divisor = function_.constant_bits(input(value, 1)).value_or(0);
  if (divisor < 2 || divisor >= sign_bit(type)) {
    return widening(is_signed ? Inst::kIdIdiv : Inst::kIdDiv, wants_remainder ? reg::rdx : reg::rax,
                    anywhere(input(value, 0)), anywhere(input(value, 1)));
  }

  const Argument dividend = anywhere(input(value, 0));
  const Argument quotient = is_signed ? signed_quotient(type, dividend, divisor)
                                      : unsigned_quotient(type, dividend, divisor);
  if (!wants_remainder) {
    return quotient;
  }
  const Argument product =
      divisor <= INT32_MAX
          ? plain(Inst::kIdImul, type, {quotient, immediate(static_cast<int64_t>(divisor))})
          : emit(Form::commutative, Inst::kIdImul, type, {quotient, materialize(type, divisor)});
  return emit(Form::destructive, Inst::kIdSub, type, {dividend, product});
}

Argument Selector::select_high_product(Value value) {
  return widening(node(value).immediate != 0 ? Inst::kIdImul : Inst::kIdMul, reg::rdx,
                  anywhere(input(value, 0)), anywhere(input(value, 1)));
}

Argument Selector::widening(Mnemonic mnemonic, Register result, Argument left,
                            const Argument& right) {
  left.destination = reg::rax;
  return emit({.form = Form::widening, .mnemonic = mnemonic, .immediate = raw(result)},
              left.size == size_of(Type::i32) ? Type::i32 : Type::i64, std::array{left, right},
              {.clobbers = bit(reg::rax) | bit(reg::rdx)});
}

// The high half of the unsigned product, shifted right.
Argument Selector::high_product(Type type, const Argument& left, uint64_t right, int64_t shift) {
  const Argument factor = materialize(Type::i64, right);
  if (type == Type::i64) {
    const Argument high = widening(Inst::kIdMul, reg::rdx, factor, left);
    return shift == 0 ? high : shifted(Inst::kIdShr, type, high, shift);
  }
  const Argument product =
      emit(Form::commutative, Inst::kIdImul, Type::i64, {factor, resized(left, factor.size)});
  return resized(shifted(Inst::kIdShr, Type::i64, product, bit_width(type) + shift), left.size);
}

Argument Selector::unsigned_quotient(Type type, const Argument& dividend, uint64_t divisor) {
  const unsigned width = bit_width(type);
  const int64_t shift = ceiling_log2(divisor) - 1;
  const Wide scale = Wide{1} << (width + shift);
  const Wide reciprocal = scale / divisor + 1;
  if (reciprocal * divisor - scale <= Wide{1} << shift) {
    return high_product(type, dividend, static_cast<uint64_t>(reciprocal), shift);
  }

  // The reciprocal needs one more bit than the type has; that bit's product is the dividend.
  const auto low_bits = static_cast<uint64_t>((2 * scale / divisor + 1) & all_ones(type));
  const Argument partial = high_product(type, dividend, low_bits, 0);
  const Argument excess = emit(Form::destructive, Inst::kIdSub, type, {dividend, partial});
  const Argument half_sum = emit(Form::commutative, Inst::kIdAdd, type,
                                 {shifted(Inst::kIdShr, type, excess, 1), partial});
  return shifted(Inst::kIdShr, type, half_sum, shift);
}

Argument Selector::signed_quotient(Type type, const Argument& dividend, uint64_t divisor) {
  const unsigned width = bit_width(type);
  const int64_t shift = ceiling_log2(divisor) - 1;
  const Wide scale = Wide{1} << (width + shift);
  const auto reciprocal = static_cast<uint64_t>(scale / divisor + 1);
  // With one bit less it may fit in the instruction, and still be precise enough.
  const auto shorter = static_cast<uint64_t>(scale / 2 / divisor + 1);

  Argument floor;
  if (type == Type::i32) {
    const bool is_short =
        shorter <= INT32_MAX && Wide{shorter} * divisor - scale / 2 <= Wide{1} << shift;
    const Argument wide = plain(Inst::kIdMovsxd, Type::i64, {dividend});
    const Argument product =
        is_short ? plain(Inst::kIdImul, Type::i64, {wide, immediate(static_cast<int64_t>(shorter))})
                 : emit(Form::commutative, Inst::kIdImul, Type::i64,
                        {materialize(Type::i64, reciprocal), wide});
    const int64_t fraction_bits = width + shift - (is_short ? 1 : 0);
    floor = resized(shifted(Inst::kIdSar, Type::i64, product, fraction_bits), dividend.size);
  } else {
    const Argument factor = materialize(Type::i64, reciprocal);
    // The factor's top bit is set, so a signed product falls short by the dividend.
    const Argument high = widening(Inst::kIdImul, reg::rdx, factor, dividend);
    floor = shifted(Inst::kIdSar, type,
                    emit(Form::commutative, Inst::kIdAdd, type, {high, dividend}), shift);
  }
  return emit(Form::destructive, Inst::kIdSub, type,
              {floor, shifted(Inst::kIdSar, type, dividend, width - 1)});
}

}  // namespace backstop::jit::x64
