// Loading modules, and the text that the library writes.
#include <bit>

#include "tests/api/fixture.h"
#include "tests/support/files.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

using testing::HasSubstr;

std::string repeat(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

class Modules : public testing::Test {
 protected:
  Engine engine;
  TempDir folder;
};

TEST_F(Modules, ListTheirImportsAndExports) {
  const Module module = Module::from_text(engine, R"(
    (module
      (func (export "f") (import "env" "f") (param i32 v128) (result externref))
      (table (export "t") 1 2 funcref)
      (memory (export "m") i64 3)
      (global (export "g") (mut f64) (f64.const 0))
      (tag (export "e") (param i64)))
  )");
  ASSERT_EQ(module.imports().size(), 1U);
  EXPECT_EQ(module.imports()[0].module + '.' + module.imports()[0].name, "env.f");
  std::string exports;
  for (const Export& entry : module.exports()) {
    exports += entry.name + to_string(entry.type);
  }
  EXPECT_EQ(exports,
            "f(func (param i32 v128) (result externref))t(table 1 2 funcref)m(memory i64 3)"
            "g(global (mut f64))e(tag (param i64))");
  EXPECT_TRUE(module.custom_section("name"));
  EXPECT_FALSE(module.custom_section("producers"));
}

TEST_F(Modules, AFileIsReadByItsContentsNotItsName) {
  const std::string text = ";; A comment.\r\n(module\r\n  (func (export \"f\")))\r\n";
  const std::vector<uint8_t> binary = wat_to_wasm(text);
  for (const std::string& path :
       {folder.write("binary.wat", binary), folder.write("text with spaces.wasm", text),
        folder.write("marked.wat", "\xef\xbb\xbf" + text)}) {
    const Module module = Module::load(engine, path);
    EXPECT_EQ(module.exports().at(0).name, "f");
    EXPECT_EQ(module.path(), path);
  }
  EXPECT_EQ(Module::from_bytes(engine, binary).exports().at(0).name, "f");
  EXPECT_EQ(engine.statistics().modules_loaded, 4U);
}

TEST_F(Modules, ErrorsInTextHaveALine) {
  EXPECT_ERROR(InvalidModule, Module::from_text(engine, "(module\n  (func i32.frob))"),
               "line 2, column 9: unexpected token");
  EXPECT_ERROR(InvalidModule, Module::from_text(engine, "(module\n\n (func i32.add))"), "line 3");
  EXPECT_ERROR(InvalidModule, Module::from_text(engine, "(module (func (call $absent)))"),
               "$absent");
  EXPECT_ERROR(InvalidModule, Module::from_text(engine, "(module (type (struct)))"), "wasm-as");
}

TEST_F(Modules, TryTableTakesItsTypeInEveryNotation) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  Store store{engine};
  for (const std::string type : {"(param i32) (result i32 i32)", "(type $split)",
                                 "(type $split) (param i32) (result i32 i32)"}) {
    const std::string declaration = "(type $split (func (param i32) (result i32 i32)))";
    const Module module =
        Module::from_text(engine, (type.starts_with("(type") ? declaration : "") +
                                      "(func (export \"f\") (result i32) i32.const 7 try_table " +
                                      type + " i32.const 2 end i32.sub)");
    EXPECT_EQ(Linker{store}.instantiate(module).func<int32_t()>("f")(), 5) << type;
  }
}

TEST_F(Modules, DeeplyNestedTextLoadsOrIsRefused) {
  const auto nested = [&](std::string_view open, std::string_view close, size_t depth) {
    return Module::from_text(engine, "(func " + repeat(open, depth) + repeat(close, depth) + ")");
  };
  EXPECT_NO_THROW(nested("(block ", ")", 20'000));
  EXPECT_NO_THROW(nested("loop ", "end ", 20'000));
  EXPECT_NO_THROW(nested("(nop ", ")", 20'000));
  EXPECT_NO_THROW(nested("(if (i32.const 0) (then ", "))", 10'000));
  EXPECT_ERROR(InvalidModule, nested("(block ", ")", 200'000), "limit");
  EXPECT_ERROR(InvalidModule, nested("block ", "end ", 200'000), "limit");
}

TEST_F(Modules, AnInterfaceThatWouldFillMemoryIsRefused) {
  const std::string text = "(type (func (param" + repeat(" i32", 1000) + ")))(func (type 0))";
  std::string exports;
  for (int i = 0; i <= 10'000; ++i) {
    exports.append("(export \"").append(std::to_string(i)).append("\" (func 0))");
  }
  EXPECT_ERROR(InvalidModule, Module::from_text(engine, text + exports), "limit");
}

TEST(Text, ValuesAreWrittenAsInTheTextFormat) {
  EXPECT_EQ(to_string(Value{~0U}), "-1");
  EXPECT_EQ(to_string(Value{0.1F}), "0.1");
  EXPECT_EQ(to_string(Value{-0.0}), "-0");
  EXPECT_EQ(to_string(Value{std::bit_cast<float>(0x7fc00000U)}), "nan");
  EXPECT_EQ(to_string(Value{std::bit_cast<float>(0xffa00000U)}), "-nan:0x200000");
  EXPECT_EQ(to_string(Value{V128{1, 2}}), "0x00000000000000020000000000000001");
  EXPECT_EQ(to_string(Value{Ref{}}), "null");
  EXPECT_EQ(to_string(Value{Ref::i31(-2)}), "ref.i31 -2");
}

TEST(Text, BacktracesAreDemangledAndEscaped) {
  const Backtrace backtrace{
      {{"_Z5parsePKc", 1, 0x10}, {"f", 2, 0x20}, {"", 3, 0x30}, {"\33[2J", 4, 1}}};
  EXPECT_EQ(to_string(backtrace),
            "  #0 parse(char const*) at 0x10\n"
            "  #1 f at 0x20\n"
            "  #2 function 3 at 0x30\n"
            "  #3 \\x1b[2J at 0x1\n");
}

TEST(Text, RecursionIsFolded) {
  Backtrace backtrace{.frames = {{"leaf", 0, 1}}, .omitted = 70, .omitted_before = 21};
  for (int i = 0; i < 10; ++i) {
    backtrace.frames.insert(backtrace.frames.end(), {{"even", 1, 2}, {"odd", 2, 3}});
  }
  backtrace.frames.insert(backtrace.frames.end(), 4, {"walk", 3, 4});
  EXPECT_EQ(to_string(backtrace),
            "  #0 leaf at 0x1\n"
            "  #1 even at 0x2\n"
            "  #2 odd at 0x3\n"
            "  ... the 2 frames above, 9 more times\n"
            "  ... 70 more frames\n"
            "  #91 walk at 0x4\n"
            "  ... the frame above, 3 more times\n");
}

TEST(Text, ALongBacktraceKeepsItsEnds) {
  Backtrace backtrace;
  for (uint32_t i = 0; i < 1000; ++i) {
    backtrace.frames.push_back({"", i, 0});
  }
  EXPECT_THAT(to_string(backtrace),
              HasSubstr("#47 function 47 at 0x0\n  ... 936 more frames\n  #984 function 984"));
}

}  // namespace
}  // namespace backstop::test
