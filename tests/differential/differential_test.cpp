// A quick, fixed run of generated programs, and tests of the generator itself.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "runtime/module/function_decoder.h"
#include "runtime/module/module_decoder.h"
#include "tests/generator/isolation.h"
#include "tests/generator/observation.h"
#include "tests/generator/shrinker.h"
#include "tests/support/wat.h"

namespace backstop::generator {
namespace {

using rt::Opcode;
using testing::HasSubstr;
using testing::Optional;

constexpr uint64_t seeds_per_test = 250;

// The instructions that can run, each with its offset.
std::vector<std::pair<Opcode, size_t>> instructions_of(const Program& program) {
  std::vector<std::pair<Opcode, size_t>> found;
  const rt::Module module = rt::decode_module(program.binary, nullptr);
  for (const rt::FunctionIndex function : module.code_order) {
    rt::FunctionDecoder decoder{module, function};
    while (const rt::Instruction* instruction = decoder.next()) {
      found.emplace_back(instruction->opcode, rt::raw(instruction->offset));
    }
  }
  return found;
}

bool contains(const Program& program, Opcode opcode) {
  return std::ranges::any_of(instructions_of(program),
                             [&](const auto& entry) { return entry.first == opcode; });
}

class GeneratedPrograms : public testing::TestWithParam<uint64_t> {};

TEST_P(GeneratedPrograms, AgreeAcrossTiers) {
  for (uint64_t seed = GetParam(); seed < GetParam() + seeds_per_test; ++seed) {
    const Finding finding = compare_tiers(generate({seed}).binary, Conditions::for_seed(seed));
    ASSERT_FALSE(finding) << *finding << "\nTo shrink it: differential --count 1 --seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(FromSeed, GeneratedPrograms,
                         testing::Range<uint64_t>(0, 4 * seeds_per_test, seeds_per_test));

TEST(Generator, GivesOneProgramForOneSeed) {
  EXPECT_EQ(generate({7}).binary, generate({7}).binary);
  EXPECT_NE(generate({7}).binary, generate({8}).binary);
}

TEST(Generator, UsesEveryInstruction) {
  std::set<Opcode> seen;
  for (uint64_t seed = 0; seed < 20'000 && seen.size() < rt::opcode_count; ++seed) {
    for (const auto& [opcode, offset] : instructions_of(generate({seed}))) {
      seen.insert(opcode);
    }
  }
  for (size_t index = 0; index < rt::opcode_count; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    EXPECT_TRUE(seen.contains(opcode)) << rt::info(opcode).name;
  }
}

// Code that never runs, or whose results never show, would test nothing. This breaks every
// instruction of one kind, as a faulty compiler would, and counts the programs that notice.
TEST(Generator, MakesProgramsThatNoticeAFault) {
  const auto count_noticing = [](Opcode right, Opcode wrong) {
    int noticing = 0;
    for (uint64_t seed = 0; seed < 100; ++seed) {
      const Program program = generate({seed});
      std::vector<uint8_t> faulty = program.binary;
      for (const auto& [opcode, offset] : instructions_of(program)) {
        if (opcode == right) {
          faulty[offset] = rt::info(wrong).code;
        }
      }
      noticing += observe(program.binary, Tier::interp, {}) != observe(faulty, Tier::interp, {});
    }
    return noticing;
  };
  EXPECT_GE(count_noticing(Opcode::i32_shr_s, Opcode::i32_shr_u), 10);
  EXPECT_GE(count_noticing(Opcode::f64_sub, Opcode::f64_add), 10);
  EXPECT_GE(count_noticing(Opcode::throw_ref, Opcode::unreachable), 10);
}

TEST(Shrinker, KeepsTheFailureAndLittleElse) {
  const auto fails = [](const Program& program) { return contains(program, Opcode::rethrow); };
  Recipe recipe;
  while (!fails(generate(recipe)) || instructions_of(generate(recipe)).size() < 2000) {
    ++recipe.seed;
  }
  const Program shrunk = generate(shrink(recipe, fails));
  EXPECT_TRUE(fails(shrunk));
  EXPECT_LT(instructions_of(shrunk).size(), 200);
}

TEST(Observation, ShowsResultsTrapsExceptionsGlobalsAndMemory) {
  const std::vector<uint8_t> binary = test::wat_to_wasm(R"(
    (tag $e (param i32))
    (memory (export "memory") 0)
    (global $last (export "last") (mut i32) (i32.const 0))
    (func (export "f") (param i32) (result i32)
      (global.set $last (local.get 0))
      (if (i32.lt_s (local.get 0) (i32.const 0)) (then (throw $e (i32.const 9))))
      (i32.div_u (i32.const 10) (local.get 0))))");
  const std::string observation = observe(binary, Tier::interp, {});
  EXPECT_EQ(without_details(observation),
            "call f(0): trap\ncall f(5): 2\ncall f(-1234567): exception\n"
            "memory: 0 bytes, hash 2166136261\nlast: -1234567\n");
  EXPECT_THAT(observation, HasSubstr("  integer divide by zero\n  frames 0@"));
  EXPECT_THAT(observation, HasSubstr("  payload 9\n"));
}

TEST(Observation, NamesTheFirstDifference) {
  EXPECT_EQ(find_difference("a\n  b\n", "a\n  b\n", "jit"), std::nullopt);
  EXPECT_EQ(find_difference("a\n  b\n", "a\n  c\n", "jit"),
            "jit differs after `a`\n  interp:   b\n  jit:   c");
  EXPECT_NE(find_difference("a\n", "a\nb\n", "jit"), std::nullopt);
}

TEST(Isolation, TurnsEveryEndingIntoAFinding) {
  constexpr std::chrono::seconds ample{60};
  EXPECT_EQ(run_isolated([] { return Finding{}; }, ample), std::nullopt);
  EXPECT_EQ(run_isolated([] { return Finding{"wrong"}; }, ample), "wrong");
  EXPECT_EQ(run_isolated([]() -> Finding { throw std::runtime_error("bad"); }, ample),
            "error: bad");
  EXPECT_THAT(run_isolated([]() -> Finding { std::abort(); }, ample), Optional(HasSubstr("crash")));
}

}  // namespace
}  // namespace backstop::generator
