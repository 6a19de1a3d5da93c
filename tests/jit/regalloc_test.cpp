// The register allocator, and that its checker notices when an allocation is wrong.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>

#include "jit/regalloc/checker.h"
#include "tests/jit/graph.h"
#include BACKSTOP_INSTRUCTIONS_HEADER

namespace backstop::test {
namespace {

using namespace jit::regalloc;
namespace processor = jit::BACKSTOP_PROCESSOR;
using processor::register_file;

// A loop that keeps `count` sums, each of which depends on the next, and runs `statement`.
std::string loop_over_sums(int count, std::string_view statement) {
  std::string locals;
  std::string updates;
  for (int sum = 1; sum <= count; ++sum) {
    locals += " (local i64)";
    updates += fmt::format("(local.set {0} (i64.add (local.get {0}) (local.get {1})))", sum,
                           sum % count + 1);
  }
  return fmt::format(R"(
    (module
      (import "host" "f" (func $f))
      (tag $error)
      (func (param $rounds i32) (result i64) {}
        (loop $again
          {} {}
          (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
        (local.get 1))))",
                     locals, updates, statement);
}

struct Allocated {
  explicit Allocated(const std::string& text) : graph(text) {}

  void check() const { jit::regalloc::check(selection.machine, register_file, allocation); }

  size_t moves_in_warm_loops() const {
    size_t count = 0;
    for (const BlockId id : graph.function.blocks.indices()) {
      const MachineBlock& block = selection.machine.blocks[id];
      if (block.loop != jit::ir::function_body && !graph.function.blocks[id].is_cold) {
        count += allocation.first_move[rt::raw(block.last) + 1] -
                 allocation.first_move[rt::raw(block.first)];
      }
    }
    return count;
  }

  Graph graph;
  processor::Selection selection = processor::select_instructions(graph.function);
  Allocation allocation = allocate(selection.machine, register_file);
};

TEST(Allocator, IsRightUnderAnyPressure) {
  for (const std::string_view statement : {"", "(call $f)", "(try (do (call $f)) (catch_all))"}) {
    for (int count = 1; count <= 40; ++count) {
      EXPECT_NO_THROW(Allocated{loop_over_sums(count, statement)}.check()) << count << statement;
    }
  }
}

TEST(Allocator, KeepsValuesInRegistersAcrossCallsInsideTry) {
  const Allocated allocated{loop_over_sums(4, "(try (do (call $f)) (catch $error))")};
  EXPECT_EQ(allocated.allocation.spill_bytes, 0U);
  EXPECT_EQ(allocated.moves_in_warm_loops(), 0U);
}

TEST(Allocator, SpillsForAColdCallOnlyWhereItIs) {
  const Allocated allocated{
      loop_over_sums(9, "(if (i64.eqz (local.get 1)) (then (call $f) (throw $error)))")};
  EXPECT_EQ(allocated.moves_in_warm_loops(), 0U);
}

TEST(Checker, NoticesAnyOperandInAnotherRegister) {
  Allocated allocated{loop_over_sums(4, "(call $f)")};
  int planted = 0;
  for (Operand& operand : allocated.selection.machine.operands) {
    if (operand.role != Role::def) {
      const Location right = operand.location;
      const std::span<const Register> others = register_file.general.order.subspan(2);
      operand.location = right == others[1] ? others[0] : others[1];
      EXPECT_THROW(allocated.check(), std::logic_error);
      operand.location = right;
      ++planted;
    }
  }
  EXPECT_GT(planted, 8);
}

TEST(Checker, NoticesALostSpill) {
  Allocated allocated{loop_over_sums(20, "(call $f)")};
  const auto store = std::ranges::find_if(allocated.allocation.moves,
                                          [](const Move& move) { return move.to.is_slot(); });
  ASSERT_NE(store, allocated.allocation.moves.end());
  store->to = register_file.general.scratch;
  EXPECT_THROW(allocated.check(), std::logic_error);
}

TEST(Moves, ASequenceHasTheEffectOfTheParallelMoves) {
  const jit::Arena arena;
  jit::List<Location> places;
  for (uint8_t number = 0; number < 4; ++number) {
    places.emplace_back(Register{number});
    places.push_back(Location::slot(8 * number));
  }
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::ranges::shuffle(places, random);
    const size_t count = 1 + random() % places.size();
    jit::List<Move> parallel;
    std::map<Location, Location> expected;
    std::map<Location, Location> contents;
    for (size_t position = 0; position < places.size(); ++position) {
      const Location to = places[position];
      contents[to] = to;
      expected[to] = position < count ? places[random() % count] : to;
      parallel.push_back({expected[to], to, jit::ir::Type::i64});
    }

    jit::List<Move> sequence;
    sequence_moves(parallel, register_file, sequence);
    for (const Move& move : sequence) {
      const Location replaced = std::exchange(contents[move.to], contents[move.from]);
      if (move.is_swap) {
        contents[move.from] = replaced;
      }
    }
    contents.erase(register_file.general.scratch);
    ASSERT_EQ(contents, expected) << "round " << round;
  }
}

}  // namespace
}  // namespace backstop::test
