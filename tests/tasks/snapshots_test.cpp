// Linking once, snapshots, and the structs and arrays that they copy.

#include <backstop/linked_module.h>
#include <backstop/object.h>
#include <backstop/snapshot.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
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

constexpr uint64_t filled_size = 64 * page_size;
constexpr uint64_t system_page = 4096;
constexpr std::string_view filled_text = R"(
  (memory (export "memory") 64)
  (func (export "read") (param i32) (result i32) (i32.load8_u (local.get 0)))
)";

// The first half of its memory has `filling`, and the rest is zero.
Snapshot filled_with(const Engine& engine, uint8_t filling) {
  Store store{engine};
  const Instance instance = Linker{store}.instantiate(Module::from_text(engine, filled_text));
  std::ranges::fill(instance.memory().bytes().first(filled_size / 2), filling);
  return Snapshot{instance};
}

bool is_filled_with(const Memory& memory, uint8_t filling) {
  constexpr int64_t half = filled_size / 2;
  const auto bytes = memory.bytes();
  return bytes.size() == filled_size && std::ranges::count(bytes.first(half), filling) == half &&
         std::ranges::count(bytes.last(half), 0) == half;
}

// Says whether a new instance is as the snapshot was, and then writes to every `stride`th byte of
// it.
bool starts_clean(const Engine& engine, const Snapshot& snapshot, uint8_t filling,
                  uint64_t stride) {
  Store store{engine};
  const Memory memory = Linker{store}.restore(snapshot).memory();
  const bool is_clean = is_filled_with(memory, filling);
  for (uint64_t address = stride - 1; address < filled_size; address += stride) {
    memory.write<uint8_t>(address, 0xFF);
  }
  return is_clean;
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

TEST_P(Snapshots, EveryWriteIsUndoneHoweverManyAndScatteredTheyAre) {
  const Snapshot ones = filled_with(engine, 1);
  const Snapshot twos = filled_with(engine, 2);
  for (const uint64_t pages_apart : {1024, 100, 37, 16, 15, 4, 1, 512, 512}) {
    EXPECT_TRUE(starts_clean(engine, ones, 1, pages_apart * system_page)) << pages_apart;
    EXPECT_TRUE(starts_clean(engine, twos, 2, pages_apart * system_page)) << pages_apart;
  }
}

TEST_P(Snapshots, WhatOneInstanceHasGrownIsOutOfBoundsForTheNext) {
  const Snapshot snapshot = filled_with(engine, 1);
  for (int request = 0; request < 4; ++request) {
    Store own{engine};
    const Instance instance = Linker{own}.restore(snapshot);
    const auto read = instance.func<int32_t(int32_t)>("read");
    EXPECT_ERROR(Trap, read(filled_size), "out of bounds");
    ASSERT_TRUE(instance.memory().grow(1));
    EXPECT_EQ(read(filled_size), 0);
    instance.memory().write<uint8_t>(filled_size, 0xFF);
  }
}

TEST_P(Snapshots, AChildOfForkUndoesItsOwnWrites) {
  const Snapshot snapshot = filled_with(engine, 1);
  ASSERT_TRUE(starts_clean(engine, snapshot, 1, filled_size));
  const pid_t child = fork();
  if (child == 0) {
    constexpr uint64_t other_stride = 100 * system_page;
    _exit(starts_clean(engine, snapshot, 1, other_stride) &&
                  starts_clean(engine, snapshot, 1, filled_size)
              ? 0
              : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_P(Snapshots, AMemoryThatAnotherSnapshotHasOverwrittenIsNotTakenForTheFirsts) {
  const Module importer = Module::from_text(engine, R"((import "other" "memory" (memory 64)))");
  const Memory imported{store, {.min = 64}};
  std::ranges::fill(imported.bytes(), 2);
  linker.define("other", "memory", imported);
  const Snapshot twos{linker.instantiate(importer)};
  const Snapshot ones = filled_with(engine, 1);
  {
    Store own{engine};
    Linker both{own};
    const Memory memory = both.restore(ones).memory();
    both.define("other", "memory", memory);
    both.restore(twos);
    EXPECT_EQ(memory.read<uint8_t>(0), 2);
  }
  EXPECT_TRUE(starts_clean(engine, ones, 1, filled_size));
}

TEST_P(Snapshots, AnInstanceOutlivesIt) {
  const Memory memory = linker.restore(filled_with(engine, 1)).memory();
  EXPECT_TRUE(is_filled_with(memory, 1));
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
