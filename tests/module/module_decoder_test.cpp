// What the official suite does not check: the messages, and what the decoder records of a module.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/module/binary_reader.h"
#include "runtime/module/module_editor.h"
#include "runtime/module/rejection.h"
#include "tests/generator/encoder.h"
#include "tests/generator/random.h"
#include "tests/module/decoding.h"

namespace backstop::rt {
namespace {

using namespace std::string_view_literals;
using generator::Encoder;
using generator::SectionId;
using test::decode;
using test::decode_text;
using test::refusal_of;
using test::wat_to_wasm;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::vector<uint8_t> bytes_of(std::string_view text) {
  return {text.begin(), text.end()};
}

// Functions of type [] -> [] with no locals.
std::vector<uint8_t> module_with_code(const std::vector<Encoder>& codes) {
  std::vector<Encoder> bodies;
  for (const Encoder& code : codes) {
    bodies.emplace_back().sized(Encoder{}.number(0).append(code.bytes()).op(Opcode::end));
  }
  return Encoder::for_module()
      .section(SectionId::type, Encoder{}.append({1, 0x60, 0, 0}))
      .section(SectionId::function, std::vector(codes.size(), Encoder{}.number(0)))
      .section(SectionId::code, bodies)
      .bytes();
}

const Function& exported(const Module& module, std::string_view name) {
  return module.functions[FunctionIndex{module.find_export(name)->index}];
}

constexpr std::string_view sample = R"(
  (import "env" "f" (func $imported (param i32)))
  (tag $oops (param i32))
  (memory 1) (data (i32.const 8) "text")
  (table 1 funcref) (elem (i32.const 0) $second)
  (global $counter (mut i64) (i64.const -1))
  (func $first (export "b") (param i32) (result i32) (local f64 v128)
    (try (result i32)
      (do (call $imported (i32.load offset=4 (local.get 0))) (i32.const 1))
      (catch $oops)
      (catch_all (rethrow 0))))
  (func $second (export "a") (block (loop (br_table 0 1 (i32.const 1))))))";

TEST(BinaryReader, ReadsNumbersOfEveryLength) {
  for (unsigned bits = 0; bits < 64; ++bits) {
    for (const uint64_t number : {uint64_t{1} << bits, (uint64_t{1} << bits) - 1}) {
      const auto negative = static_cast<int64_t>(~number);
      const Encoder encoded = Encoder{}.number(number).signed_number(negative).signed_number(
          static_cast<int32_t>(number));
      BinaryReader reader{encoded.bytes(), CodeOffset{100}};
      EXPECT_EQ(reader.read_u64(), number);
      EXPECT_EQ(reader.read_s64(), negative);
      EXPECT_EQ(reader.read_s32(), static_cast<int32_t>(number));
      EXPECT_EQ(raw(reader.offset()), 100 + encoded.bytes().size());
      EXPECT_THROW(reader.read_byte(), Rejection);
    }
  }
}

TEST(Refusal, NamesTheKindOfFile) {
  const std::vector<std::pair<std::string_view, std::string>> files{
      {"", "is empty"},
      {"\0as"sv, "cut off"},
      {"\0asm\1\0"sv, "cut off"},
      {"\x1F\x8B\x08 and so on", "gzip"},
      {"\3757zXZ", "xz"},
      {"\177ELF\2\1\1", "native"},
      {"!<arch>\n", "static library"},
      {"<!DOCTYPE html>", "HTML"},
      {"\xFF\xFE(", "UTF-16"},
      {"\0asm\x0D\0\1\0"sv, "component"},
      {"\0asm\2\0\0\0"sv, "unknown binary version 2"},
      {"something else", "magic number"}};
  for (const auto& [contents, cause] : files) {
    EXPECT_THAT(refusal_of(bytes_of(contents)), HasSubstr(cause));
  }
}

TEST(Refusal, TellsAnObjectFileFromAProgramThatKeptItsRelocations) {
  const auto with_linking_section = [](std::string_view text) {
    return Encoder{}
        .append(wat_to_wasm(text))
        .section(SectionId::custom, Encoder{}.name("linking"))
        .bytes();
  };
  EXPECT_THAT(refusal_of(with_linking_section(R"((import "env" "__linear_memory" (memory 0)))")),
              HasSubstr("object file"));
  EXPECT_EQ(refusal_of(with_linking_section("(memory 1)")), "accepted");
}

TEST(Refusal, NamesAnUnsupportedFeature) {
  const auto with_code = [](std::initializer_list<uint8_t> code) {
    return refusal_of(module_with_code({Encoder{}.append(code)}));
  };
  EXPECT_THAT(with_code({0xFE, 0x04}),
              AllOf(HasSubstr("unsupported"), HasSubstr("shared-everything")));
  EXPECT_THAT(with_code({0xE2, 0x00}), HasSubstr("stack switching"));
  EXPECT_THAT(with_code({0xFC, 0x30}), HasSubstr("half-precision"));
  EXPECT_THAT(with_code({0xFF}), HasSubstr("illegal opcode 0xff"));

  const Encoder small_pages = Encoder{}.append({1, 0x08, 1, 0});
  EXPECT_THAT(refusal_of(Encoder::for_module().section(SectionId::memory, small_pages).bytes()),
              HasSubstr("custom page sizes"));
}

TEST(Refusal, GivesTheOffsetAndTheFunction) {
  EXPECT_EQ(refusal_of(wat_to_wasm("(func) (func $bad (drop (i32.eqz (i64.const 0))))")),
            "invalid module: type mismatch: expected i32 but found i64 "
            "(at byte offset 0x1d, in function 1 \"bad\")");
}

TEST(Refusal, EscapesNames) {
  EXPECT_THAT(refusal_of(wat_to_wasm(R"((func (export "\1b[2J") (export "\1b[2J")))")),
              AllOf(HasSubstr("duplicate export"), Not(HasSubstr("\x1B"))));
}

TEST(Refusal, SaysThatAFileIsCutOffWhereverItWasCut) {
  const std::vector<uint8_t> whole = module_with_code(std::vector(100, Encoder{}.op(Opcode::nop)));
  constexpr size_t end_of_types = 14;
  for (size_t size = end_of_types + 1; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of({whole.begin(), whole.begin() + size}), HasSubstr("cut off")) << size;
  }
}

TEST(Refusal, IsThatOfTheFirstBadFunctionOnAnyNumberOfThreads) {
  const Encoder nops = Encoder{}.append(std::vector<uint8_t>(100'000, info(Opcode::nop).code));
  std::vector<Encoder> codes(40, nops);
  EXPECT_EQ(refusal_of(module_with_code(codes)), "accepted");
  // The first error takes longest to reach.
  codes[17].op(Opcode::drop);
  std::fill(codes.begin() + 18, codes.end(), Encoder{}.op(Opcode::drop).append(nops.bytes()));
  EXPECT_THAT(refusal_of(module_with_code(codes)), HasSubstr("in function 17)"));
}

TEST(Refusal, OfADamagedModuleIsAlwaysAModuleErrorThatSaysWhere) {
  const std::vector<uint8_t> whole = wat_to_wasm(sample);
  constexpr uint32_t preamble = 8;
  generator::Random random{1};
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::vector<uint8_t> damaged = whole;
    damaged[random.between(preamble, whole.size() - 1)] = random.next();
    if (const std::string message = refusal_of(damaged); message != "accepted") {
      ASSERT_THAT(message, HasSubstr("at byte offset"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Module, FindsExportsNamesAndOffsets) {
  const Module module = decode_text(sample);
  EXPECT_EQ(module.find_export("a")->index, 2);
  EXPECT_EQ(module.find_export("b")->index, 1);
  EXPECT_EQ(module.find_export("ab"), nullptr);
  EXPECT_EQ(module.function_name(FunctionIndex{1}), "first");
  EXPECT_EQ(module.global_name(GlobalIndex{0}), "counter");
  EXPECT_EQ(module.tag_name(TagIndex{0}), "oops");
  EXPECT_EQ(module.function_name(FunctionIndex{3}), "");

  const Function& first = exported(module, "b");
  const uint32_t end = raw(first.offset) + first.body.size();
  EXPECT_EQ(module.function_at(CodeOffset{raw(first.offset) - 1}), std::nullopt);
  EXPECT_EQ(module.function_at(first.offset), FunctionIndex{1});
  EXPECT_EQ(module.function_at(CodeOffset{end - 1}), FunctionIndex{1});
  EXPECT_EQ(module.function_at(CodeOffset{end}), std::nullopt);
}

TEST(Module, KeepsTheNamesBeforeDamageToTheNameSection) {
  const Encoder names = Encoder{}.number(2).number(0).name("kept").number(1).number(99);
  const Module module =
      decode(Encoder{}
                 .append(module_with_code({{}, {}}))
                 .section(SectionId::custom, Encoder{}.name("name").byte(1).sized(names))
                 .bytes());
  EXPECT_EQ(module.function_name(FunctionIndex{0}), "kept");
  EXPECT_EQ(module.function_name(FunctionIndex{1}), "");
}

TEST(Module, KnowsWhichFunctionsMayThrow) {
  const Module module = decode_text(R"(
    (import "env" "f" (func $import))
    (tag $e) (table 1 funcref)
    (func $traps (export "traps") unreachable)
    (func $even (export "cycle") (call $odd) (call $traps))
    (func $odd (return_call $even))
    (func (export "far") (call $near))
    (func $near (export "tail") (return_call $throws))
    (func $throws (throw $e))
    (func (export "import") (call $import))
    (func (export "indirect") (try (do (call_indirect (i32.const 0))) (catch $e))))");
  for (const char* name : {"traps", "cycle"}) {
    EXPECT_FALSE(exported(module, name).may_throw) << name;
  }
  for (const char* name : {"far", "tail", "import", "indirect"}) {
    EXPECT_TRUE(exported(module, name).may_throw) << name;
  }
  EXPECT_TRUE(exported(module, "tail").has_tail_calls);
  EXPECT_FALSE(exported(module, "far").has_tail_calls);
  EXPECT_TRUE(exported(module, "indirect").has_handlers);
  EXPECT_FALSE(exported(module, "far").has_handlers);
}

TEST(ModuleEditor, GivesAnImportABodyAndKeepsTheRest) {
  const Module original = decode_text(sample);
  ModuleEditor editor{original};
  const GlobalIndex global = editor.add_global(i32_type);
  const FunctionIndex added = editor.add_function_import("host", "g", editor.add_type({}, {}));
  editor.add_export("aa", ExternalKind::global, raw(global));
  editor.substitute(FunctionIndex{0}, Encoder{}
                                          .number(0)
                                          .op(Opcode::local_get, {0})
                                          .op(Opcode::global_set, {raw(global)})
                                          .op(Opcode::end)
                                          .bytes());
  const Module edited = std::move(editor).finish();

  ASSERT_EQ(edited.imports.size(), 1);
  EXPECT_EQ(edited.imports[0].name, "g");
  EXPECT_EQ(edited.imports[0].index, raw(added));
  const Function& substitute = edited.functions[FunctionIndex{0}];
  EXPECT_TRUE(substitute.is_substitute);
  EXPECT_FALSE(substitute.may_throw);
  EXPECT_EQ(raw(substitute.offset), original.end_offset);
  EXPECT_EQ(edited.function_at(substitute.offset), FunctionIndex{0});
  EXPECT_EQ(edited.find_export("aa")->index, raw(global));
  EXPECT_EQ(exported(edited, "b").offset, exported(original, "b").offset);
  EXPECT_TRUE(original.functions[FunctionIndex{0}].is_imported());
}

TEST(ModuleEditor, ValidatesNewBodies) {
  ModuleEditor editor{decode_text(sample)};
  editor.substitute(FunctionIndex{0}, Encoder{}.number(0).op(Opcode::drop).op(Opcode::end).bytes());
  EXPECT_THROW(std::move(editor).finish(), ModuleError);
}

}  // namespace
}  // namespace backstop::rt
