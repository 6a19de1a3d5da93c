// The shared numeric semantics, and that every shape of a step agrees with them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <limits>
#include <string>

#include "runtime/module/types.h"
#include "runtime/numeric/evaluate.h"
#include "tests/interp/program.h"

namespace backstop::interp {
namespace {

using rt::evaluate_scalar;
using rt::Opcode;
using rt::Representation;

uint64_t bits(float value) {
  return std::bit_cast<uint32_t>(value);
}

uint64_t bits(double value) {
  return std::bit_cast<uint64_t>(value);
}

TEST(OpcodeTable, FindsEachOpcodeByItsEncodingAndNothingElse) {
  size_t found = 0;
  for (unsigned prefix = 0; prefix <= UINT8_MAX; ++prefix) {
    for (uint32_t code = 0; code < 1024; ++code) {
      if (const auto opcode = rt::find_opcode(prefix, code)) {
        EXPECT_EQ(rt::info(*opcode).prefix, prefix);
        EXPECT_EQ(rt::info(*opcode).code, code);
        ++found;
      }
    }
  }
  EXPECT_EQ(found, rt::opcode_count);
}

TEST(EvaluateScalar, GivesZeroExtendedBits) {
  EXPECT_EQ(evaluate_scalar(Opcode::i32_sub, 0, 1), 0xFFFF'FFFFU);
  EXPECT_EQ(evaluate_scalar(Opcode::i32_extend8_s, 0x80, 0), 0xFFFF'FF80U);
  EXPECT_EQ(evaluate_scalar(Opcode::i64_extend_i32_s, 0xFFFF'FFFF, 0), UINT64_MAX);
  EXPECT_EQ(evaluate_scalar(Opcode::f32_min, bits(0.0F), bits(-0.0F)), bits(-0.0F));
  EXPECT_EQ(evaluate_scalar(Opcode::i32_rem_s, 0x8000'0000, 0xFFFF'FFFF), 0U);
  EXPECT_EQ(evaluate_scalar(Opcode::i32_trunc_f64_s, bits(-2147483648.9), 0), 0x8000'0000U);
}

TEST(EvaluateScalar, GivesNothingForATrapOrAnotherKindOfInstruction) {
  EXPECT_FALSE(evaluate_scalar(Opcode::i32_div_u, 1, 0));
  EXPECT_FALSE(evaluate_scalar(Opcode::i32_div_s, 0x8000'0000, 0xFFFF'FFFF));
  EXPECT_FALSE(evaluate_scalar(Opcode::i32_trunc_f64_s, bits(-2147483649.0), 0));
  for (const Opcode opcode : {Opcode::nop, Opcode::i32_const, Opcode::i32_load, Opcode::select,
                              Opcode::i32x4_splat, Opcode::ref_is_null}) {
    EXPECT_FALSE(evaluate_scalar(opcode, 1, 1)) << rt::info(opcode).name;
  }
}

std::string name_of(Representation type) {
  return rt::to_string(rt::ValueType{type});
}

struct Sample {
  const char* text;
  uint64_t bits;
};

// Operands whose order, sign and upper bits all matter.
std::array<Sample, 3> samples_of(Representation type) {
  switch (type) {
    case Representation::i32:
      return {{{"-77", 0xFFFF'FFB3}, {"5", 5}, {"0", 0}}};
    case Representation::i64:
      return {{{"-77", -uint64_t{77}}, {"0x500000003", 0x5'0000'0003}, {"0", 0}}};
    case Representation::f32:
      return {{{"-7.5", bits(-7.5F)},
               {"2.25", bits(2.25F)},
               {"nan", bits(std::numeric_limits<float>::quiet_NaN())}}};
    default:
      return {{{"-7.5", bits(-7.5)},
               {"2.25", bits(2.25)},
               {"nan", bits(std::numeric_limits<double>::quiet_NaN())}}};
  }
}

// Code that takes a value from an accumulator, and leaves it there unchanged.
std::string identity(Representation type) {
  return type == Representation::f32 || type == Representation::f64
             ? fmt::format("{0}.neg {0}.neg", name_of(type))
             : fmt::format("{0}.const 0 {0}.xor", name_of(type));
}

// Ways to push parameter `index` that leave it in a slot, an immediate and an accumulator.
std::array<std::string, 3> ways_to_push(Representation type, int index, const Sample& sample) {
  return {fmt::format("local.get {}", index),
          fmt::format("{}.const {}", name_of(type), sample.text),
          fmt::format("local.get {} {}", index, identity(type))};
}

struct Use {
  std::string text;
  bool is_truth;  // It gives 1 or 0, and not the value.
};

std::vector<Use> ways_to_use(Representation type) {
  std::vector<Use> uses{{"", false}, {identity(type), false}};
  if (type == Representation::i32) {
    uses.push_back({"if (result i32) i32.const 1 else i32.const 0 end", true});
    uses.push_back({"br_if $true i32.const 0 return", true});
  }
  return uses;
}

void check_every_shape(Opcode opcode, const Sample& a, const Sample& b) {
  const rt::OpcodeInfo& info = rt::info(opcode);
  const Representation type = info.params[0];
  const Representation result = info.result.value_or(Representation::i32);
  const auto value = evaluate_scalar(opcode, a.bits, b.bits);

  std::string text;
  std::vector<std::pair<std::string, std::optional<Slots>>> cases;
  for (const std::string& first : ways_to_push(type, 0, a)) {
    for (const std::string& second : ways_to_push(type, 1, b)) {
      for (const Use& use : ways_to_use(result)) {
        const std::string body = fmt::format(
            "{} {} {} {}", first, info.param_count == 2 ? second : "", info.name, use.text);
        text += fmt::format(
            "(func (export \"{0}\") (param {1} {1}) (result {2}) block $true {3} return end "
            "{2}.const 1)",
            cases.size(), name_of(type), name_of(result), body);
        cases.emplace_back(body, std::nullopt);
        if (value) {
          cases.back().second = Slots{use.is_truth ? uint64_t{*value != 0} : *value};
        }
      }
    }
  }
  Program program(text);
  for (size_t index = 0; index < cases.size(); ++index) {
    ASSERT_EQ(program.call(std::to_string(index), {a.bits, b.bits}), cases[index].second)
        << cases[index].first << " on " << a.text << ", " << b.text;
  }
}

TEST(Shapes, AgreeWithTheSemanticsOfEveryScalarOperation) {
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    const rt::OpcodeInfo& info = rt::info(Opcode{number});
    if (info.prefix != rt::vector_prefix && info.param_count > 0 && info.access_size == 0) {
      const auto [negative, positive, special] = samples_of(info.params[0]);
      check_every_shape(Opcode{number}, negative, positive);
      check_every_shape(Opcode{number}, positive, negative);
      check_every_shape(Opcode{number}, positive, positive);
      check_every_shape(Opcode{number}, positive, special);
    }
  }
}

struct RelaxedCase {
  const char* instruction;
  std::vector<const char*> operands;
  const char* expected;
};

TEST(RelaxedVectors, AnswerAsTheX86InstructionsDo) {
  const std::vector<RelaxedCase> cases{
      {"i8x16.relaxed_swizzle", {"i64x2 -1 -1", "i64x2 0x10 0"}, "i64x2 -256 -1"},
      {"i32x4.relaxed_trunc_f32x4_s",
       {"f32x4 nan inf -inf 1.5"},
       "i32x4 0 0x7fffffff 0x80000000 1"},
      {"f64x2.relaxed_madd",
       {"f64x2 0x1.00000004p0 0", "f64x2 0x1.00000004p0 0", "f64x2 -0x1.00000008p0 0"},
       "f64x2 0x1p-60 0"},
      {"f64x2.relaxed_nmadd",
       {"f64x2 0x1.00000004p0 0", "f64x2 0x1.00000004p0 0", "f64x2 0x1.00000008p0 0"},
       "f64x2 -0x1p-60 0"},
      {"i32x4.relaxed_laneselect", {"i64x2 -1 -1", "i64x2 0 0", "i64x2 6 0"}, "i64x2 6 0"},
      {"f32x4.relaxed_min", {"f32x4 nan 1 0 -0", "f32x4 1 nan -0 0"}, "f32x4 1 nan -0 0"},
      {"f32x4.relaxed_max", {"f32x4 nan 1 0 -0", "f32x4 1 nan -0 0"}, "f32x4 1 nan -0 0"},
      {"i16x8.relaxed_q15mulr_s", {"i64x2 0x8000 0", "i64x2 0x8000 0"}, "i64x2 0x8000 0"},
      {"i16x8.relaxed_dot_i8x16_i7x16_s",
       {"i64x2 0x7f7f 0xff", "i64x2 0xffff 0x80"},
       "i64x2 0x7fff 0xff80"},
  };
  for (const RelaxedCase& relaxed : cases) {
    Program program(fmt::format(
        R"((func (export "actual") (result v128) v128.const {} {})
           (func (export "expected") (result v128) v128.const {}))",
        fmt::join(relaxed.operands, " v128.const "), relaxed.instruction, relaxed.expected));
    EXPECT_EQ(program.call("actual"), program.call("expected")) << relaxed.instruction;
  }
}

}  // namespace
}  // namespace backstop::interp
