// Random programs against a direct evaluation. They mix what the translator must keep apart:
// locals that change while their old values wait on the stack, results that stay in an accumulator,
// values that cross branches, and steps that fuse.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <string>

#include "runtime/numeric/evaluate.h"
#include "tests/interp/program.h"

namespace backstop::interp {
namespace {

using rt::Opcode;

constexpr uint32_t local_count = 4;

// Writes a function and works out what it does, in one pass.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    for (uint32_t& local : state_.locals) {
      local = pick(16);
    }
  }

  Slots locals() const { return {state_.locals.begin(), state_.locals.end()}; }
  const std::string& text() const { return text_; }

  uint32_t expression(int depth) {
    if (depth <= 0) {
      return leaf();
    }
    --depth;
    switch (pick(14)) {
      case 0:
        return assign("local.tee", depth);
      case 1:
        return statement_then_value(depth);
      case 2:
        return select(depth);
      case 3:
        return conditional(depth);
      case 4:
        return early_exit(depth);
      case 5:
        return call(depth);
      case 6:
      case 7:
        return load(depth);
      case 8:
        return tall_stack(depth);
      case 9:
        return leaf();
      default:
        return operation(depth);
    }
  }

 private:
  struct State {
    std::array<uint32_t, local_count> locals{};
    std::array<uint8_t, 32> memory{};
    uint32_t global = 0;
  };

  uint32_t pick(size_t count) { return random_() % count; }
  void write(std::string_view text) { text_ += fmt::format("{}\n", text); }

  uint32_t leaf() {
    const uint32_t choice = pick(local_count + 3);
    if (choice < local_count) {
      write(fmt::format("local.get {}", choice));
      return state_.locals[choice];
    }
    if (choice == local_count) {
      write("global.get 0");
      return state_.global;
    }
    const uint32_t constant = pick(8) - 2;
    write(fmt::format("i32.const {}", constant));
    return constant;
  }

  uint32_t assign(std::string_view instruction, int depth) {
    const uint32_t value = expression(depth);
    const uint32_t local = pick(local_count);
    write(fmt::format("{} {}", instruction, local));
    state_.locals[local] = value;
    return value;
  }

  uint32_t address(int depth) {
    const uint32_t value = expression(depth);
    write("i32.const 15 i32.and");
    const uint32_t displacement = pick(3);
    if (displacement != 0) {
      write(fmt::format("i32.const {} i32.add", displacement));
    }
    return value % 16 + displacement;
  }

  uint32_t load(int depth) {
    const uint32_t start = address(depth) + 3;
    const bool is_byte = pick(2) == 0;
    write(is_byte ? "i32.load8_u offset=3" : "i32.load offset=3");
    uint32_t value = 0;
    std::memcpy(&value, &state_.memory[start], is_byte ? 1 : sizeof(value));
    return value;
  }

  uint32_t statement_then_value(int depth) {
    const uint32_t choice = pick(5);
    if (choice == 0) {
      state_.global = expression(depth);
      write("global.set 0");
    } else if (choice <= 2) {
      const uint32_t start = address(depth);
      const uint32_t value = expression(depth);
      write(choice == 1 ? "i32.store8" : "i32.store");
      std::memcpy(&state_.memory[start], &value, choice == 1 ? 1 : sizeof(value));
    } else {
      assign("local.set", depth - static_cast<int>(pick(3)));
    }
    return expression(depth);
  }

  uint32_t operation(int depth) {
    using enum Opcode;
    static constexpr std::array opcodes{
        i32_add, i32_add, i32_sub, i32_and,  i32_or,   i32_xor,  i32_shl,  i32_shr_u, i32_mul,
        i32_eq,  i32_ne,  i32_eqz, i32_lt_s, i32_lt_u, i32_gt_s, i32_gt_u, i32_le_s,  i32_ge_u};
    const Opcode opcode = opcodes[pick(opcodes.size())];
    const uint32_t a = expression(depth - static_cast<int>(pick(2)));
    const uint32_t b = opcode == i32_eqz ? 0 : expression(depth - static_cast<int>(pick(3)));
    write(rt::info(opcode).name);
    return static_cast<uint32_t>(rt::evaluate_scalar(opcode, a, b).value_or(0));
  }

  uint32_t select(int depth) {
    const uint32_t a = expression(depth - 1);
    const uint32_t b = expression(depth - 1);
    const uint32_t condition = expression(depth);
    write("select");
    return condition != 0 ? a : b;
  }

  // Writes an expression, whose effects count only if it runs.
  uint32_t arm(bool runs, int depth) {
    const State before = state_;
    const uint32_t value = expression(depth);
    if (!runs) {
      state_ = before;
    }
    return value;
  }

  uint32_t conditional(int depth) {
    const uint32_t parameter = expression(depth - 1);
    const bool is_true = expression(depth) != 0;
    write("if (param i32) (result i32)");
    const uint32_t a = arm(is_true, depth - 1);
    write("i32.sub else");
    const uint32_t b = arm(!is_true, depth - 1);
    write("i32.xor end");
    return is_true ? parameter - a : parameter ^ b;
  }

  // The branch carries one value or two, perhaps past another that it must discard.
  uint32_t early_exit(int depth) {
    const bool has_extra = pick(2) == 0;
    const bool carries_two = pick(2) == 0;
    write(carries_two ? "block (result i32 i32)" : "block (result i32)");
    const uint32_t extra = has_extra ? expression(depth - 1) : 0;
    const uint32_t first = carries_two ? expression(depth - 1) : 0;
    const uint32_t second = expression(depth - 1);
    const bool is_taken = expression(depth) != 0;
    write("br_if 0");
    const uint32_t more = arm(!is_taken, depth - 1);
    write(has_extra ? "i32.add i32.add" : "i32.add");
    if (carries_two && has_extra) {
      write("i32.add i32.const 0");
    }
    write(carries_two ? "end i32.add" : "end");
    return is_taken ? first + second : extra + first + second + more;
  }

  uint32_t call(int depth) {
    const uint32_t a = expression(depth - 1);
    const uint32_t b = expression(depth - 1);
    write(pick(2) == 0 ? "call $subtract"
                       : "i32.const 0 call_indirect (param i32 i32) (result i32)");
    return a - b;
  }

  // More waiting operands than the translator defers.
  uint32_t tall_stack(int depth) {
    const uint32_t height = pick(24);
    uint32_t sum = 0;
    for (uint32_t index = 0; index < height; ++index) {
      sum += leaf();
    }
    sum += assign("local.tee", depth);
    for (uint32_t index = 0; index < height; ++index) {
      write("i32.add");
    }
    return sum;
  }

  std::mt19937 random_;
  State state_;
  std::string text_;
};

TEST(Translation, RandomProgramsComputeWhatTheyShould) {
  for (uint32_t seed = 0; seed < 1500; ++seed) {
    Generator generator(seed);
    const Slots arguments = generator.locals();
    Slots expected{generator.expression(6), generator.expression(6)};
    for (const rt::Slot local : generator.locals()) {
      expected.push_back(local);
    }
    Program program(fmt::format(R"(
      (memory 1) (global (mut i32) (i32.const 0)) (table funcref (elem $subtract))
      (func $subtract (param i32 i32) (result i32) (i32.sub (local.get 0) (local.get 1)))
      (func (export "run") (param i32 i32 i32 i32) (result i32 i32 i32 i32 i32 i32)
        {} local.get 0 local.get 1 local.get 2 local.get 3))",
                                generator.text()));
    ASSERT_EQ(program.call("run", arguments), expected) << "seed " << seed;
  }
}

TEST(Translation, LocalsStartAtZeroInAFrameThatWasUsedBefore) {
  for (int count = 1; count < 20; ++count) {
    std::string locals;
    std::string fill;
    std::string sum;
    for (int index = 0; index < count; ++index) {
      locals += " i64";
      fill += fmt::format(" (local.set {} (i64.const -1))", index);
      sum += fmt::format(" local.get {} i64.or", index);
    }
    Program program(fmt::format(R"(
      ;; The loops keep these from being inlined.
      (func $fill (local {0}) (loop) {1})
      (func $sum (result i64) (local {0}) (loop) i64.const 0 {2})
      (func (export "run") (result i64) (call $fill) (call $sum) drop (call $fill) (call $sum)))",
                                locals, fill, sum));
    EXPECT_EQ(program.call("run"), Slots{0}) << count << " locals";
  }
}

}  // namespace
}  // namespace backstop::interp
