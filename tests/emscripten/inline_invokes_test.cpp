// A module that makes its guarded calls itself, for a host that has its own invoke_*.

#include <backstop/inline_invokes.h>

#include <array>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

constexpr std::string_view guest_text = R"(
  (import "env" "invoke_ii" (func $invoke_ii (param i32 i32) (result i32)))
  (import "env" "nothing" (func))
  (import "env" "longjmp" (tag $longjmp))
  (memory 0)
  (tag $own)
  (global $sp (mut i32) (i32.const 1000))
  (global $recovered (export "recovered") (mut i32) (i32.const 0))
  (table funcref (elem $double $jump $raise $constant))

  (func $double (param i32) (result i32) (i32.mul (local.get 0) (i32.const 2)))
  (func $jump (param i32) (result i32) (global.set $sp (i32.const 0)) (throw $longjmp))
  (func $raise (param i32) (result i32) (throw $own))
  (func $constant (result i32) (i32.const 77))

  (func (export "recover") (param $exception exnref) (param $saved i32)
    (global.set $recovered (local.get $saved))
    (if (i32.eqz (ref.is_null (local.get $exception))) (then (throw_ref (local.get $exception)))))
  (func (export "guarded") (param i32) (result i32) (call $invoke_ii (local.get 0) (i32.const 21)))
)";

enum Entry : int32_t { doubling, jumping, raising, of_another_type, missing };
constexpr int32_t from_import = -1;

class InlineInvokes : public OnEveryTier {
 protected:
  Instance instantiate_inline() {
    const Tag<> longjmp{store};
    linker.define("env", "invoke_ii", [](int32_t, int32_t) { return from_import; });
    linker.define("env", "nothing", [] {});
    linker.define("env", "longjmp", longjmp);
    constexpr std::array<size_t, 5> positions{0, 0, 1, 2, 99};
    const Module module = with_inline_invokes(Module::from_text(engine, guest_text), positions);
    linker.define(module.imports().back().module, module.imports().back().name, longjmp);
    return linker.instantiate(module);
  }
};

INSTANTIATE_TEST_SUITE_P(, InlineInvokes, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(InlineInvokes, TheImportIsCalledUntilThereIsARecovery) {
  const Instance guest = instantiate_inline();
  const auto guarded = guest.func<int32_t(int32_t)>("guarded");
  EXPECT_EQ(guarded(doubling), from_import);

  const InlineInvoke parts = find_inline_invoke(guest, 0).value();
  EXPECT_EQ(parts.stack_pointer.get().i32(), 1000);
  EXPECT_EQ(parts.table.size(), missing);
  parts.recovery.set(Ref{guest.func("recover")});
  EXPECT_EQ(guarded(doubling), 42);
  EXPECT_EQ(guarded(of_another_type), from_import);
  EXPECT_EQ(guarded(missing), from_import);
}

TEST_P(InlineInvokes, TheRecoveryGetsWhatWasThrownAndTheStackPointer) {
  const Instance guest = instantiate_inline();
  const auto guarded = guest.func<int32_t(int32_t)>("guarded");
  find_inline_invoke(guest, 0).value().recovery.set(Ref{guest.func("recover")});
  EXPECT_EQ(guarded(jumping), 0);
  EXPECT_EQ(guest.global("recovered").get().i32(), 1000);
  EXPECT_NE(guarded.try_call(raising).failure().exception(), nullptr);
  EXPECT_EQ(guest.global("recovered").get().i32(), 0);
}

TEST_P(InlineInvokes, OtherImportsAndModulesAreLeft) {
  const Instance guest = instantiate_inline();
  EXPECT_FALSE(find_inline_invoke(guest, 1));
  EXPECT_FALSE(find_inline_invoke(guest, 2));

  const Module bare = Module::from_text(engine, R"((import "env" "invoke_v" (func (param i32))))");
  EXPECT_EQ(with_inline_invokes(bare, std::array<size_t, 1>{0}).imports().size(), 1);
}

}  // namespace
}  // namespace backstop::test
