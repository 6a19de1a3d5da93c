// What guest code keeps alive, on every tier. A reference that the collector misses shows at once,
// since most of these tests collect at every allocation, which overwrites what it frees.
#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

constexpr std::string_view prelude = R"(
  (type $cell (struct (field $value i32) (field $next (ref null $cell))))
  (type $cells (array (mut (ref null $cell))))
  (tag $with_cell (param (ref $cell)))
  (tag $with_vector_and_cell (param v128 (ref $cell)))
  (tag $with_exception (param exnref))
  (func $cell (param $value i32) (result (ref $cell))
    (struct.new $cell (local.get $value) (ref.null $cell)))
  (func $value (param $cell (ref null $cell)) (result i32)
    (struct.get $cell $value (local.get $cell)))
  (func $churn
    (drop (call $cell (i32.const -1)))
    (drop (call $cell (i32.const -2))))
  (func $throw (param $value i32)
    (throw $with_cell (call $cell (local.get $value))))
  (func $capture (param $value i32) (result exnref)
    (block $caught (result exnref)
      (try_table (catch_all_ref $caught) (call $throw (local.get $value)))
      (unreachable)))
  (func $open (param $exception exnref) (result i32)
    (call $value
      (block $caught (result (ref $cell))
        (try_table (catch $with_cell $caught) (throw_ref (local.get $exception)))
        (unreachable))))
)";

class HeapGuestTest : public TierTest {
 protected:
  void SetUp() override { BACKSTOP_REQUIRE_GC_TEXT(); }

  Instance instantiate(Store& in, std::string_view fields) {
    const std::string text = "(module" + std::string{prelude} + std::string{fields} + ")";
    return Linker{in}.instantiate(load_gc(text));
  }

  // Several calls, so that the tier can change between them.
  void expect_result(std::string_view fields, int32_t expected) {
    const auto run = instantiate(store, fields).func<int32_t()>("run");
    for (int call = 0; call < 4; ++call) {
      EXPECT_EQ(run(), expected);
    }
  }

  Store store{engine, {.collect_at_every_allocation = true}};
};

TEST_P(HeapGuestTest, APayloadSurvivesBeingBoxed) {
  expect_result(R"(
    (func (export "run") (result i32)
      (local $exception exnref)
      (local.set $exception (call $capture (i32.const 42)))
      (drop (call $capture (i32.const 0)))
      (call $churn)
      (call $open (local.get $exception))))",
                42);
}

TEST_P(HeapGuestTest, AnOpenCatchArmKeepsItsException) {
  expect_result(R"(
    (func (export "run") (result i32)
      (try (result i32)
        (do
          (try
            (do (throw $with_vector_and_cell (v128.const i32x4 1 2 3 40) (call $cell (i32.const 2))))
            (catch_all (drop (call $capture (i32.const 0))) (call $churn) (rethrow 0)))
          (unreachable))
        (catch $with_vector_and_cell (call $sum))))
    (func $sum (param $vector v128) (param $cell (ref $cell)) (result i32)
      (call $churn)
      (i32.add (i32x4.extract_lane 3 (local.get $vector)) (call $value (local.get $cell)))))",
                42);
}

TEST_P(HeapGuestTest, AnExceptionInAPayloadSurvives) {
  expect_result(R"(
    (func $wrap (result exnref)
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (throw $with_exception (call $capture (i32.const 42))))
        (unreachable)))
    (func (export "run") (result i32)
      (local $outer exnref)
      (local.set $outer (call $wrap))
      (drop (call $capture (i32.const 0)))
      (call $churn)
      (call $open
        (block $caught (result exnref)
          (try_table (catch $with_exception $caught) (throw_ref (local.get $outer)))
          (unreachable)))))",
                42);
}

TEST_P(HeapGuestTest, MoreLocalsThanRegistersSurviveAHandler) {
  constexpr int count = 20;
  std::string locals;
  std::string assignments;
  std::string sum = "(i32.const 0)";
  for (int local = 0; local < count; ++local) {
    const std::string index = std::to_string(local);
    locals += "(local (ref null $cell))";
    assignments += "(local.set " + index + " (call $cell (i32.const " + index + ")))";
    sum += "(i32.add (call $value (local.get " + index + ")))";
  }
  expect_result("(func (export \"run\") (result i32)" + locals + "(try (do" + assignments +
                    "(call $throw (i32.const 0))) (catch_all (call $churn)))" + sum + ")",
                count * (count - 1) / 2);
}

TEST_P(HeapGuestTest, OperandsSurviveInEveryFrame) {
  expect_result(R"(
    (func $add (param $cell (ref $cell)) (param $sum i32) (result i32)
      (call $churn)
      (i32.add (call $value (local.get $cell)) (local.get $sum)))
    (func $sum (param $depth i32) (result i32)
      (if (i32.eqz (local.get $depth)) (then (return (i32.const 0))))
      (return_call $add
        (call $cell (local.get $depth))
        (call $sum (i32.sub (local.get $depth) (i32.const 1)))))
    (func (export "run") (result i32) (call $sum (i32.const 100))))",
                5050);
}

TEST_P(HeapGuestTest, OperandsSurviveTheAllocationThatTakesThem) {
  expect_result(R"(
    (func $next (param $cell (ref null $cell)) (result i32)
      (call $value (struct.get $cell $next (local.get $cell))))
    (func $second (param $cells (ref $cells)) (result i32)
      (call $value (array.get $cells (local.get $cells) (i32.const 1))))
    (func (export "run") (result i32)
      (call $next (struct.new $cell (i32.const 0) (call $cell (i32.const 1))))
      (i32.add (call $second (array.new $cells (call $cell (i32.const 20)) (i32.const 2))))
      (i32.add
        (call $second
          (array.new_fixed $cells 2 (call $cell (i32.const 0)) (call $cell (i32.const 300)))))))",
                321);
}

TEST_P(HeapGuestTest, ConstantExpressionsAndWhatTheyInitialiseAreRoots) {
  expect_result(R"(
    (global $global (ref $cells)
      (array.new_fixed $cells 2
        (struct.new $cell (i32.const 1) (ref.null $cell))
        (struct.new $cell (i32.const 0) (ref.null $cell))))
    (table $table 2 (ref null $cell))
    (elem (table $table) (i32.const 0) (ref null $cell)
      (item (struct.new $cell (i32.const 20) (ref.null $cell)))
      (item (struct.new $cell (i32.const 0) (ref.null $cell))))
    (elem $passive (ref null $cell) (item (struct.new $cell (i32.const 300) (ref.null $cell))))
    (func $first (param $cells (ref $cells)) (result i32)
      (call $value (array.get $cells (local.get $cells) (i32.const 0))))
    (func (export "run") (result i32)
      (call $churn)
      (call $first (global.get $global))
      (i32.add (call $value (table.get $table (i32.const 0))))
      (i32.add (call $first (array.new_elem $cells $passive (i32.const 0) (i32.const 1))))))",
                321);
}

TEST_P(HeapGuestTest, AListSurvivesAChangeOfTierInItsLoop) {
  const auto run = instantiate(store, R"(
    (func (export "run") (param $count i32) (result i32)
      (local $list (ref null $cell))
      (local $sum i32)
      (loop $build
        (local.set $list
          (struct.new $cell (call $open (call $capture (local.get $count))) (local.get $list)))
        (br_if $build (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
      (loop $add
        (local.set $sum (i32.add (local.get $sum) (call $value (local.get $list))))
        (br_if $add
          (i32.eqz (ref.is_null (local.tee $list (struct.get $cell $next (local.get $list)))))))
      (local.get $sum)))")
                       .func<int32_t(int32_t)>("run");
  EXPECT_EQ(run(1000), 500'500);
}

TEST_P(HeapGuestTest, TheHostKeepsObjectsAndExceptions) {
  const Instance instance = instantiate(store, R"(
    (export "cell" (func $cell))
    (export "value" (func $value))
    (export "throw" (func $throw))
    (export "open" (func $open))
    (export "churn" (func $churn)))");
  const Value cell = instance.func("cell").call({7}).front();
  const Result<> thrown = instance.func<void(int32_t)>("throw").try_call(8);
  const Result<> later = instance.func<void(int32_t)>("throw").try_call(0);
  store.collect_garbage();
  instance.func("churn").call();
  EXPECT_EQ(instance.func("value").call({cell}).front().i32(), 7);
  EXPECT_EQ(instance.func("open").call({Ref{*thrown.failure().exception()}}).front().i32(), 8);
}

TEST_P(HeapGuestTest, AFullHeapIsATrapThatNoHandlerSees) {
  Store small{engine, {.max_memory = 1 << 20}};
  const Instance instance = instantiate(small, R"(
    (global $list (mut (ref null $cell)) (ref.null $cell))
    (global $chain (mut exnref) (ref.null exn))
    (func (export "objects")
      (try
        (do
          (loop $again
            (global.set $list (struct.new $cell (i32.const 0) (global.get $list)))
            (br $again)))
        (catch_all)))
    (func (export "exceptions")
      (loop $again
        (global.set $chain
          (block $caught (result exnref)
            (try_table (catch_all_ref $caught) (throw $with_exception (global.get $chain)))
            (unreachable)))
        (br $again)))
    (func (export "array") (drop (array.new_default $cells (i32.const -1))))
    (func (export "recover") (result i32)
      (global.set $list (ref.null $cell))
      (global.set $chain (ref.null exn))
      (i32.const 1)))");
  for (const char* name : {"objects", "exceptions", "array"}) {
    EXPECT_EQ(trap_of(instance.func(name).try_call()), TrapKind::out_of_memory) << name;
    EXPECT_EQ(instance.func<int32_t()>("recover")(), 1);
    small.collect_garbage();
    // Nearly the whole budget is free again.
    EXPECT_TRUE(attempt([&] { return Table{small, {.min = 1 << 15}}; }).ok()) << name;
  }
}

TEST_P(HeapGuestTest, AConstantThatDoesNotFitIsATrap) {
  Store small{engine, {.max_memory = 1 << 20}};
  const Result<Instance> result = attempt([&] {
    return instantiate(small,
                       "(global (ref $cells) (array.new_default $cells (i32.const 200000)))");
  });
  EXPECT_EQ(trap_of(result), TrapKind::out_of_memory);
}

BACKSTOP_RUN_ON_EVERY_TIER(HeapGuestTest);

}  // namespace
}  // namespace backstop::test
