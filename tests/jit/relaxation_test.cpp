// The sizes that x86-64's jumps and padding are given, at every distance near a limit.
#ifdef __x86_64__

#include "jit/x64/relaxation.h"

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

namespace backstop::test {
namespace {

using namespace jit::x64;

constexpr uint8_t filler = 0xCC;

// The parameter is whether there is a listing, with which the draft has real jumps.
class Relaxed : public testing::TestWithParam<bool> {
 protected:
  struct Draft {
    void fill(uint32_t count) { a.embedUInt8(filler, count); }
    uint32_t offset() const { return static_cast<uint32_t>(a.offset()); }

    jit::Arena arena;
    Assembly assembly{GetParam()};
    x86::Assembler& a = assembly.assembler();
    Relaxation relaxation{assembly};
    asmjit::Label label = a.newLabel();
  };

  static std::vector<uint8_t> bytes_after(const std::vector<uint8_t>& bytes, size_t count) {
    return {bytes.begin() + static_cast<ptrdiff_t>(count), bytes.end()};
  }
};

TEST_P(Relaxed, JumpsAreWhatAnAssemblerThatKnewTheDistancesWouldMake) {
  for (uint32_t distance = 120; distance < 136; ++distance) {
    Draft draft;
    draft.relaxation.jump(draft.label, Condition::kZero);
    draft.fill(distance);
    draft.a.bind(draft.label);
    draft.fill(distance);
    draft.relaxation.jump(draft.label);

    // A jump backwards is judged while it still counts as long itself.
    constexpr uint32_t farthest_forwards = 127;
    constexpr uint32_t farthest_backwards = 123;
    Draft known;
    (distance <= farthest_forwards ? known.a.short_() : known.a.long_()).jz(known.label);
    known.fill(distance);
    known.a.bind(known.label);
    known.fill(distance);
    (distance <= farthest_backwards ? known.a.short_() : known.a.long_()).jmp(known.label);
    EXPECT_EQ(draft.relaxation.finish(), known.assembly.bytes()) << distance;
  }
}

TEST_P(Relaxed, ALabelAtAnAlignmentComesAfterThePadding) {
  constexpr uint8_t alignment = 32;
  for (uint32_t count = 1; count <= 2 * alignment; ++count) {
    Draft draft;
    draft.relaxation.jump(draft.label);
    draft.fill(count);
    draft.relaxation.align(alignment);
    draft.a.bind(draft.label);
    const uint32_t aligned = draft.offset();
    draft.fill(1);

    const std::vector<uint8_t> bytes = draft.relaxation.finish();
    const uint32_t expected = (2 + count + alignment - 1) / alignment * alignment;
    ASSERT_EQ(draft.relaxation.moved(aligned), expected) << count;
    EXPECT_EQ(bytes[1], expected - 2) << count;
    EXPECT_EQ(bytes_after(bytes, expected), std::vector{filler}) << count;
  }
}

TEST_P(Relaxed, APatchedDisplacementLiesInOneCacheLine) {
  constexpr uint32_t line = 64;
  for (uint32_t count = 1; count <= 2 * line; ++count) {
    Draft draft;
    draft.relaxation.jump(draft.label);
    draft.a.bind(draft.label);
    draft.fill(count);
    draft.relaxation.keep_in_one_line();
    const uint32_t field = draft.offset() + 1;
    draft.fill(1 + displacement_size);

    const size_t size = draft.relaxation.finish().size();
    const uint32_t placed = draft.relaxation.moved(field);
    EXPECT_EQ(placed + displacement_size, size) << count;
    EXPECT_LE(placed % line + displacement_size, line) << count;
    EXPECT_TRUE(placed == 2 + count + 1 || placed % line == 0) << count;
  }
}

TEST_P(Relaxed, AReferenceStillReachesItsData) {
  Draft draft;
  draft.a.lea(x86::rax, x86::ptr(draft.label));
  const uint32_t field = draft.offset() - displacement_size;
  draft.relaxation.refer_to_data(field);
  draft.relaxation.jump(draft.label);
  draft.fill(200);
  draft.relaxation.align(16);
  draft.a.bind(draft.label);

  const std::vector<uint8_t> bytes = draft.relaxation.finish();
  uint32_t distance = 0;
  std::memcpy(&distance, &bytes[field], sizeof(distance));
  EXPECT_EQ(field + displacement_size + distance, bytes.size());
}

INSTANTIATE_TEST_SUITE_P(, Relaxed, testing::Bool());

}  // namespace
}  // namespace backstop::test

#endif
