// Collections of young objects alone, and the allocation that compiled code does in line. A store
// that collects at every allocation shows little of either.
#include <backstop/object.h>

#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

// Every tenth of the 100,000 places in $far and $holders is used.
constexpr int32_t place_count = 100'000;
constexpr int32_t place_step = 10;

constexpr std::string_view prelude = R"(
  (type $cell (struct (field $value i32)))
  (type $holder (struct (field $cell (mut anyref))))
  (type $references (array (mut anyref)))
  (type $bytes (array (mut i8)))
  ;; With so much alive, the next few collections are of the young alone.
  (global $ballast (ref $bytes) (array.new_default $bytes (i32.const 30000000)))
  (global $far (export "far") (ref $references) (array.new_default $references (i32.const 100000)))
  (global $holders (ref $references) (array.new_default $references (i32.const 100000)))
  (func $cell (export "cell") (param $value i32) (result anyref)
    (struct.new $cell (local.get $value)))
  (func $holder (param $place i32) (result (ref $holder))
    (ref.cast (ref $holder) (array.get $references (global.get $holders) (local.get $place))))
  (func (export "make_holders") (local $place i32)
    (loop $next
      (array.set $references (global.get $holders) (local.get $place) (struct.new_default $holder))
      (local.set $place (i32.add (local.get $place) (i32.const 1)))
      (br_if $next (i32.lt_u (local.get $place) (i32.const 100000)))))
  ;; Overwrites any cell that has been freed.
  (func (export "churn") (local $count i32)
    (loop $next
      (drop (call $cell (i32.const -1)))
      (local.set $count (i32.add (local.get $count) (i32.const 1)))
      (br_if $next (i32.lt_u (local.get $count) (i32.const 300000)))))
  (func (export "in_far") (param $place i32) (result i32)
    (struct.get $cell $value
      (ref.cast (ref $cell) (array.get $references (global.get $far) (local.get $place)))))
  (func (export "in_holder") (param $place i32) (result i32)
    (struct.get $cell $value
      (ref.cast (ref $cell) (struct.get $holder $cell (call $holder (local.get $place))))))
)";

class GenerationsTest : public TierTest {
 protected:
  void SetUp() override { BACKSTOP_REQUIRE_GC_TEXT(); }

  // Everything that it holds is old.
  Instance instantiate(const std::string& fields) {
    const std::string text = "(module" + std::string{prelude} + fields + ")";
    Instance instance = Linker{store}.instantiate(load_gc(text));
    instance.func<void()>("make_holders")();
    store.collect_garbage();
    return instance;
  }

  // `write` puts a new cell with the number of a place where the function `reader` finds it.
  template <typename Write>
  static void expect_cells_to_survive(const Instance& instance, const char* reader, Write write) {
    for (int32_t place = 0; place < place_count; place += place_step) {
      write(place);
    }
    instance.func<void()>("churn")();
    const auto read = instance.func<int32_t(int32_t)>(reader);
    for (int32_t place = 0; place < place_count; place += place_step) {
      ASSERT_EQ(read(place), place);
    }
  }

  void expect_cells_to_survive(const char* reader, const std::string& write) {
    const Instance instance =
        instantiate("(func (export \"write\") (param $place i32)" + write + ")");
    expect_cells_to_survive(instance, reader, instance.func<void(int32_t)>("write"));
  }

  Store store{engine};
};

TEST_P(GenerationsTest, StructSetKeepsAYoungObject) {
  expect_cells_to_survive("in_holder", R"(
    (struct.set $holder $cell (call $holder (local.get $place)) (call $cell (local.get $place))))");
}

TEST_P(GenerationsTest, ArraySetKeepsAYoungObject) {
  expect_cells_to_survive("in_far", R"(
    (array.set $references (global.get $far) (local.get $place) (call $cell (local.get $place))))");
}

TEST_P(GenerationsTest, ArrayFillKeepsAYoungObject) {
  expect_cells_to_survive("in_far", R"(
    (array.fill $references (global.get $far) (local.get $place) (call $cell (local.get $place))
      (i32.const 10)))");
}

TEST_P(GenerationsTest, ArrayCopyKeepsAYoungObject) {
  expect_cells_to_survive("in_far", R"(
    (array.copy $references $references (global.get $far) (local.get $place)
      (array.new_fixed $references 1 (call $cell (local.get $place))) (i32.const 0) (i32.const 1)))");
}

TEST_P(GenerationsTest, TheHostsWriteKeepsAYoungObject) {
  const Instance instance = instantiate("");
  const Array far{instance.global("far").get().ref()};
  expect_cells_to_survive(instance, "in_far", [&](int32_t place) {
    far.set(static_cast<uint32_t>(place), instance.func("cell").call({place}).front());
  });
}

// Each array is filled once it has been checked, so later ones get cells that are not zero, and
// would clear the one before them if they could.
TEST_P(GenerationsTest, SmallArraysStartAsZerosAndLeaveTheirNeighboursAlone) {
  const Instance instance = instantiate(R"(
    (func $sum (param $array (ref $bytes)) (result i32) (local $index i32) (local $sum i32)
      (loop $next
        (if (i32.lt_u (local.get $index) (array.len (local.get $array)))
          (then
            (local.set $sum
              (i32.add (local.get $sum) (array.get_u $bytes (local.get $array) (local.get $index))))
            (local.set $index (i32.add (local.get $index) (i32.const 1)))
            (br $next))))
      (local.get $sum))
    (func $is_spoilt (param $kept anyref) (result i32) (local $array (ref $bytes))
      (if (ref.is_null (local.get $kept)) (then (return (i32.const 0))))
      (local.set $array (ref.cast (ref $bytes) (local.get $kept)))
      (i32.ne (call $sum (local.get $array)) (array.len (local.get $array))))
    ;; One array in 7 is kept for a while, so that others are made in the gaps between those.
    (func (export "count_faults") (result i32)
      (local $count i32) (local $length i32) (local $place i32) (local $faults i32)
      (local $array (ref $bytes))
      (loop $next
        (local.set $length (i32.rem_u (local.get $count) (i32.const 59)))
        (local.set $array (array.new_default $bytes (local.get $length)))
        (local.set $faults (i32.add (local.get $faults) (call $sum (local.get $array))))
        (array.fill $bytes (local.get $array) (i32.const 0) (i32.const 1) (local.get $length))
        (if (i32.eqz (i32.rem_u (local.get $count) (i32.const 7)))
          (then
            (local.set $place (i32.rem_u (local.get $count) (i32.const 15000)))
            (local.set $faults
              (i32.add (local.get $faults)
                (call $is_spoilt (array.get $references (global.get $far) (local.get $place)))))
            (array.set $references (global.get $far) (local.get $place) (local.get $array))))
        (local.set $count (i32.add (local.get $count) (i32.const 1)))
        (br_if $next (i32.lt_u (local.get $count) (i32.const 200000))))
      (local.get $faults)))");
  EXPECT_EQ(instance.func<int32_t()>("count_faults")(), 0);
}

BACKSTOP_RUN_ON_EVERY_TIER(GenerationsTest);

}  // namespace
}  // namespace backstop::test
