// Canonical types: their identity, lifetime, layout and spelling.
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "tests/module/decoding.h"

namespace backstop::rt {
namespace {

const DefinedType& type_at(const Module& module, uint32_t index) {
  return *module.types[TypeIndex{index}];
}

// The global makes the assembler keep the type $t, and whatever that refers to.
TypeHandle declare(const std::string& types) {
  const Module module = test::decode(
      test::gc_wat_to_wasm("(module " + types + R"((import "m" "g" (global (ref null $t)))))"));
  return retain(module.globals[GlobalIndex{0}].type.type.heap_type().defined());
}

TEST(TypeRegistry, MakesEqualFunctionTypesOneObject) {
  const Module one = test::decode_text("(type (func)) (type (func (param i32) (result v128)))");
  const Module other = test::decode_text("(type (func (param i32) (result v128)))");
  EXPECT_EQ(&type_at(one, 1), &type_at(other, 0));
  EXPECT_EQ(&type_at(one, 1), function_type(std::array{i32_type}, std::array{v128_type}).get());
  EXPECT_NE(&type_at(one, 1), function_type(std::array{i32_type, v128_type}, {}).get());
  EXPECT_EQ(type_at(one, 1).result_slots, 2);
}

TEST(TypeRegistry, ComparesRecursiveGroupsByStructure) {
  BACKSTOP_REQUIRE_GC_TEXT();
  const std::string list = "(type $t (struct (field (ref null $t))))";
  const TypeHandle type = declare(list);
  EXPECT_EQ(type, declare(list));
  EXPECT_NE(type, declare("(type $t (struct (field (mut (ref null $t)))))"));
  EXPECT_NE(type, declare("(type $t (sub (struct (field (ref null $t)))))"));
  EXPECT_NE(type, declare("(rec " + list + "(type (array i8)))"));
}

TEST(TypeRegistry, KeepsATypeAliveWhileAnotherRefersToIt) {
  TypeHandle inner = function_type(std::array{f32_type, f64_type, f32_type}, {});
  const std::weak_ptr<const DefinedType> watched = inner;
  TypeHandle outer = function_type(std::array{ValueType::reference(*inner, true)}, {});
  inner.reset();
  EXPECT_FALSE(watched.expired());
  outer.reset();
  EXPECT_TRUE(watched.expired());
}

TEST(TypeRegistry, FreesALongChainWithoutRecursion) {
  TypeHandle last = function_type(std::array{f64_type, f32_type, f64_type}, {});
  const std::weak_ptr<const DefinedType> first = last;
  for (int length = 0; length < 200'000; ++length) {
    last = function_type(std::array{ValueType::reference(*last, true)}, {});
  }
  last.reset();
  EXPECT_TRUE(first.expired());
}

TEST(TypeRegistry, StaysCanonicalWhileOtherThreadsMakeAndDropTheSameType) {
  const auto churn = [] {
    for (int round = 0; round < 5000; ++round) {
      const TypeHandle held = function_type(std::array{i64_type, f32_type}, {});
      ASSERT_EQ(held, function_type(std::array{i64_type, f32_type}, {}));
    }
  };
  const std::array threads{std::jthread{churn}, std::jthread{churn}, std::jthread{churn}};
}

TEST(Types, ASubtypeExtendsTheLayoutOfItsSupertype) {
  BACKSTOP_REQUIRE_GC_TEXT();
  const TypeHandle type = declare(R"(
    (type $base (sub (struct (field i8) (field i32) (field i16))))
    (type $t (sub $base (struct (field i8) (field i32) (field i16) (field i8) (field v128)))))");
  const DefinedType& base = *type->ancestry[0];
  std::vector<uint32_t> offsets;
  for (const FieldType& field : type->fields) {
    offsets.push_back(field.offset);
  }
  EXPECT_EQ(offsets, (std::vector<uint32_t>{8, 12, 16, 18, 24}));
  EXPECT_EQ(base.object_size, 24);
  EXPECT_EQ(type->object_size, 40);
  EXPECT_TRUE(is_subtype(*type, base));
  EXPECT_FALSE(is_subtype(base, *type));
}

TEST(Types, AreSpelledAsInTheTextFormat) {
  const TypeHandle callback =
      function_type(std::array{i32_type, exnref_type}, std::array{f64_type});
  EXPECT_EQ(to_string(*callback), "(func (param i32 exnref) (result f64))");
  EXPECT_EQ(to_string(*function_type(std::array{ValueType::reference(*callback, false)}, {})),
            "(func (param (ref (func ...))))");
  EXPECT_EQ(to_string(MemoryType{i64_type, {1, 2}}), "(memory i64 1 2)");
  EXPECT_EQ(to_string(TableType{i32_type, {3, {}}, externref_type}), "(table 3 externref)");
  EXPECT_EQ(to_string(GlobalType{v128_type, true}), "(global (mut v128))");
}

}  // namespace
}  // namespace backstop::rt
