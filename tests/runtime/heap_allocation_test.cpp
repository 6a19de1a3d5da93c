// The heap by itself, with hand-made types and no guest code.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <thread>
#include <vector>

#include "runtime/exec/host_entry.h"
#include "runtime/store/block_space.h"
#include "runtime/store/fields.h"
#include "runtime/store/store.h"
#include "runtime/unwind/propagation.h"

namespace backstop::rt {
namespace {

constexpr uint64_t mebibyte = 1 << 20;
constexpr ValueType anyref_type = ValueType::reference(AbstractType::any, true);

DefinedType array_of(ValueType type, Packing packing, uint8_t size) {
  DefinedType array;
  array.kind = TypeKind::array;
  array.fields = {{type, packing, true, size, sizeof(Array)}};
  array.object_size = sizeof(Array);
  return array;
}

DefinedType struct_of(const std::vector<ValueType>& words) {
  DefinedType structure;
  structure.kind = TypeKind::struct_;
  structure.object_size = sizeof(Object);
  for (const ValueType type : words) {
    structure.fields.push_back({type, Packing::none, true, sizeof(Slot), structure.object_size});
    structure.object_size += sizeof(Slot);
  }
  return structure;
}

std::span<Reference> references(const Array& array) {
  return {reinterpret_cast<Reference*>(element_address(array, 0)), array.length};
}

std::span<std::byte> bytes(const Array& array) {
  return {element_address(array, 0), array.length};
}

bool holds_only(const Array& array, std::byte value) {
  return std::ranges::all_of(bytes(array), [&](std::byte each) { return each == value; });
}

class HeapTest : public testing::Test {
 protected:
  const DefinedType bytes_type = array_of(i32_type, Packing::i8, 1);
  const DefinedType references_type = array_of(anyref_type, Packing::none, sizeof(Reference));
  const DefinedType link_type = struct_of({anyref_type});
};

TEST(SizeClasses, HoldEverySizeWithLittleWaste) {
  for (uint32_t size = size_classes::smallest; size <= size_classes::largest; ++size) {
    const size_classes::SizeClass size_class = size_classes::of(size);
    ASSERT_LT(size_class.index, size_classes::count);
    ASSERT_GE(size_class.cell_size, size);
    ASSERT_LT(size_class.cell_size - size, std::max(size_classes::granule, size / 4));
  }
}

TEST(CellBitmap, FindsRunsAcrossWords) {
  CellBitmap bits;
  bits.flip(60, 200);
  EXPECT_EQ(bits.count(), 140U);
  EXPECT_EQ(bits.find(true, 0, CellBitmap::capacity), 60U);
  EXPECT_EQ(bits.find(false, 60, CellBitmap::capacity), 200U);
  EXPECT_EQ(bits.find(false, 60, 150), 150U);
  EXPECT_EQ(bits.find(true, 200, CellBitmap::capacity), CellBitmap::capacity);
}

TEST(BlockSpace, FindsACellFromItsFirstAndLastByteAndNoFreeCell) {
  for (uint32_t size = size_classes::smallest; size <= size_classes::largest;
       size = size_classes::next_size(size)) {
    Budget budget{std::make_shared<MemoryLimit>(mebibyte)};
    Context context{};
    BlockSpace space{context, budget};
    const Heap::Run run = space.claim_run(size_classes::of(size));
    std::byte* const last = run.end - size;
    space.unclaim({last, run.end});
    const auto mark = [&](const std::byte* address) -> const void* {
      return space.mark(reinterpret_cast<uintptr_t>(address));
    };
    for (const uint32_t offset : {0U, size - 1}) {
      for (const std::byte* cell = run.next; cell != last; cell += size) {
        ASSERT_EQ(mark(cell + offset), cell) << size;
      }
      ASSERT_EQ(mark(last + offset), nullptr) << size;
      ASSERT_EQ(mark(run.end), nullptr) << size;
      space.clear_marks();
    }
  }
}

TEST_F(HeapTest, ReusedCellsAreZero) {
  Store store;
  for (const uint32_t length : {0U, 1U, 8U, 9U, 16U, 17U, 500U, 8176U, 8177U, 100'000U}) {
    for (int round = 0; round < 3; ++round) {
      const Array& array = *store.heap().new_array(bytes_type, length);
      ASSERT_EQ(array.length, length);
      ASSERT_TRUE(holds_only(array, std::byte{0})) << length;
      std::ranges::fill(bytes(array), std::byte{0xFF});
      // Unlike `collect`, a collection that comes by itself keeps the pages that it frees.
      for (const uint64_t before = store.heap().collections();
           store.heap().collections() == before;) {
        std::ranges::fill(bytes(*store.heap().new_array(bytes_type, 4000)), std::byte{0xFF});
      }
    }
  }
}

TEST_F(HeapTest, AnObjectLivesAsLongAsItsRoot) {
  Store store;
  Root root = store.heap().root(reference_to(store.heap().new_array(bytes_type, 48)));
  store.heap().new_array(bytes_type, 48);
  store.heap().collect();
  EXPECT_EQ(store.heap().live_bytes(), 64U);
  root.reset();
  store.heap().collect();
  EXPECT_EQ(store.heap().live_bytes(), 0U);
  EXPECT_EQ(store.budget().used(), 0U);
}

TEST_F(HeapTest, GlobalsAndTablesAreRootsAndNumbersAreNot) {
  Store store;
  const auto make = [&] { return reference_to(store.heap().new_array(bytes_type, 48)); };
  const Slot in_global = raw(make());
  const Slot as_number = raw(make());
  store.add_global({anyref_type, true}, {&in_global, 1});
  store.add_global({i64_type, true}, {&as_number, 1});
  store.add_table({.size = {3, {}}, .element_type = anyref_type}, make());
  store.heap().collect();
  EXPECT_EQ(store.heap().live_bytes(), 2 * 64U);
}

TEST_F(HeapTest, AnInteriorPointerKeepsItsObject) {
  Store store{{.collect_at_every_allocation = true}};
  Context& context = store.context();
  const auto make = [&](uint32_t length) -> const Array& {
    const Array& array = *store.heap().new_array(bytes_type, length);
    std::ranges::fill(bytes(array), std::byte{7});
    return array;
  };
  const auto last_byte = [](const Array& array) {
    return reinterpret_cast<Slot>(&bytes(array).back());
  };
  // No HostEntry is held, so the references in this frame do not count.
  const Array& small = make(100);
  context.transfer.back() = last_byte(small);
  const Array& large = make(100'000);
  *context.stack.slot_top++ = last_byte(large);
  const std::span<std::byte> unreferenced = bytes(make(200));
  make(1);
  EXPECT_TRUE(holds_only(small, std::byte{7}));
  EXPECT_TRUE(holds_only(large, std::byte{7}));
  EXPECT_NE(unreferenced.back(), std::byte{7});
}

TEST_F(HeapTest, TheNativeStackCountsBelowAHostEntry) {
  Store store{{.collect_at_every_allocation = true}};
  const HostEntry entry{store.context()};
  const Array* const volatile array = store.heap().new_array(bytes_type, 100);
  store.heap().new_array(bytes_type, 1);
  EXPECT_TRUE(holds_only(*array, std::byte{0}));
}

// AddressSanitizer moves such a local to a frame of its own making, away from the stack.
TEST_F(HeapTest, ALocalWhoseAddressIsTakenCounts) {
  Store store{{.collect_at_every_allocation = true}};
  const HostEntry entry{store.context()};
  std::array<const Array*, 100> arrays{};
  for (const Array*& array : arrays) {
    array = store.heap().new_array(bytes_type, 48);
  }
  store.heap().collect();
  EXPECT_EQ(store.heap().live_bytes(), arrays.size() * 64);
  EXPECT_THAT(arrays, testing::Each(testing::NotNull()));
}

TEST_F(HeapTest, AHostValueIsNoLeakWhenTheProcessEndsBeforeItsStore) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_with_a_live_store = [] {
    Store store;
    // The thread takes with it every copy of the pointer but the one in the heap.
    std::thread{[&] { store.heap().new_host_value(std::vector<int>(100)); }}.join();
    std::exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(exit_with_a_live_store(), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

TEST_F(HeapTest, DoesNotCollectFromAnotherStackThanTheEntrys) {
  Store store{{.collect_at_every_allocation = true}};
  const HostEntry entry{store.context()};
  std::thread{[&] {
    EXPECT_NE(store.heap().new_array(bytes_type, 1), nullptr);
    store.heap().collect();
  }}.join();
  EXPECT_EQ(store.heap().collections(), 0U);
}

TEST_F(HeapTest, ABoxHasTheTrailAndKeepsThePayload) {
  Store store{{.collect_at_every_allocation = true}};
  Context& context = store.context();
  const std::array params{v128_type, anyref_type};
  const TagInstance& tag = store.add_tag(function_type(params, {}));
  const Array* array = store.heap().new_array(bytes_type, 100);
  const std::array<Slot, 3> payload{1, 2, raw(reference_to(array))};
  std::ranges::copy(payload, begin_throw(context, tag));
  for (uint64_t frame = 0; frame < 2 * Trail::capacity; ++frame) {
    context.pending->trail.append(Site{frame});
  }

  const Exception& box = *store.heap().box(*context.pending);
  EXPECT_EQ(box.tag, &tag);
  EXPECT_EQ(box.trail.length(), 2 * Trail::capacity);
  EXPECT_EQ(box.trail.sites, context.pending->trail.sites);
  EXPECT_TRUE(std::ranges::equal(payload, std::span{box.payload(), payload.size()}));

  const Root root = store.heap().root(reference_to(&box));
  store.heap().collect();
  EXPECT_TRUE(holds_only(*array, std::byte{0}));
}

TEST_F(HeapTest, MarksAListOfAMillionLinks) {
  constexpr uint64_t length = 1'000'000;
  Store store;
  const Slot null = 0;
  Slot& head = *store.add_global({anyref_type, true}, {&null, 1}).value;
  for (uint64_t count = 0; count < length; ++count) {
    const Object* link = store.heap().new_struct(link_type);
    std::memcpy(field_address(*link, link_type.fields[0]), &head, sizeof head);
    head = raw(reference_to(link));
  }
  store.heap().collect();
  EXPECT_EQ(store.heap().live_bytes(), length * link_type.object_size);
  // The allowance doubles with what is alive.
  EXPECT_LT(store.heap().collections(), 10U);
}

TEST_F(HeapTest, GarbageCyclesThroughLittleMemory) {
  Store store;
  uint64_t most = 0;
  for (int count = 0; count < 200'000; ++count) {
    store.heap().new_array(bytes_type, 400);
    most = std::max(most, store.budget().used());
  }
  EXPECT_LT(most, mebibyte);
}

TEST_F(HeapTest, GarbageBesideALargeHeapCyclesThroughLittleMemory) {
  Store store;
  const Root kept =
      store.heap().root(reference_to(store.heap().new_array(bytes_type, 32 * mebibyte)));
  uint64_t most = 0;
  for (int count = 0; count < 200'000; ++count) {
    store.heap().new_array(bytes_type, 400);
    most = std::max(most, store.budget().used());
  }
  EXPECT_LT(most, 40 * mebibyte);
}

TEST_F(HeapTest, ObjectsThatDieOldAreFreed) {
  constexpr uint64_t live_bytes = 8 * mebibyte;
  constexpr uint32_t length = 1024 - sizeof(Array);
  Store store;
  std::vector<Root> kept(live_bytes / (length + sizeof(Array)));
  uint64_t most = 0;
  for (size_t count = 0; count < 20 * kept.size(); ++count) {
    kept[count % kept.size()] =
        store.heap().root(reference_to(store.heap().new_array(bytes_type, length)));
    most = std::max(most, store.budget().used());
  }
  EXPECT_LT(most, 4 * live_bytes);
}

TEST_F(HeapTest, SharesTheBudgetWithMemories) {
  Store store{{.max_memory = 4 * mebibyte}};
  MemoryInstance& memory = store.add_memory({.pages = {1, {}}});
  Root root = store.heap().root(reference_to(store.heap().new_array(bytes_type, 3 * mebibyte)));
  EXPECT_EQ(store.heap().new_array(bytes_type, mebibyte), nullptr);
  EXPECT_EQ(store.grow(memory, mebibyte / page_size), std::nullopt);
  root.reset();
  EXPECT_EQ(store.grow(memory, 3 * mebibyte / page_size), 1U);
  EXPECT_EQ(store.heap().new_array(bytes_type, mebibyte), nullptr);
  EXPECT_NE(store.heap().new_array(bytes_type, mebibyte / 2), nullptr);
}

TEST_F(HeapTest, RefusesAnArrayLargerThanTheHeap) {
  Store store;
  EXPECT_EQ(store.heap().new_array(references_type, UINT32_MAX), nullptr);
}

TEST_F(HeapTest, DestroysHostValuesOnlyWhereTheHostIsInControl) {
  const auto token = std::make_shared<int>();
  Root root;
  {
    Store store{{.collect_at_every_allocation = true}};
    root = store.heap().root(reference_to(store.heap().new_host_value(token)));
    store.heap().new_host_value(token);
    store.heap().new_array(bytes_type, 1);
    EXPECT_EQ(token.use_count(), 3);
    store.heap().collect();
    EXPECT_EQ(token.use_count(), 2);
  }
  EXPECT_EQ(token.use_count(), 1);
}

// Links arrays of all sizes at random. Each has its number in element 0, and a model says what the
// others should refer to.
TEST_F(HeapTest, KeepsARandomGraphIntact) {
  constexpr uint32_t root_count = 64;
  std::mt19937 random{1};
  Store store;
  TableInstance& roots =
      store.add_table({.size = {root_count, {}}, .element_type = anyref_type}, null_reference);
  std::vector<std::map<size_t, uint32_t>> model;
  const auto number_of = [](Reference node) {
    return i31_unsigned(references(*pointer_from<Array>(node)).front());
  };

  for (uint32_t number = 0; number < 30'000; ++number) {
    const auto length = static_cast<uint32_t>(2 + random() % (2U << (random() % 12)));
    const Array& node = *store.heap().new_array(references_type, length);
    references(node).front() = make_i31(number);
    model.emplace_back();
    for (uint64_t edges = random() % 3; edges > 0; --edges) {
      const Reference target = roots.elements[random() % root_count];
      const size_t position = 1 + random() % (length - 1);
      if (target != null_reference) {
        references(node)[position] = target;
        model.back()[position] = number_of(target);
      }
    }
    roots.elements[random() % root_count] = reference_to(&node);
  }
  ASSERT_GT(store.heap().collections(), 3U);

  std::vector<Reference> unchecked{roots.elements, roots.elements + root_count};
  std::vector<bool> is_checked(model.size());
  while (!unchecked.empty()) {
    const Reference node = unchecked.back();
    unchecked.pop_back();
    if (is_checked.at(number_of(node))) {
      continue;
    }
    is_checked[number_of(node)] = true;
    const std::span<Reference> elements = references(*pointer_from<Array>(node));
    std::map<size_t, uint32_t> edges;
    for (size_t position = 1; position < elements.size(); ++position) {
      if (elements[position] != null_reference) {
        edges[position] = number_of(elements[position]);
        unchecked.push_back(elements[position]);
      }
    }
    ASSERT_EQ(edges, model[number_of(node)]);
  }
  EXPECT_GT(std::ranges::count(is_checked, true), 2 * root_count);
}

}  // namespace
}  // namespace backstop::rt
