// What the function decoder shows to a visitor.
#include "runtime/module/function_decoder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/module/decoding.h"

namespace backstop::rt {
namespace {

using test::decode_text;
using testing::ElementsAre;

// The names of the instructions, with a mark on each that nothing runs into.
struct Lister {
  void visit(const Instruction& instruction) {
    text.append(instruction.falls_through ? " " : " !").append(info(instruction.opcode).name);
  }

  std::string text;
};

std::string visited(std::string_view text) {
  const Module module = decode_text(text);
  Lister lister;
  FunctionDecoder{module, FunctionIndex{0}}.run(lister);
  return lister.text.substr(1);
}

const Instruction& skip_to(FunctionDecoder& decoder, Opcode opcode) {
  while (const Instruction* instruction = decoder.next()) {
    if (instruction->opcode == opcode) {
      return *instruction;
    }
  }
  throw std::logic_error("no such instruction");
}

TEST(FunctionDecoder, HidesCodeThatCannotRun) {
  EXPECT_EQ(visited("(func block br 0 nop block nop end nop end nop)"), "block br !end nop end");
  EXPECT_EQ(visited("(func i32.const 0 if return nop else nop end)"),
            "i32.const if return !else nop end end");
  EXPECT_EQ(visited("(func try unreachable catch_all rethrow 0 end)"),
            "try unreachable !catch_all rethrow !end end");
  EXPECT_EQ(visited("(func unreachable try nop catch_all nop end if else end)"),
            "unreachable !end");
}

TEST(FunctionDecoder, ReadsImmediates) {
  const Module module = decode_text(R"(
    (memory 1) (memory i64 1)
    (func (result v128)
      (drop (i32.const -2))
      (drop (f32.const -nan:0x1))
      (i8x16.shuffle 0 1 2 3 4 5 6 7 31 30 29 28 27 26 25 24
        (v128.load16_lane 1 offset=0x100000000 5 (i64.const -3) (v128.const i64x2 7 8))
        (v128.const i64x2 0 0))))");
  FunctionDecoder decoder{module, FunctionIndex{0}};
  EXPECT_THAT(skip_to(decoder, Opcode::i32_const).bits, ElementsAre(0xFFFFFFFE, 0));
  EXPECT_THAT(skip_to(decoder, Opcode::f32_const).bits, ElementsAre(0xFF800001, 0));
  EXPECT_THAT(skip_to(decoder, Opcode::i64_const).bits, ElementsAre(~uint64_t{2}, 0));
  EXPECT_THAT(skip_to(decoder, Opcode::v128_const).bits, ElementsAre(7, 8));
  const Instruction& load = skip_to(decoder, Opcode::v128_load16_lane);
  EXPECT_EQ(load.first<MemoryIndex>(), MemoryIndex{1});
  EXPECT_EQ(load.memory_offset(), uint64_t{1} << 32);
  EXPECT_EQ(load.lane, 5);
  EXPECT_THAT(skip_to(decoder, Opcode::i8x16_shuffle).bits,
              ElementsAre(0x0706050403020100, 0x18191A1B1C1D1E1F));
}

TEST(FunctionDecoder, ShowsTheStacksAsTheInstructionLeavesThem) {
  const Module module = decode_text(R"(
    (tag $e (param f32 i64))
    (func (param i64) (local f64 f64 i32)
      local.get 1
      try (result i32) local.get 3 catch $e unreachable end
      unreachable))");
  FunctionDecoder decoder{module, FunctionIndex{0}};
  const auto as_vector = [](std::span<const ValueType> types) {
    return std::vector(types.begin(), types.end());
  };
  EXPECT_EQ(as_vector(decoder.locals()), (std::vector{i64_type, f64_type, f64_type, i32_type}));

  const BlockType block = skip_to(decoder, Opcode::catch_).block;
  EXPECT_EQ(as_vector(decoder.operands()), (std::vector{f64_type, f32_type, i64_type}));
  EXPECT_EQ(decoder.control().innermost().kind, ControlKind::catch_);

  skip_to(decoder, Opcode::end);
  EXPECT_EQ(as_vector(decoder.operands()), (std::vector{f64_type, i32_type}));
  EXPECT_EQ(decoder.control().size(), 1);
  EXPECT_EQ(as_vector(block.results), std::vector{i32_type});
}

// Validation lists only as many locals as the body has bytes, and searches for the others.
TEST(FunctionDecoder, KnowsTheTypesOfMoreLocalsThanTheBodyHasBytes) {
  std::string locals;
  for (const char* type : {" f32", " i64"}) {
    for (int count = 0; count < 100; ++count) {
      locals += type;
    }
  }
  const auto reading = [&](const std::string& index, const std::string& type) {
    return test::refusal_of(test::wat_to_wasm("(func (result " + type + ") (local" + locals +
                                              ") local.get " + index + ")"));
  };
  EXPECT_EQ(reading("99", "f32"), "accepted");
  EXPECT_EQ(reading("100", "i64"), "accepted");
  EXPECT_EQ(reading("199", "i64"), "accepted");
  EXPECT_THAT(reading("100", "f32"), testing::HasSubstr("type mismatch"));
  EXPECT_THAT(reading("200", "i64"), testing::HasSubstr("unknown local 200"));
}

}  // namespace
}  // namespace backstop::rt
