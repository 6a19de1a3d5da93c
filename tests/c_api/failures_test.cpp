// Traps, exceptions, exits and budgets, and what each does when it meets a C callback.
#include <thread>

#include "tests/c_api/fixture.h"
#include "tests/support/files.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

BACKSTOP_C_SUITE(Failures);
BACKSTOP_C_SUITE(Budgets);

constexpr uint64_t millisecond = 1'000'000;

// `guarded` gives 0 if `host.nested` returns, the first value of $problem, or else -1.
constexpr std::string_view nesting_guest = R"(
  (import "host" "nested" (func $nested))
  (tag $problem (export "problem") (param i32 f64))
  (func $throw (export "throw") (throw $problem (i32.const 7) (f64.const 0.5)))
  (func $trap (export "trap") (nop) (unreachable))
  (func $spin (export "spin") (loop (br 0)))
  (func $guarded (export "guarded") (result i32)
    (try (result i32)
      (do (call $nested) (i32.const 0))
      (catch $problem (drop))
      (catch_all (i32.const -1))))
)";

wasm_trap_t* call_plainly(const wasm_extern_t* func) {
  return wasm_func_call(wasm_extern_as_func_const(func), nullptr, nullptr);
}

TEST_P(Failures, ATrapHasItsKindAndFrames) {
  const wasm_module_t* module = module_of(R"(
    (func $inner (nop) (unreachable))
    (func $outer (export "run") (call $inner))
  )");
  const wasm_instance_t* instance = instantiate(module);
  const wasm_trap_t* trap = call(instance, "run").trap;
  EXPECT_EQ(backstop_trap_cause(trap), BACKSTOP_CAUSE_TRAP);
  EXPECT_EQ(backstop_trap_kind(trap), BACKSTOP_TRAP_UNREACHABLE);
  EXPECT_EQ(message_of(trap), take_error());

  wasm_frame_vec_t trace;
  wasm_trap_trace(trap, &trace);
  ASSERT_EQ(trace.size, 2);
  EXPECT_STREQ(backstop_frame_func_name(trace.data[0]), "inner");
  EXPECT_EQ(wasm_frame_func_index(trace.data[1]), 1);
  EXPECT_TRUE(wasm_instance_same(wasm_frame_instance(trace.data[1]), instance));
  wasm_frame_vec_delete(&trace);

  const wasm_frame_t* origin = keep(wasm_trap_origin(trap), wasm_frame_delete);
  EXPECT_EQ(wasm_frame_func_offset(origin), 2);  // After the count of locals and the nop.
  wasm_byte_vec_t binary;
  wasm_module_serialize(module, &binary);
  const size_t offset = wasm_frame_module_offset(origin);
  EXPECT_EQ(text_of(binary).substr(offset - 1, 3), (std::string{'\x01', '\0', '\x0b'}));
  wasm_byte_vec_delete(&binary);

  delete_store();
  const wasm_frame_t* late = keep(wasm_trap_origin(trap), wasm_frame_delete);
  EXPECT_EQ(wasm_frame_module_offset(late), offset);
  EXPECT_EQ(wasm_frame_func_offset(late), 2);
  EXPECT_EQ(wasm_frame_instance(late), nullptr);
}

TEST_P(Failures, AFrameKnowsWhichInstanceOfItsModuleRan) {
  const wasm_module_t* module = module_of(R"((func (export "run") (unreachable)))");
  const wasm_instance_t* first = instantiate(module);
  const wasm_instance_t* second = instantiate(module);
  for (const wasm_instance_t* instance : {first, second}) {
    const auto* origin = keep(wasm_trap_origin(call(instance, "run").trap), wasm_frame_delete);
    EXPECT_TRUE(wasm_instance_same(wasm_frame_instance(origin), instance));
    EXPECT_EQ(wasm_frame_func_offset(origin), 1);
  }
}

TEST_P(Failures, AStartFunctionsTrapIsHandedOver) {
  wasm_trap_t* trap = nullptr;
  const wasm_module_t* module = module_of("(func $start (unreachable)) (start $start)");
  EXPECT_EQ(wasm_instance_new(store, module, nullptr, &trap), nullptr);
  EXPECT_EQ(backstop_trap_kind(keep(trap)), BACKSTOP_TRAP_UNREACHABLE);
  EXPECT_REFUSED(wasm_instance_new(store, module, nullptr, nullptr), "unreachable");
}

TEST_P(Failures, AHostsTrapPassesHandlersAndKeepsItsIdentity) {
  wasm_message_t message;
  wasm_name_new_from_string_nt(&message, "no luck");
  wasm_trap_t* sent = wasm_trap_new(store, &message);
  wasm_name_delete(&message);
  int finalized = 0;
  wasm_trap_set_host_info_with_finalizer(sent, &finalized, count_finalization);
  define("nested", {}, {}, [&](auto*, auto*) { return wasm_trap_copy(sent); });
  const wasm_extern_t* guarded = find(instantiate(nesting_guest), "guarded");

  wasm_trap_t* received = call_plainly(guarded);
  EXPECT_EQ(message_of(received), "no luck");
  EXPECT_EQ(backstop_trap_kind(received), BACKSTOP_TRAP_HOST);
  EXPECT_STREQ(backstop_frame_func_name(keep(wasm_trap_origin(received), wasm_frame_delete)),
               "guarded");
  EXPECT_TRUE(wasm_trap_same(received, sent));
  wasm_trap_delete(sent);
  EXPECT_EQ(wasm_trap_get_host_info(received), &finalized);
  EXPECT_EQ(finalized, 0);
  wasm_trap_delete(received);
  EXPECT_EQ(finalized, 1);
}

TEST_P(Failures, AnExitPassesHandlers) {
  define("nested", {}, {}, [&](auto*, auto*) { return backstop_exit_new(store, 3); });
  const wasm_trap_t* trap = call(instantiate(nesting_guest), "guarded").trap;
  int status = 0;
  EXPECT_EQ(backstop_trap_cause(trap), BACKSTOP_CAUSE_EXIT);
  EXPECT_EQ(backstop_trap_kind(trap), BACKSTOP_NO_KIND);
  EXPECT_TRUE(backstop_trap_exit_status(trap, &status));
  EXPECT_EQ(status, 3);
}

TEST_P(Failures, ACppHostsExceptionBecomesAnError) {
  define("nested", {}, {}, [](auto*, auto*) -> wasm_trap_t* { throw std::range_error{"too far"}; });
  const wasm_trap_t* trap = call(instantiate(nesting_guest), "guarded").trap;
  EXPECT_EQ(backstop_trap_cause(trap), BACKSTOP_CAUSE_ERROR);
  EXPECT_EQ(message_of(trap), "too far");
}

TEST_P(Failures, TheHostReadsAGuestsException) {
  define("nested", {}, {}, nullptr);
  const wasm_instance_t* instance = instantiate(nesting_guest);
  const wasm_trap_t* trap = call(instance, "throw").trap;
  EXPECT_EQ(backstop_trap_cause(trap), BACKSTOP_CAUSE_EXCEPTION);
  EXPECT_TRUE(backstop_exception_matches(trap, find(instance, "problem")));
  EXPECT_FALSE(backstop_exception_matches(trap, define_tag("alike", {WASM_I32, WASM_F64})));
  EXPECT_FALSE(backstop_exception_matches(nullptr, find(instance, "problem")));
  EXPECT_TRUE(wasm_extern_same(keep(backstop_exception_tag(trap), wasm_extern_delete),
                               find(instance, "problem")));
  wasm_val_vec_t payload;
  ASSERT_TRUE(backstop_exception_payload(trap, &payload));
  ASSERT_EQ(payload.size, 2);
  EXPECT_EQ(payload.data[0].of.i32, 7);
  EXPECT_EQ(payload.data[1].of.f64, 0.5);
  wasm_val_vec_delete(&payload);
  EXPECT_STREQ(backstop_frame_func_name(keep(wasm_trap_origin(trap), wasm_frame_delete)), "throw");
  EXPECT_REFUSED(backstop_exception_tag(call(instance, "trap").trap), "not an exception");
}

TEST_P(Failures, TheGuestCatchesAHostsExceptionWithAReferenceInIt) {
  const wasm_extern_t* tag = define_tag("problem", {WASM_EXTERNREF});
  wasm_val_t object = ref(new_foreign());
  define("fail", {}, {}, [&](auto*, auto*) {
    const wasm_val_vec_t payload{1, &object};
    return backstop_exception_new(tag, &payload);
  });
  const wasm_instance_t* instance = instantiate(R"(
    (import "host" "problem" (tag $problem (param externref)))
    (import "host" "fail" (func $fail))
    (func (export "run") (result externref)
      (try (result externref)
        (do (call $fail) (ref.null extern))
        (catch $problem)))
  )");
  EXPECT_TRUE(wasm_ref_same(result_of(instance, "run").of.ref, object.of.ref));
}

TEST_P(Failures, ACallbackPassesOnOrEndsWhatANestedCallGivesIt) {
  const wasm_extern_t* inner = nullptr;
  bool passes_on = true;
  define("nested", {}, {}, [&](auto*, auto*) {
    wasm_trap_t* trap = call_plainly(inner);
    if (!passes_on) {
      wasm_trap_delete(std::exchange(trap, nullptr));
    }
    return trap;
  });
  const wasm_instance_t* instance = instantiate(nesting_guest);

  inner = find(instance, "throw");
  EXPECT_EQ(result_of(instance, "guarded").of.i32, 7);
  inner = find(instance, "trap");
  EXPECT_EQ(backstop_trap_kind(call(instance, "guarded").trap), BACKSTOP_TRAP_UNREACHABLE);
  inner = find(instance, "guarded");
  EXPECT_EQ(backstop_trap_kind(call(instance, "guarded").trap), BACKSTOP_TRAP_STACK_EXHAUSTED);

  inner = find(instance, "spin");
  backstop_deadline_t* deadline = backstop_deadline_new(store, millisecond);
  EXPECT_EQ(backstop_trap_kind(call(instance, "guarded").trap), BACKSTOP_TRAP_INTERRUPTED);
  backstop_deadline_delete(deadline);

  passes_on = false;
  for (const char* name : {"throw", "trap"}) {
    inner = find(instance, name);
    EXPECT_EQ(result_of(instance, "guarded").of.i32, 0) << name;
  }
}

TEST_P(Failures, AnExnrefIsATrap) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  const wasm_instance_t* instance = instantiate(R"(
    (tag $problem (export "problem"))
    (func (export "catch") (result exnref)
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (throw $problem))
        (unreachable)))
    (func (export "throw") (param exnref) (throw_ref (local.get 0)))
  )");
  const wasm_val_t caught = result_of(instance, "catch");
  EXPECT_EQ(caught.kind, BACKSTOP_EXNREF);
  wasm_trap_t* exception = wasm_ref_as_trap(caught.of.ref);
  EXPECT_TRUE(backstop_exception_matches(exception, find(instance, "problem")));
  wasm_trap_set_host_info(exception, &exception);

  const wasm_trap_t* again = call(instance, "throw", {caught}).trap;
  EXPECT_TRUE(wasm_trap_same(again, exception));
  EXPECT_EQ(wasm_trap_get_host_info(again), &exception);
  EXPECT_FALSE(wasm_ref_same(result_of(instance, "catch").of.ref, caught.of.ref));
}

TEST_P(Budgets, FuelRunsOutAtAFixedPoint) {
  EXPECT_REFUSED(backstop_store_set_fuel(store, 1), "burns_fuel");
  restart([](wasm_config_t* config) { backstop_config_set_burns_fuel(config, true); });
  const wasm_instance_t* instance = instantiate(R"(
    (func (export "count") (param $n i32)
      (loop $again (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  )");
  constexpr uint64_t plenty = 1000;
  ASSERT_TRUE(backstop_store_set_fuel(store, plenty));
  EXPECT_EQ(call(instance, "count", {i32(100)}).trap, nullptr);
  const uint64_t used = plenty - backstop_store_fuel_left(store);
  EXPECT_NEAR(used, 100, 2);

  backstop_store_set_fuel(store, used);
  EXPECT_EQ(call(instance, "count", {i32(100)}).trap, nullptr);
  backstop_store_set_fuel(store, used - 1);
  EXPECT_EQ(backstop_trap_kind(call(instance, "count", {i32(100)}).trap),
            BACKSTOP_TRAP_OUT_OF_FUEL);
}

TEST_P(Budgets, ADeadlineHoldsWhileItExists) {
  const wasm_instance_t* instance = instantiate(R"(
    (func (export "spin") (loop (br 0)))
    (func (export "one") (result i32) (i32.const 1))
  )");
  backstop_deadline_t* deadline = backstop_deadline_new(store, millisecond);
  EXPECT_EQ(backstop_trap_kind(call(instance, "spin").trap), BACKSTOP_TRAP_INTERRUPTED);
  EXPECT_TRUE(backstop_deadline_has_passed(deadline));
  backstop_deadline_delete(deadline);

  const auto* endless = keep(backstop_deadline_new(store, UINT64_MAX), backstop_deadline_delete);
  EXPECT_EQ(result_of(instance, "one").of.i32, 1);
  EXPECT_FALSE(backstop_deadline_has_passed(endless));

  restart([](wasm_config_t* config) { backstop_config_set_interruptible_loops(config, false); });
  EXPECT_REFUSED(backstop_deadline_new(store, millisecond), "interruptible_loops");
}

TEST_P(Budgets, AnotherThreadInterrupts) {
  const auto* interrupter = keep(backstop_interrupter_new(store), backstop_interrupter_delete);
  const wasm_instance_t* instance = instantiate(R"((func (export "spin") (loop (br 0))))");
  backstop_interrupter_interrupt(interrupter);
  EXPECT_TRUE(backstop_store_interrupted(store));
  backstop_interrupter_cancel(interrupter);
  EXPECT_FALSE(backstop_store_interrupted(store));

  std::thread watchdog{backstop_interrupter_interrupt, interrupter};
  EXPECT_EQ(backstop_trap_kind(call(instance, "spin").trap), BACKSTOP_TRAP_INTERRUPTED);
  watchdog.join();
  delete_store();
  EXPECT_TRUE(backstop_interrupter_interrupt(interrupter));
}

TEST_P(Budgets, AStoreBoundsMemoryAndStack) {
  const std::string_view text = R"(
    (memory 1)
    (func (export "grow") (result i32) (memory.grow (i32.const 1)))
    (func $descend (export "descend") (param $n i32) (result i32)
      (if (result i32) (local.get $n)
        (then (i32.rotl (call $descend (i32.sub (local.get $n) (i32.const 1))) (local.get $n)))
        (else (i32.const 1))))
  )";
  constexpr int32_t depth = 20'000;
  restart(nullptr, {.max_memory = 2 * MEMORY_PAGE_SIZE, .max_stack = 16 << 10, .max_threads = 0});
  const wasm_instance_t* instance = instantiate(text);
  EXPECT_EQ(result_of(instance, "grow").of.i32, 1);
  EXPECT_EQ(result_of(instance, "grow").of.i32, -1);
  EXPECT_EQ(backstop_trap_kind(call(instance, "descend", {i32(depth)}).trap),
            BACKSTOP_TRAP_STACK_EXHAUSTED);
}

TEST_P(Budgets, OnlyTheChosenTierCompiles) {
  const auto* instance = instantiate(R"((func (export "one") (result i32) (i32.const 1)))");
  result_of(instance, "one");
  result_of(instance, "one");  // Under `stress`, one of the two calls is compiled.
  const bool compiles = GetParam() == BACKSTOP_TIER_JIT || GetParam() == BACKSTOP_TIER_STRESS;
  EXPECT_EQ(backstop_engine_functions_compiled(engine) != 0, compiles);
}

TEST(CodeCache, ServesALaterEngine) {
  if (!backstop_has_jit()) {
    GTEST_SKIP() << "there is no compiled code to keep";
  }
  const TempDir folder;
  // Neither a small module nor a little code is worth keeping.
  constexpr uint64_t functions = 1000;
  std::string text = "(data \"" + std::string(size_t{64} << 10, 'x') + "\")";
  for (uint64_t i = 0; i < functions; ++i) {
    text += "(func (param i32) (result i32) (i32.mul (local.get 0) (local.get 0)))";
  }
  const auto count_restored = [&] {
    wasm_config_t* config = wasm_config_new();
    backstop_config_set_compile_all(config, true);
    backstop_config_set_cache(config, folder.path("cache").c_str(), 0);
    wasm_engine_t* engine = wasm_engine_new_with_config(config);
    wasm_store_t* store = wasm_store_new(engine);
    wasm_module_t* module = backstop_module_from_text(store, text.data(), text.size());
    wasm_instance_delete(wasm_instance_new(store, module, nullptr, nullptr));
    const uint64_t restored = backstop_engine_functions_restored(engine);
    wasm_module_delete(module);
    wasm_store_delete(store);
    wasm_engine_delete(engine);
    return restored;
  };
  EXPECT_EQ(count_restored(), 0);
  EXPECT_EQ(count_restored(), functions);
}

}  // namespace
}  // namespace backstop::test
