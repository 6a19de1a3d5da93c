// Code whose parts lie too far apart for the short branches and offsets of some processors.
#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jit/code/code_space.h"
#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

constexpr uint64_t stirred_bits = 0x1234'5678'9ABC'DEF1;

// Stirs the i64 on the stack. Each round is at least 16 bytes of machine code, and 36 on AArch64.
std::string stirring(int rounds) {
  std::string text;
  for (int round = 0; round < rounds; ++round) {
    text += fmt::format("(i64.xor (i64.const {})) (i64.popcnt)\n", stirred_bits);
  }
  return text;
}

int64_t stir(uint64_t number, int rounds) {
  while (rounds-- > 0) {
    number = std::popcount(number ^ stirred_bits);
  }
  return static_cast<int64_t>(number);
}

class LongFunction : public testing::TestWithParam<int> {};

// Each kind of reference to a label comes before the long stretch, and its label after it.
TEST_P(LongFunction, ReachesItsBlocksConstantsTablesAndTraps) {
  const Engine engine{{.tier = Tier::jit}};
  Store store{engine};
  const Instance instance =
      Linker{store}.instantiate(Module::from_text(engine, fmt::format(R"(
    (module
      (type $give (func (result f64)))
      (table funcref (elem $half))
      (func $half (result f64) (f64.const 0.5))
      (func $run (export "run") (param $way i32) (param $slot i32) (result i64) (local $sum i64)
        (local.set $sum
          (i64.trunc_f64_s (f64.mul (call_indirect (type $give) (local.get $slot)) (f64.const 14))))
        (block $skip
          (loop $again
            (br_if $skip (i32.and (local.get $way) (i32.const 8)))
            (br_if $skip (i32.eqz (local.get $way)))
            (block $stir (br_table $skip $stir $stir $skip (local.get $way)))
            (local.get $sum) {} (local.set $sum)
            (br_if $again (local.tee $way (i32.sub (local.get $way) (i32.const 1))))))
        (local.get $sum))))",
                                                                      stirring(GetParam()))));
  const auto run = instance.func<int64_t(int32_t, int32_t)>("run");
  for (const int32_t way : {0, 3, 8}) {
    EXPECT_EQ(run(way, 0), 7);
  }
  EXPECT_EQ(run(1, 0), stir(7, GetParam()));
  EXPECT_EQ(run(2, 0), stir(7, 2 * GetParam()));
  EXPECT_EQ(trap_of(run.try_call(0, 1)).kind(), TrapKind::undefined_element);
}

// On AArch64 these pass 32 KiB and 1 MiB.
INSTANTIATE_TEST_SUITE_P(Rounds, LongFunction, testing::Values(1, 1'000, 30'000));

// Takes code space that nothing uses, so that the next code lies more than 128 MiB from the last.
class Gaps {
 public:
  Gaps() = default;
  Gaps(const Gaps&) = delete;
  Gaps& operator=(const Gaps&) = delete;
  ~Gaps() {
    for (const std::span<const uint8_t> gap : gaps_) {
      jit::CodeSpace::instance().release(gap);
    }
  }

  void add() {
    constexpr size_t size = size_t{130} << 20;
    gaps_.push_back(jit::CodeSpace::instance().allocate(size));
  }

 private:
  std::vector<std::span<const uint8_t>> gaps_;
};

// A function is compiled at its first call, and one this long does not fit in the module's chunk.
TEST(DistantCode, CallsThrowsAndTrapsAcrossTheCodeSpace) {
  constexpr int rounds = 9'000;
  const Engine engine{{.tier = Tier::jit}};
  Store store{engine};
  Linker linker{store};
  Gaps gaps;
  const Instance instance =
      linker.instantiate(Module::from_text(engine, fmt::format(R"(
    (module
      (tag $error)
      (func $near (export "near") (param $way i32) (result i64)
        (if (result i64) (i32.lt_s (local.get $way) (i32.const 0))
          (then (i64.const 5))
          (else (try (result i64) (do (call $far (local.get $way))) (catch $error (i64.const -1))))))
      (func $far (param $way i32) (result i64)
        (if (i32.eq (local.get $way) (i32.const 1)) (then (throw $error)))
        (if (i32.eq (local.get $way) (i32.const 2)) (then (unreachable)))
        (call $near (i32.const -1)) {})))",
                                                               stirring(rounds))));
  const auto near = instance.func<int64_t(int32_t)>("near");
  gaps.add();
  EXPECT_EQ(near(-1), 5);
  gaps.add();
  for (int repetition = 0; repetition < 2; ++repetition) {
    EXPECT_EQ(near(0), stir(5, rounds));
    EXPECT_EQ(near(1), -1);
    EXPECT_THAT(names_in(trap_of(near.try_call(2)).backtrace()),
                testing::ElementsAre("far", "near"));
  }
}

BACKSTOP_SUITE_ON_EVERY_TIER(Offsets);

TEST_P(Offsets, OfAnySizeAndAlignmentNameTheRightBytes) {
  const std::vector<uint32_t> offsets{0,      255,    257,       4'095,      32'760,    32'768,
                                      33'025, 65'521, 0xFFF'FF8, 0x100'0001, 0x123'4568};
  std::string text = "(module (memory 300)";
  for (const uint32_t offset : offsets) {
    text += fmt::format(R"(
      (func (export "{0}") (param $at i32) (param $value i64) (result i64 i64 i64)
        (i64.store offset={0} (local.get $at) (local.get $value))
        (i64.load (i32.add (local.get $at) (i32.const {0})))
        (i64.load offset={0} (i32.const 3))
        (i64x2.extract_lane 0 (v128.load offset={0} (local.get $at)))))",
                        offset);
  }
  const Instance instance = instantiate(text + ")");
  using Loaded = std::tuple<int64_t, int64_t, int64_t>;
  for (const uint32_t offset : offsets) {
    const auto value = static_cast<int64_t>(stirred_bits + offset);
    EXPECT_EQ(instance.func<Loaded(int32_t, int64_t)>(std::to_string(offset))(3, value),
              Loaded(value, value, value))
        << offset;
  }
}

}  // namespace
}  // namespace backstop::test
