// The operations that are one instruction whatever their shape, by the second part of their names.
#pragma once

#include <array>
#include <string_view>

#include "jit/arm64/instructions.h"

namespace backstop::jit::arm64::vector_tables {

enum Twist : uint8_t { straight, operands_exchanged, result_inverted };

// The operands have the shape of the result.
struct Lanewise {
  std::string_view operation;
  Mnemonic mnemonic;
  Twist twist = straight;
};

inline constexpr auto integers = std::to_array<Lanewise>({
    {"add", Inst::kIdAdd_v},
    {"sub", Inst::kIdSub_v},
    {"mul", Inst::kIdMul_v},
    {"neg", Inst::kIdNeg_v},
    {"abs", Inst::kIdAbs_v},
    {"popcnt", Inst::kIdCnt_v},
    {"and", Inst::kIdAnd_v},
    {"or", Inst::kIdOrr_v},
    {"xor", Inst::kIdEor_v},
    {"not", Inst::kIdMvn_v},
    {"andnot", Inst::kIdBic_v},
    {"eq", Inst::kIdCmeq_v},
    {"ne", Inst::kIdCmeq_v, result_inverted},
    {"gt_s", Inst::kIdCmgt_v},
    {"ge_s", Inst::kIdCmge_v},
    {"gt_u", Inst::kIdCmhi_v},
    {"ge_u", Inst::kIdCmhs_v},
    {"lt_s", Inst::kIdCmgt_v, operands_exchanged},
    {"le_s", Inst::kIdCmge_v, operands_exchanged},
    {"lt_u", Inst::kIdCmhi_v, operands_exchanged},
    {"le_u", Inst::kIdCmhs_v, operands_exchanged},
    {"min_s", Inst::kIdSmin_v},
    {"min_u", Inst::kIdUmin_v},
    {"max_s", Inst::kIdSmax_v},
    {"max_u", Inst::kIdUmax_v},
    {"add_sat_s", Inst::kIdSqadd_v},
    {"add_sat_u", Inst::kIdUqadd_v},
    {"sub_sat_s", Inst::kIdSqsub_v},
    {"sub_sat_u", Inst::kIdUqsub_v},
    {"avgr_u", Inst::kIdUrhadd_v},
    {"q15mulr_sat_s", Inst::kIdSqrdmulh_v},
    {"swizzle", Inst::kIdTbl_v},
    {"relaxed_swizzle", Inst::kIdTbl_v},
});

// Scalars too. fmin and fmax treat zeros and NaNs as Wasm does.
inline constexpr auto floats = std::to_array<Lanewise>({
    {"add", Inst::kIdFadd_v},
    {"mul", Inst::kIdFmul_v},
    {"sub", Inst::kIdFsub_v},
    {"div", Inst::kIdFdiv_v},
    {"neg", Inst::kIdFneg_v},
    {"abs", Inst::kIdFabs_v},
    {"sqrt", Inst::kIdFsqrt_v},
    {"min", Inst::kIdFmin_v},
    {"max", Inst::kIdFmax_v},
    {"ceil", Inst::kIdFrintp_v},
    {"floor", Inst::kIdFrintm_v},
    {"trunc", Inst::kIdFrintz_v},
    {"nearest", Inst::kIdFrintn_v},
    {"eq", Inst::kIdFcmeq_v},
    {"ne", Inst::kIdFcmeq_v, result_inverted},
    {"gt", Inst::kIdFcmgt_v},
    {"ge", Inst::kIdFcmge_v},
    {"lt", Inst::kIdFcmgt_v, operands_exchanged},
    {"le", Inst::kIdFcmge_v, operands_exchanged},
});

// The operands' lanes are half as wide as the result's. The name goes on to say so, and ends in
// their sign.
struct Widening {
  std::string_view operation;
  Mnemonic with_sign;
  Mnemonic without_sign;
  bool takes_low_half = false;
};

inline constexpr auto widenings = std::to_array<Widening>({
    {"extend_low", Inst::kIdSxtl_v, Inst::kIdUxtl_v, true},
    {"extend_high", Inst::kIdSxtl2_v, Inst::kIdUxtl2_v},
    {"extmul_low", Inst::kIdSmull_v, Inst::kIdUmull_v, true},
    {"extmul_high", Inst::kIdSmull2_v, Inst::kIdUmull2_v},
    {"extadd_pairwise", Inst::kIdSaddlp_v, Inst::kIdUaddlp_v},
});

}  // namespace backstop::jit::arm64::vector_tables
