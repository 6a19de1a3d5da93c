// Calls in both directions, and the values and entities that they use.
#include <algorithm>
#include <any>
#include <bit>
#include <iterator>
#include <memory>
#include <thread>
#include <tuple>

#include "tests/api/fixture.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;

BACKSTOP_SUITE_ON_EVERY_TIER(Calls);

constexpr std::string_view adder = R"(
  (module
    (memory (export "memory") 1)
    (func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1))))
)";

TEST_P(Calls, TypedAndDynamic) {
  const Instance instance = instantiate(adder);
  EXPECT_EQ(instance.func<int32_t(int32_t, int32_t)>("add")(2, -5), -3);
  EXPECT_EQ(instance.func<uint32_t(uint32_t, uint32_t)>("add").try_call(~0U, 3).value(), 2U);
  EXPECT_THAT(instance.func("add").call({40, 2}), ElementsAre(Value{42}));
}

TEST_P(Calls, EveryTypeGoesThroughGuestAndHostUnchanged) {
  using All = std::tuple<ExternRef, double, V128, float, int64_t, int32_t>;
  linker.define("host", "reverse",
                [](int32_t a, int64_t b, float c, V128 d, double e, const ExternRef& f) {
                  return All{f, e, d, c, b, a};
                });
  const Func func = instantiate(R"(
    (module
      (type $t (func (param i32 i64 f32 v128 f64 externref) (result externref f64 v128 f32 i64 i32)))
      (import "host" "reverse" (func $reverse (type $t)))
      (func (export "f") (type $t)
        (call $reverse
          (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5))))
  )")
                        .func("f");
  const Ref host = Ref::host(store, 7);
  const V128 vector{1, ~uint64_t{0}};
  const int64_t wide = int64_t{-1} << 40;
  const auto signalling_nan = std::bit_cast<float>(0x7fa00001U);

  const auto typed = func.typed<All(int32_t, int64_t, float, V128, double, ExternRef)>();
  EXPECT_TRUE(typed(-1, wide, 0.5F, vector, 2.5, host) == All(host, 2.5, vector, 0.5F, wide, -1));
  EXPECT_THAT(func.call({-1, wide, signalling_nan, vector, -0.0, host}),
              ElementsAre(host, -0.0, vector, signalling_nan, wide, -1));
}

TEST_P(Calls, WrongNamesTypesAndArgumentsAreReported) {
  const Instance instance = instantiate(adder);
  const Func add = instance.func("add");
  EXPECT_FALSE(instance.find("sub"));
  EXPECT_ERROR(UsageError, instance.func("sub"), "no export \"sub\"");
  EXPECT_ERROR(UsageError, instance.func("memory"), "is (memory 1), not a function");
  EXPECT_ERROR(UsageError, add.typed<void(float)>(),
               "(func (param i32 i32) (result i32)), not (func (param f32))");
  EXPECT_ERROR(UsageError, add.call({1}), "expected 2 arguments, but got 1");
  EXPECT_EQ(add.try_call({1, 2.0}).failure().message(), "argument 2: expected i32, but got f64");
  EXPECT_ERROR(UsageError, Value{1}.f64(), "expected f64, but the value is i32");
}

TEST_P(Calls, DynamicHostFunctionsHaveTheirResultsChecked) {
  const Func echo{store, FuncType{{ValueType::i32}, {ValueType::i32, ValueType::f64}},
                  [](Caller&, std::span<const Value> args, std::span<Value> results) -> Result<> {
                    results[0] = args[0].i32() < 0 ? Value{0.5} : args[0];
                    return {};
                  }};
  EXPECT_THAT(echo.call({3}), ElementsAre(3, 0.0));
  EXPECT_ERROR(UsageError, echo.call({-3}), "result 1: expected i32, but got f64");
}

TEST_P(Calls, CallerGivesInstanceMemoryAndBacktrace) {
  std::string text;
  std::vector<std::string> frames;
  const Func probe{store, [&](Caller& caller, uint32_t address) {
                     text = caller.memory().c_string(address);
                     frames = names_in(caller.backtrace());
                     EXPECT_EQ(&caller.store(), &store);
                     return caller.instance().global("answer").get().i32();
                   }};
  linker.define("host", "probe", probe);
  const auto outer = instantiate(R"(
    (module
      (import "host" "probe" (func $probe (param i32) (result i32)))
      (memory 1)
      (data (i32.const 8) "hello")
      (data (i32.const 65535) "x")
      (global (export "answer") i32 (i32.const 42))
      (func $inner (param i32) (result i32) (call $probe (local.get 0)))
      (func $outer (export "outer") (param i32) (result i32) (call $inner (local.get 0))))
  )")
                         .func<int32_t(uint32_t)>("outer");

  EXPECT_EQ(outer(8), 42);
  EXPECT_EQ(text, "hello");
  EXPECT_THAT(frames, ElementsAre("inner", "outer"));
  EXPECT_EQ(trap_of(outer.try_call(65535)).kind(), TrapKind::memory_out_of_bounds);
  EXPECT_ERROR(Trap, probe.call({8}), "its caller has none");
}

TEST_P(Calls, NestUntilTheStackIsUsedUp) {
  linker.define("host", "down", [](Caller& caller, int32_t depth) {
    return depth == 0 ? 0 : caller.instance().func<int32_t(int32_t)>("down").try_call(depth - 1);
  });
  const auto down = instantiate(R"(
    (module
      (import "host" "down" (func $down (param i32) (result i32)))
      (func (export "down") (param i32) (result i32)
        (i32.add (call $down (local.get 0)) (i32.const 1))))
  )")
                        .func<int32_t(int32_t)>("down");
  EXPECT_EQ(down(500), 501);
  EXPECT_EQ(trap_of(down.try_call(-1)).kind(), TrapKind::stack_exhausted);
  EXPECT_EQ(down(3), 4);
}

TEST_P(Calls, ThreadsShareAnEngineAndAModule) {
  const Module module = Module::from_text(engine, adder);
  std::vector<int32_t> sums(4);
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (int32_t& sum : sums) {
    threads.emplace_back([&] {
      Store own{engine};
      const auto add = Linker{own}.instantiate(module).func<int32_t(int32_t, int32_t)>("add");
      for (int32_t i = 1; i <= 20'000; ++i) {
        sum = add(sum, i);
      }
    });
  }
  threads.clear();
  EXPECT_THAT(sums, testing::Each(200'010'000));
}

BACKSTOP_SUITE_ON_EVERY_TIER(Entities);

TEST_P(Entities, MemoryViewsAreChecked) {
  for (const AddressType address : {AddressType::i32, AddressType::i64}) {
    const Memory memory{store, {.min = 1, .max = 2, .address = address}};
    memory.write<uint32_t>(page_size - 5, 0x00636261);
    EXPECT_EQ(memory.read<uint16_t>(page_size - 4), 0x6362);
    EXPECT_EQ(memory.string(page_size - 5, 2), "ab");
    EXPECT_TRUE(memory.bytes(page_size, 0).empty());
    EXPECT_FALSE(memory.try_bytes(page_size, 1));
    EXPECT_FALSE(memory.try_bytes(2, ~uint64_t{0}));
    EXPECT_ERROR(Trap, memory.read<uint32_t>(page_size - 3), "out of bounds");
    EXPECT_ERROR(Trap, memory.c_string(~uint64_t{0}), "out of bounds");

    const std::string_view before = memory.c_string(page_size - 5);
    EXPECT_EQ(memory.grow(1), 1U);
    EXPECT_EQ(memory.grow(1), std::nullopt);
    EXPECT_EQ(before, "abc");
    EXPECT_TRUE(memory.type() == (MemoryType{2, 2, address}));
  }
  EXPECT_ERROR(UsageError, Memory(store, {.min = 2, .max = 1}), "impossible limits");
  EXPECT_ERROR(UsageError, Memory(store, {.min = 65537}), "impossible limits");
}

TEST_P(Entities, GuestSeesTheHostsTableGlobalAndMemory) {
  const Table table{store, {.min = 1}};
  const Global global{store, {ValueType::i32, true}, 5};
  const Memory memory{store, {.min = 1, .address = AddressType::i64}};
  linker.define("host", "table", table);
  linker.define("host", "global", global);
  linker.define("host", "memory", memory);
  const auto step = instantiate(R"(
    (module
      (import "host" "table" (table 1 funcref))
      (import "host" "global" (global (mut i32)))
      (import "host" "memory" (memory i64 1))
      (func (export "step") (param i32)
        (global.set 0 (call_indirect (param i32) (result i32) (global.get 0) (local.get 0)))
        (i32.store (i64.const 4) (global.get 0))))
  )")
                        .func<void(int32_t)>("step");

  const Func twice{store, [](int32_t value) { return 2 * value; }};
  EXPECT_EQ(table.grow(1, twice), 1U);
  global.set(21);
  step(1);
  EXPECT_EQ(global.get().i32(), 42);
  EXPECT_EQ(memory.read<int32_t>(4), 42);
  EXPECT_TRUE(table.get(1).as_func() == twice);
  EXPECT_EQ(trap_of(step.try_call(0)).kind(), TrapKind::uninitialized_element);
  EXPECT_ERROR(Trap, table.get(2), "out of bounds");
  EXPECT_ERROR(UsageError, table.set(0, Ref::host(store, 1)), "expected funcref, but got ref.host");
  EXPECT_ERROR(UsageError, global.set(1.0F), "expected i32, but got f32");
  EXPECT_ERROR(UsageError, Global(store, {}, 1).set(2), "immutable");
}

TEST_P(Entities, HostValuesLiveWhileHostOrGuestHoldsThem) {
  const Global kept = instantiate(R"(
    (module (global (export "kept") (mut externref) (ref.null extern)))
  )")
                          .global("kept");
  const auto token = std::make_shared<int>(7);
  constexpr long count = 100;
  std::vector<Ref> refs;
  refs.reserve(count);
  for (long i = 0; i < count; ++i) {
    refs.push_back(Ref::host(store, token));
  }
  kept.set(refs[count / 2]);
  store.collect_garbage();
  EXPECT_EQ(token.use_count(), count + 1);

  refs.clear();
  store.collect_garbage();
  // A stale word on the stack may keep a few more.
  EXPECT_LT(token.use_count(), count / 10);
  EXPECT_EQ(*std::any_cast<std::shared_ptr<int>>(kept.get().ref().as_host()), 7);
}

TEST_P(Entities, AReferenceThatWasMovedFromStillHoldsItsObject) {
  const auto token = std::make_shared<int>();
  std::vector<Ref> sources(100);
  std::generate(sources.begin(), sources.end(), [&] { return Ref::host(store, token); });
  std::vector<Ref> targets{std::make_move_iterator(sources.begin()),
                           std::make_move_iterator(sources.end())};
  targets.clear();
  store.collect_garbage();
  EXPECT_EQ(token.use_count(), 101);
}

TEST_P(Entities, GcReferencesKeepTheirKindsAndTypes) {
  BACKSTOP_REQUIRE_GC_TEXT();
  const Instance instance = linker.instantiate(Module::from_bytes(engine, gc_wat_to_wasm(R"(
    (module
      (type $point (struct (field i32)))
      (type $bytes (array i8))
      (func (export "point") (result (ref $point)) (struct.new $point (i32.const 9)))
      (func (export "bytes") (result anyref) (array.new_default $bytes (i32.const 3)))
      (func (export "x") (param (ref $point)) (result i32) (struct.get $point 0 (local.get 0)))
      (func (export "same") (param i31ref) (result i31ref) (local.get 0)))
  )")));
  const AnyRef point = instance.func<AnyRef()>("point")();
  const AnyRef bytes = instance.func<AnyRef()>("bytes")();
  const Func x = instance.func("x");
  store.collect_garbage();
  EXPECT_EQ(point.kind(), RefKind::structure);
  EXPECT_EQ(bytes.kind(), RefKind::array);
  EXPECT_THAT(x.call({point}), ElementsAre(9));
  EXPECT_ERROR(UsageError, x.call({bytes}), "but got ref.array");
  EXPECT_ERROR(UsageError, x.call({Ref{}}), "but got null");
  EXPECT_ERROR(UsageError, x.typed<int32_t(AnyRef)>(), "(ref $type)");
  EXPECT_EQ(instance.func("same").call({Ref::i31(-4)})[0].ref().as_i31(), -4);
}

}  // namespace
}  // namespace backstop::test
