// Each mistake that the C API can notice is a reported error. null_arguments_test.py gives NULL to
// every function.
#include <thread>

#include "tests/c_api/fixture.h"

namespace backstop::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

BACKSTOP_C_SUITE(Misuse);

constexpr std::string_view assorted_guest = R"(
  (memory (export "memory") 1)
  (table (export "table") 1 funcref)
  (global (export "constant") i32 (i32.const 1))
  (global (export "variable") (mut i32) (i32.const 1))
  (tag (export "tag") (param i32))
  (func (export "id") (param i32) (result i32) (local.get 0))
  (func (export "take") (param externref))
  (func (export "vector") (result externref v128) (ref.null extern) (v128.const i64x2 0 0))
)";

std::string error_in(const wasm_trap_t* trap) {
  EXPECT_EQ(backstop_trap_cause(trap), BACKSTOP_CAUSE_ERROR);
  return message_of(trap);
}

TEST_P(Misuse, WrongArguments) {
  const wasm_instance_t* instance = instantiate(assorted_guest);
  EXPECT_EQ(error_in(call(instance, "id").trap), "expected 1 argument, but got 0");
  EXPECT_THAT(error_in(call(instance, "id", {WASM_F64_VAL(1)}).trap), HasSubstr("expected i32"));
  EXPECT_THAT(error_in(call(instance, "id", {ref(new_foreign())}).trap), HasSubstr("expected i32"));
  EXPECT_EQ(error_in(call(instance, "id", {{99, {}}}).trap), "99 is no kind of value");
  EXPECT_THAT(error_in(call(instance, "vector").trap), HasSubstr("no room for a v128"));

  const wasm_func_t* id = wasm_extern_as_func(find(instance, "id"));
  wasm_val_t one = i32(1);
  const wasm_val_vec_t args{1, &one};
  const wasm_val_vec_t hollow{1, nullptr};
  EXPECT_THAT(error_in(keep(wasm_func_call(id, &args, nullptr))), HasSubstr("room for 0 of its 1"));
  EXPECT_THAT(error_in(keep(wasm_func_call(id, &hollow, nullptr))), EndsWith("is NULL"));
  EXPECT_THAT(error_in(keep(backstop_exception_new(find(instance, "tag"), nullptr))),
              HasSubstr("expected 1 payload value"));
  EXPECT_EQ(result_of(instance, "id", {one}).of.i32, 1);
}

TEST_P(Misuse, WrongValuesForEntities) {
  const wasm_instance_t* instance = instantiate(assorted_guest);
  const wasm_val_t two = i32(2);
  const wasm_val_t wide = WASM_I64_VAL(2);
  wasm_global_set(wasm_extern_as_global(find(instance, "constant")), &two);
  EXPECT_EQ(take_error(), "the global is immutable");
  wasm_global_set(wasm_extern_as_global(find(instance, "variable")), &wide);
  EXPECT_EQ(take_error(), "expected i32, but got i64");

  wasm_table_t* table = wasm_extern_as_table(find(instance, "table"));
  EXPECT_REFUSED(wasm_table_set(table, 0, new_foreign()), "expected funcref");
  EXPECT_REFUSED(wasm_table_set(table, 0, wasm_table_as_ref(table)), "but got a table");
  const wasm_memory_t* memory = wasm_extern_as_memory(find(instance, "memory"));
  EXPECT_REFUSED(backstop_memory_range(memory, 1, UINT64_MAX), "out of bounds");

  const wasm_limits_t backwards{2, 1};
  const auto* type = keep(wasm_memorytype_new(&backwards), wasm_memorytype_delete);
  EXPECT_REFUSED(wasm_memory_new(store, type), "impossible limits");
}

// As a binding from a language without C's types can do by accident.
TEST_P(Misuse, APointerOfTheWrongKind) {
  wasm_instance_t* instance = instantiate(assorted_guest);
  auto* memory = reinterpret_cast<wasm_func_t*>(find(instance, "memory"));
  EXPECT_EQ(error_in(call(memory).trap), "expected a function, but got a memory");
  EXPECT_REFUSED(backstop_linker_define(linker, "", "", reinterpret_cast<wasm_extern_t*>(instance)),
                 "expected an extern, but got an instance");
  EXPECT_REFUSED(wasm_memory_new(store, reinterpret_cast<wasm_memorytype_t*>(signature({}, {}))),
                 "expected a memory's type, but got a function's type");
}

TEST_P(Misuse, NumbersThatMeanNothing) {
  EXPECT_REFUSED(wasm_valtype_new(77), "77 is no kind of value");
  EXPECT_REFUSED(wasm_globaltype_new(wasm_valtype_new_i32(), 2), "2 is no mutability");
  EXPECT_EQ(error_in(keep(backstop_trap_new(store, 200))), "200 is no kind of trap");
  wasm_val_vec_t huge;
  wasm_val_vec_new_uninitialized(&huge, SIZE_MAX / 2);
  EXPECT_REFUSED(huge.size, "out of memory");

  wasm_config_t* config = wasm_config_new();
  EXPECT_REFUSED(backstop_config_set_tier(config, 9), "9 is no tier");
  backstop_config_set_tier(config, BACKSTOP_TIER_INTERP);
  backstop_config_set_compile_all(config, true);
  EXPECT_REFUSED(wasm_engine_new_with_config(config), "compiles nothing");
}

TEST_P(Misuse, BadModulesAndImports) {
  const std::string_view invalid = "(func (result i32)\n  (i64.const 0))";
  EXPECT_REFUSED(backstop_module_from_text(store, invalid.data(), invalid.size()), "line 2");
  const std::string_view cut_short = "(func";
  EXPECT_REFUSED(backstop_module_from_text(store, cut_short.data(), cut_short.size()), "EOF");

  const wasm_module_t* module = module_of(R"((import "env" "needed" (func)))");
  wasm_extern_t* memory = find(instantiate(assorted_guest), "memory");
  const auto link = [&](std::vector<wasm_extern_t*> given) {
    const wasm_extern_vec_t imports{given.size(), given.data()};
    wasm_trap_t* trap = nullptr;
    EXPECT_EQ(wasm_instance_new(store, module, &imports, &trap), nullptr);
    return error_in(keep(trap));
  };
  EXPECT_THAT(link({}), HasSubstr("env.needed"));
  EXPECT_THAT(link({nullptr}), HasSubstr("env.needed"));
  EXPECT_THAT(link({memory}), HasSubstr("memory"));
  EXPECT_EQ(link({memory, memory}), "2 imports were given, but the module has 1");
}

TEST_P(Misuse, ALongErrorIsCutBetweenCharacters) {
  std::string name;
  for (int i = 0; i < 5000; ++i) {
    name += "\u00e9";
  }
  const wasm_instance_t* instance = instantiate("(module)");
  for (const std::string& asked : {name, "x" + name}) {
    EXPECT_EQ(backstop_instance_export(instance, asked.c_str()), nullptr);
    EXPECT_THAT(take_error(), EndsWith("\u00e9..."));
  }
}

TEST_P(Misuse, EachThreadHasItsOwnError) {
  wasm_valtype_new(77);
  std::thread{[] {
    EXPECT_EQ(take_error(), "");
    wasm_valtype_new(88);
  }}.join();
  EXPECT_EQ(take_error(), "77 is no kind of value");
}

TEST_P(Misuse, ObjectsOfAnotherStore) {
  const wasm_instance_t* instance = instantiate(assorted_guest);
  wasm_store_t* other = keep(wasm_store_new(engine), wasm_store_delete);
  wasm_foreign_t* foreign = keep(wasm_foreign_new(other), wasm_foreign_delete);
  EXPECT_THAT(error_in(call(instance, "take", {ref(wasm_foreign_as_ref(foreign))}).trap),
              HasSubstr("belongs to another store"));
  backstop_linker_t* other_linker = keep(backstop_linker_new(other), backstop_linker_delete);
  EXPECT_REFUSED(backstop_linker_define(other_linker, "", "", find(instance, "id")),
                 "belongs to another store");

  const wasm_module_t* module = module_of("(module)");
  restart();
  EXPECT_REFUSED(wasm_instance_new(store, module, nullptr, nullptr), "different engines");
}

TEST_P(Misuse, ObjectsOfADeletedStore) {
  const wasm_module_t* module = module_of(assorted_guest);
  wasm_instance_t* instance = instantiate(module);
  const wasm_func_t* id = wasm_extern_as_func(find(instance, "id"));
  wasm_memory_t* memory = wasm_extern_as_memory(find(instance, "memory"));
  const wasm_ref_t* foreign = new_foreign();
  wasm_val_t one = i32(1);
  const wasm_val_vec_t payload{1, &one};
  const wasm_trap_t* exception = keep(backstop_exception_new(find(instance, "tag"), &payload));
  delete_store();

  constexpr const char* gone = "has been destroyed";
  EXPECT_THAT(error_in(call(id, {one}).trap), HasSubstr(gone));
  EXPECT_REFUSED(wasm_memory_data(memory), gone);
  EXPECT_REFUSED(backstop_instance_export(instance, "id"), gone);
  EXPECT_REFUSED(wasm_ref_get_host_info(foreign), gone);
  EXPECT_REFUSED(backstop_linker_instantiate(linker, module, nullptr), gone);
  wasm_val_vec_t read;
  EXPECT_REFUSED(backstop_exception_payload(exception, &read), gone);
  int finalized = 0;
  wasm_instance_set_host_info_with_finalizer(instance, &finalized, count_finalization);
  EXPECT_THAT(take_error(), HasSubstr(gone));
  EXPECT_EQ(finalized, 1);
  EXPECT_TRUE(wasm_func_same(keep(wasm_func_copy(id), wasm_func_delete), id));
}

TEST_P(Misuse, ACallbackDeletesItsStoreAndTheFunctionThatWasCalled) {
  wasm_extern_t* run = nullptr;
  define("leave", {}, {}, [&](auto*, auto*) {
    wasm_extern_delete(run);
    delete_store();
    return nullptr;
  });
  run = backstop_instance_export(instantiate(R"(
    (import "host" "leave" (func $leave))
    (func (export "run") (call $leave) (unreachable))
  )"),
                                 "run");
  EXPECT_THAT(error_in(keep(wasm_func_call(wasm_extern_as_func(run), nullptr, nullptr))),
              HasSubstr("has been destroyed"));
}

TEST_P(Misuse, ACallbackReturnsTheWrongThing) {
  const wasm_func_t* mistyped = define("f", {}, {WASM_I32}, [](auto*, wasm_val_t* out) {
    out[0] = WASM_F32_VAL(1);
    return nullptr;
  });
  EXPECT_EQ(error_in(call(mistyped).trap), "result 1: expected i32, but got f32");

  const auto drop_results = [](const wasm_val_vec_t*, wasm_val_vec_t* results) -> wasm_trap_t* {
    wasm_val_vec_delete(results);
    return nullptr;
  };
  const auto* dropping =
      keep(wasm_func_new(store, signature({}, {WASM_I32}), drop_results), wasm_func_delete);
  EXPECT_THAT(error_in(call(dropping).trap), HasSubstr("number of its results from 1 to 0"));
}

TEST_P(Misuse, ACallbackReturnsAReferenceThatItWasOnlyLent) {
  const wasm_func_t* twice = define("twice", {WASM_EXTERNREF}, {WASM_EXTERNREF, WASM_EXTERNREF},
                                    [](const wasm_val_t* args, wasm_val_t* out) {
                                      out[0] = out[1] = args[0];
                                      return nullptr;
                                    });
  wasm_ref_t* foreign = new_foreign();
  for (const wasm_val_t& result : call(twice, {ref(foreign)}).results) {
    EXPECT_TRUE(wasm_ref_same(result.of.ref, foreign));
  }
}

TEST_P(Misuse, ASecondThreadCallsDuringACall) {
  const wasm_func_t* id = wasm_extern_as_func(find(instantiate(assorted_guest), "id"));
  wasm_trap_t* trap = nullptr;
  const wasm_func_t* outer = define("outer", {}, {}, [&](auto*, auto*) {
    std::thread{[&] { trap = call(id, {i32(1)}).trap; }}.join();
    return nullptr;
  });
  EXPECT_EQ(call(outer).trap, nullptr);
  EXPECT_THAT(message_of(trap), HasSubstr("another"));
}

}  // namespace
}  // namespace backstop::test
