// Conversions between integers and floats, scalar and in lanes. The processor saturates as Wasm
// does, and turns a NaN into zero.

#include "jit/arm64/select/selector.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;

std::optional<Argument> Selector::select_conversion(Value value) {
  const auto scalar = [&](Mnemonic mnemonic) {
    return plain(mnemonic, shape_of(node(value).type), {operand(input(value, 0))});
  };
  const auto lanes = [&](Mnemonic mnemonic, Shape to, Shape from) {
    return plain(mnemonic, to, {input_as(value, 0, from)});
  };

  switch (node(value).opcode) {
    case i32_reinterpret_f32:
    case f32_reinterpret_i32:
    case i64_reinterpret_f64:
    case f64_reinterpret_i64:
      return scalar(Inst::kIdFmov_v);
    case f32_demote_f64:
    case f64_promote_f32:
      return scalar(Inst::kIdFcvt_v);
    case f32_convert_i32_s:
    case f32_convert_i64_s:
    case f64_convert_i32_s:
    case f64_convert_i64_s:
      return scalar(Inst::kIdScvtf_v);
    case f32_convert_i32_u:
    case f32_convert_i64_u:
    case f64_convert_i32_u:
    case f64_convert_i64_u:
      return scalar(Inst::kIdUcvtf_v);
    case i32_trunc_sat_f32_s:
    case i32_trunc_sat_f64_s:
    case i64_trunc_sat_f32_s:
    case i64_trunc_sat_f64_s:
      return scalar(Inst::kIdFcvtzs_v);
    case i32_trunc_sat_f32_u:
    case i32_trunc_sat_f64_u:
    case i64_trunc_sat_f32_u:
    case i64_trunc_sat_f64_u:
      return scalar(Inst::kIdFcvtzu_v);

    case f32x4_demote_f64x2_zero:
      return lanes(Inst::kIdFcvtn_v, Shape::s2, Shape::d2);
    case f64x2_promote_low_f32x4:
      return lanes(Inst::kIdFcvtl_v, Shape::d2, Shape::s2);
    case f32x4_convert_i32x4_s:
      return lanes(Inst::kIdScvtf_v, Shape::s4, Shape::s4);
    case f32x4_convert_i32x4_u:
      return lanes(Inst::kIdUcvtf_v, Shape::s4, Shape::s4);
    case f64x2_convert_low_i32x4_s:
      return plain(Inst::kIdScvtf_v, Shape::d2, {lanes(Inst::kIdSxtl_v, Shape::d2, Shape::s2)});
    case f64x2_convert_low_i32x4_u:
      return plain(Inst::kIdUcvtf_v, Shape::d2, {lanes(Inst::kIdUxtl_v, Shape::d2, Shape::s2)});
    case i32x4_trunc_sat_f32x4_s:
    case i32x4_relaxed_trunc_f32x4_s:
      return lanes(Inst::kIdFcvtzs_v, Shape::s4, Shape::s4);
    case i32x4_trunc_sat_f32x4_u:
    case i32x4_relaxed_trunc_f32x4_u:
      return lanes(Inst::kIdFcvtzu_v, Shape::s4, Shape::s4);
    case i32x4_trunc_sat_f64x2_s_zero:
    case i32x4_relaxed_trunc_f64x2_s_zero:
      return plain(Inst::kIdSqxtn_v, Shape::s2, {lanes(Inst::kIdFcvtzs_v, Shape::d2, Shape::d2)});
    case i32x4_trunc_sat_f64x2_u_zero:
    case i32x4_relaxed_trunc_f64x2_u_zero:
      return plain(Inst::kIdUqxtn_v, Shape::s2, {lanes(Inst::kIdFcvtzu_v, Shape::d2, Shape::d2)});
    default:
      return std::nullopt;
  }
}

}  // namespace backstop::jit::arm64
