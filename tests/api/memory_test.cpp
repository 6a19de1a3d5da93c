// What the host writes to a guest's memory, and the addresses that it may use.
#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

BACKSTOP_SUITE_ON_EVERY_TIER(Memories);

template <typename T>
constexpr bool can_write = requires(const Memory& memory, const T& value) {
  memory.write(0, value);
};
template <typename T>
constexpr bool can_read = requires(const Memory& memory) {
  memory.read<T>(0);
};
template <typename... Types>
constexpr bool are_refused = (... && (!can_write<Types> && !can_read<Types>));

struct Point {
  int32_t x;
  float y;
};

static_assert(can_write<Point> && can_read<Point> && can_read<std::array<Point, 2>>);
static_assert(!can_read<std::string_view>);
static_assert(
    are_refused<const char*, int*, std::nullptr_t, int Point::*, std::span<int>, std::wstring_view,
                std::vector<int>, std::vector<int>::iterator, std::initializer_list<int>,
                std::reference_wrapper<int>, std::array<std::string_view, 2>, std::optional<int*>,
                Memory, Func, Tag<int32_t>, Ref>);

TEST_P(Memories, TakeTheCharactersOfAText) {
  const Memory memory{store, {.min = 1}};
  memory.write(0, "..............");
  memory.write(1, std::string_view{"view"});
  memory.write(6, std::string{"string"});
  memory.write(page_size, std::string_view{});
  EXPECT_EQ(memory.c_string(0), ".view.string..");
  EXPECT_THROW(memory.write(page_size - 3, std::string_view{"four"}), Trap);
}

TEST_P(Memories, TakeSignedPointersAbove2GiB) {
  linker.define("host", "shout", [](Caller& caller, int32_t text, int32_t size) {
    const Memory memory = caller.memory();
    EXPECT_EQ(memory.string(text, size), "high");
    EXPECT_EQ(memory.c_string(text), "high");
    memory.write(text, static_cast<char>(memory.read<char>(text) - 'a' + 'A'));
  });
  const Instance guest = instantiate(R"(
    (import "host" "shout" (func $shout (param i32 i32)))
    (memory (export "memory") 0x9001)
    (data (i32.const 0x90000000) "high")
    (func (export "run") (result i32)
      (call $shout (i32.const 0x90000000) (i32.const 4))
      (i32.load8_u (i32.const 0x90000000)))
  )");
  EXPECT_EQ(guest.func<int32_t()>("run")(), 'H');
  EXPECT_EQ(guest.memory().bytes(0, static_cast<int32_t>(0x9000'0000)).size(), 0x9000'0000U);
  EXPECT_FALSE(guest.memory().try_bytes(-1, 1));

  const Memory wide{store, {.min = 0x9001, .address = AddressType::i64}};
  EXPECT_FALSE(wide.try_bytes(static_cast<int32_t>(0x9000'0000), 1));
}

}  // namespace
}  // namespace backstop::test
