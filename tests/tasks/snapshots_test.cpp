// Linking once, snapshots, and the structs and arrays that they copy.

#include <backstop/linked_module.h>
#include <backstop/object.h>
#include <backstop/snapshot.h>

#include <future>

#include "tests/api/fixture.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

constexpr std::string_view counter_text = R"(
  (import "host" "step" (func $step (result i32)))
  (type $read (func (result i32)))
  (memory (export "memory") 1)
  (table $table (export "table") 2 funcref)
  (global $starts (export "starts") (mut i32) (i32.const 0))
  (data (i32.const 0) "\01")
  (elem declare func $read $step)

  (func $start (global.set $starts (i32.add (global.get $starts) (i32.const 1))))
  (start $start)
  (func $read (type $read) (i32.load (i32.const 0x10000)))

  (func (export "prepare")
    (drop (memory.grow (i32.const 1)))
    (i32.store (i32.const 0) (i32.const 0))
    (i32.store (i32.const 0x10000) (i32.const 40))
    (table.set $table (i32.const 0) (ref.func $read))
    (table.set $table (i32.const 1) (ref.func $step)))

  (func (export "next") (result i32)
    (i32.store (i32.const 0x10000) (i32.add
      (call_indirect (type $read) (i32.const 0))
      (call_indirect (type $read) (i32.const 1))))
    (call $read))
)";

Definitions stepping_by(int32_t step) {
  Definitions definitions;
  definitions.define("host", "step", [step] { return step; });
  return definitions;
}

int32_t next(const Instance& counter) {
  return counter.func<int32_t()>("next")();
}

Snapshot prepared_counter(const Engine& engine) {
  Store store{engine};
  const Instance counter =
      LinkedModule{Module::from_text(engine, counter_text), stepping_by(1)}.instantiate(store);
  counter.func("prepare").call();
  const Snapshot snapshot{counter};
  EXPECT_EQ(next(counter), 41);
  return snapshot;
}

BACKSTOP_SUITE_ON_EVERY_TIER(Snapshots);

TEST_P(Snapshots, EachInstanceStartsFromItWithItsOwnImports) {
  const Snapshot snapshot = prepared_counter(engine);
  const Instance by_two = LinkedModule{snapshot, stepping_by(2)}.instantiate(store);
  stepping_by(5).add_to(linker);
  const Instance by_five = linker.restore(snapshot);

  EXPECT_EQ(next(by_two), 42);
  EXPECT_EQ(next(by_five), 45);
  EXPECT_EQ(next(by_two), 44);
  EXPECT_EQ(by_two.global("starts").get(), Value{1});
  EXPECT_EQ(by_two.memory().read<int32_t>(0), 0);
  EXPECT_EQ(by_two.memory().grow(1), 2U);
  EXPECT_EQ(by_two.memory().read<int32_t>(2 * page_size), 0);
}

TEST_P(Snapshots, NothingOfOneInstanceReachesTheNext) {
  const LinkedModule linked{prepared_counter(engine), stepping_by(1)};
  const auto serve = [&] {
    for (int request = 0; request < 50; ++request) {
      Store own{engine};
      const Instance counter = linked.instantiate(own);
      EXPECT_EQ(next(counter), 41);
      EXPECT_EQ(counter.memory().grow(1), 2U);
      EXPECT_EQ(std::ranges::count(counter.memory().bytes(), 0), 3 * page_size - 1);
      std::ranges::fill(counter.memory().bytes(), 0xFF);
    }
    Store own{engine};
    const Memory plain{own, {.min = 3}};
    EXPECT_EQ(std::ranges::count(plain.bytes(), 0), 3 * page_size);
  };
  std::future<void> other = std::async(std::launch::async, serve);
  serve();
  other.get();
}

TEST_P(Snapshots, AnInstanceCountsAgainstTheLimitOfItsStore) {
  Store small{engine, {.max_memory = page_size + page_size / 2}};
  const LinkedModule linked{prepared_counter(engine), stepping_by(1)};
  EXPECT_THROW(linked.instantiate(small), ResourceError);
}

TEST_P(Snapshots, LinkingFailsOnceAndForAll) {
  const Module module = Module::from_text(engine, counter_text);
  EXPECT_ERROR(LinkError, LinkedModule(module, Definitions{}), "host.step");
  Definitions wrong;
  wrong.define("host", "step", [] {});
  EXPECT_ERROR(LinkError, LinkedModule(module, wrong), "host.step");
}

TEST_P(Snapshots, WhatBelongsToAStoreIsRefused) {
  stepping_by(1).add_to(linker);
  const Instance counter = instantiate(counter_text);
  counter.table("table").set(0, Func{store, [] {}});
  EXPECT_ERROR(UsageError, Snapshot{counter}, "function");
  EXPECT_ERROR(UsageError, Snapshot{instantiate("(memory 1 1 shared)")}, "shared");
}

constexpr std::string_view ring_text = R"((module
  (type $bytes (array (mut i8)))
  (type $node (struct (field (mut (ref null $node))) (field (ref $bytes)) (field (mut f64))))
  (global $ring (export "ring") (mut (ref null $node)) (ref.null $node))
  (func $close
    (global.set $ring (struct.new $node
      (ref.null $node) (array.new $bytes (i32.const 200) (i32.const 3)) (f64.const 1.5)))
    (struct.set $node 0 (global.get $ring) (global.get $ring)))
  (start $close)
  (func (export "weight") (result f64) (struct.get $node 2 (global.get $ring)))))";

TEST_P(Snapshots, TheHostReadsAndWritesFieldsAndElements) {
  BACKSTOP_REQUIRE_GC_TEXT();
  const Instance guest = linker.instantiate(Module::from_bytes(engine, gc_wat_to_wasm(ring_text)));
  const Struct node{guest.global("ring").get().ref()};
  const Array bytes{node.get(1).ref()};
  EXPECT_EQ(node.size(), 3U);
  EXPECT_EQ(node.get(0).ref(), node.ref());
  EXPECT_EQ(bytes.element_type(), (FieldType{ValueType::i32, 8, true}));
  EXPECT_EQ(bytes.get(2), Value{200});

  node.set(2, 2.5);
  bytes.set(0, 0x1FF);
  EXPECT_EQ(guest.func<double()>("weight")(), 2.5);
  EXPECT_EQ(bytes.get(0), Value{0xFF});
  EXPECT_EQ(bytes.get(1), Value{200});

  EXPECT_THROW(node.set(1, bytes.ref()), UsageError);
  EXPECT_THROW(node.set(0, bytes.ref()), UsageError);
  EXPECT_THROW(node.set(2, 1), UsageError);
  EXPECT_THROW(static_cast<void>(node.get(3)), UsageError);
  EXPECT_THROW(static_cast<void>(bytes.get(3)), Trap);
  EXPECT_THROW(Array{node.ref()}, UsageError);
}

TEST_P(Snapshots, ObjectsAreCopiedWithTheirCycles) {
  BACKSTOP_REQUIRE_GC_TEXT();
  const Instance guest = linker.instantiate(Module::from_bytes(engine, gc_wat_to_wasm(ring_text)));
  const Snapshot snapshot{guest};
  Struct{guest.global("ring").get().ref()}.set(2, 9.0);

  Store collecting{engine, {.collect_at_every_allocation = true}};
  const Instance copy = Linker{collecting}.restore(snapshot);
  const Struct node{copy.global("ring").get().ref()};
  EXPECT_EQ(node.get(0).ref(), node.ref());
  EXPECT_EQ(Array{node.get(1).ref()}.get(1), Value{200});
  EXPECT_EQ(copy.func<double()>("weight")(), 1.5);
}

}  // namespace
}  // namespace backstop::test
