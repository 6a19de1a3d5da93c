// What wasm.h promises: types, modules, calls, entities and references.
#include <array>
#include <bit>
#include <cstddef>
#include <thread>

#include "tests/c_api/fixture.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;

// Hosts that were compiled with another wasm.h depend on these.
static_assert(sizeof(wasm_val_t) == 16 && offsetof(wasm_val_t, of) == 8);
static_assert(sizeof(wasm_byte_vec_t) == 16 && offsetof(wasm_byte_vec_t, data) == 8);
static_assert(sizeof(wasm_limits_t) == 8 && offsetof(wasm_limits_t, max) == 4);

BACKSTOP_C_SUITE(Standard);

TEST(Types, OwnTheirPartsAndAreCopiedDeeply) {
  wasm_functype_t* original =
      wasm_functype_new_2_2(wasm_valtype_new_i64(), wasm_valtype_new_externref(),
                            wasm_valtype_new_f32(), wasm_valtype_new_funcref());
  wasm_name_t module;
  wasm_name_t name;
  wasm_name_new_from_string(&module, "env");
  wasm_name_new_from_string(&name, "f");
  wasm_importtype_t* import =
      wasm_importtype_new(&module, &name, wasm_functype_as_externtype(original));
  wasm_importtype_vec_t first;
  wasm_importtype_vec_t second;
  wasm_importtype_vec_new(&first, 1, &import);
  wasm_importtype_vec_copy(&second, &first);
  wasm_importtype_vec_delete(&first);

  EXPECT_EQ(text_of(*wasm_importtype_module(second.data[0])), "env");
  EXPECT_EQ(text_of(*wasm_importtype_name(second.data[0])), "f");
  const wasm_externtype_t* type = wasm_importtype_type(second.data[0]);
  EXPECT_EQ(wasm_externtype_as_tabletype_const(type), nullptr);
  const wasm_functype_t* func = wasm_externtype_as_functype_const(type);
  EXPECT_THAT(kinds_in(wasm_functype_params(func)), ElementsAre(WASM_I64, WASM_EXTERNREF));
  EXPECT_THAT(kinds_in(wasm_functype_results(func)), ElementsAre(WASM_F32, WASM_FUNCREF));
  wasm_importtype_vec_delete(&second);
}

TEST_P(Standard, ListsImportsAndExportsWithTheirTypes) {
  const wasm_module_t* module = module_of(R"(
    (import "env" "memory" (memory i64 2 3 shared))
    (func (export "f") (param v128 f64))
    (global (export "g") (mut i64) (i64.const 0))
    (table (export "t") 4 funcref)
    (tag (export "e") (param i32))
  )");
  wasm_importtype_vec_t imports;
  wasm_module_imports(module, &imports);
  ASSERT_EQ(imports.size, 1);
  const auto* memory = wasm_externtype_as_memorytype_const(wasm_importtype_type(imports.data[0]));
  EXPECT_EQ(wasm_memorytype_limits(memory)->min, 2);
  EXPECT_EQ(wasm_memorytype_limits(memory)->max, 3);
  EXPECT_TRUE(backstop_memorytype_is_64(memory) && backstop_memorytype_is_shared(memory));

  wasm_exporttype_vec_t exports;
  wasm_module_exports(module, &exports);
  ASSERT_EQ(exports.size, 4);
  const auto type = [&](size_t index) { return wasm_exporttype_type(exports.data[index]); };
  EXPECT_EQ(text_of(*wasm_exporttype_name(exports.data[1])), "g");
  EXPECT_THAT(kinds_in(wasm_functype_params(wasm_externtype_as_functype_const(type(0)))),
              ElementsAre(BACKSTOP_V128, WASM_F64));
  const wasm_globaltype_t* global = wasm_externtype_as_globaltype_const(type(1));
  EXPECT_EQ(wasm_globaltype_mutability(global), WASM_VAR);
  EXPECT_EQ(wasm_valtype_kind(wasm_globaltype_content(global)), WASM_I64);
  const wasm_tabletype_t* table = wasm_externtype_as_tabletype_const(type(2));
  EXPECT_EQ(wasm_tabletype_limits(table)->max, wasm_limits_max_default);
  EXPECT_EQ(wasm_valtype_kind(wasm_tabletype_element(table)), WASM_FUNCREF);
  EXPECT_THAT(kinds_in(backstop_tagtype_params(type(3))), ElementsAre(WASM_I32));

  // The type keeps what wasm.h cannot say, so an entity that is made of it fits.
  wasm_memory_t* made = keep(wasm_memory_new(store, memory), wasm_memory_delete);
  backstop_linker_define(linker, "env", "memory", wasm_memory_as_extern(made));
  wasm_extern_vec_t externs;
  wasm_instance_exports(instantiate(module), &externs);
  ASSERT_EQ(externs.size, 4);
  const std::array<int, 4> kinds{WASM_EXTERN_FUNC, WASM_EXTERN_GLOBAL, WASM_EXTERN_TABLE,
                                 BACKSTOP_EXTERN_TAG};
  for (size_t i = 0; i < kinds.size(); ++i) {
    EXPECT_EQ(wasm_externtype_kind(type(i)), kinds[i]);
    EXPECT_EQ(wasm_extern_kind(externs.data[i]), kinds[i]);
    const auto* own = keep(wasm_extern_type(externs.data[i]), wasm_externtype_delete);
    EXPECT_EQ(wasm_externtype_kind(own), kinds[i]);
  }
  wasm_extern_vec_delete(&externs);
  wasm_exporttype_vec_delete(&exports);
  wasm_importtype_vec_delete(&imports);
}

TEST_P(Standard, PassesNumbersBothWaysWithTheirExactBits) {
  const Kinds kinds{WASM_I32, WASM_I64, WASM_F32, WASM_F64};
  define("reverse", kinds, {kinds.rbegin(), kinds.rend()}, [](const wasm_val_t* args, auto* out) {
    std::reverse_copy(args, args + 4, out);
    return nullptr;
  });
  const wasm_instance_t* instance = instantiate(R"(
    (import "host" "reverse" (func $reverse (param i32 i64 f32 f64) (result f64 f32 i64 i32)))
    (func (export "run") (param i32 i64 f32 f64) (result f64 f32 i64 i32)
      (call $reverse (local.get 0) (local.get 1) (local.get 2) (local.get 3)))
  )");
  constexpr uint32_t signalling_nan = 0x7fa00001;
  const Outcome outcome =
      call(instance, "run",
           {i32(-1), WASM_I64_VAL(INT64_MIN), WASM_F32_VAL(std::bit_cast<float>(signalling_nan)),
            WASM_F64_VAL(2.5)});
  ASSERT_EQ(outcome.trap, nullptr);
  EXPECT_EQ(outcome.results[0].kind, WASM_F64);
  EXPECT_EQ(outcome.results[0].of.f64, 2.5);
  EXPECT_EQ(std::bit_cast<uint32_t>(outcome.results[1].of.f32), signalling_nan);
  EXPECT_EQ(outcome.results[2].of.i64, INT64_MIN);
  EXPECT_EQ(outcome.results[3].of.i32, -1);
}

TEST_P(Standard, LinksByPositionEvenWhereNamesRepeat) {
  const auto constant = [&](int32_t value) {
    return wasm_func_as_extern(define("unused", {}, {WASM_I32}, [value](auto*, wasm_val_t* out) {
      out[0] = i32(value);
      return nullptr;
    }));
  };
  const wasm_module_t* module = module_of(R"(
    (import "" "" (func $first (result i32)))
    (import "" "" (func $second (result i32)))
    (func (export "run") (result i32) (i32.sub (call $first) (call $second)))
  )");
  wasm_extern_t* given[] = {constant(10), constant(3)};
  const wasm_extern_vec_t imports = WASM_ARRAY_VEC(given);
  auto* trap = reinterpret_cast<wasm_trap_t*>(&given);
  const auto* instance =
      keep(wasm_instance_new(store, module, &imports, &trap), wasm_instance_delete);
  EXPECT_EQ(trap, nullptr);
  EXPECT_EQ(result_of(instance, "run").of.i32, 7);
}

TEST_P(Standard, LinksOneInstanceToAnotherByName) {
  const auto* library = instantiate(R"((func (export "five") (result i32) (i32.const 5)))");
  ASSERT_TRUE(backstop_linker_define_instance(linker, "library", library));
  ASSERT_TRUE(backstop_linker_trap_unknown_imports(linker));
  const wasm_instance_t* user = instantiate(R"(
    (func (export "five") (import "library" "five") (result i32))
    (func (export "six") (import "library" "six") (result i32))
  )");
  EXPECT_EQ(result_of(user, "five").of.i32, 5);
  EXPECT_TRUE(wasm_extern_same(find(user, "five"), find(library, "five")));
  EXPECT_EQ(message_of(call(user, "six").trap), "called the unknown import library.six");
}

TEST_P(Standard, SharesMemoriesTablesAndGlobalsWithTheGuest) {
  const wasm_limits_t limits{1, 2};
  const auto* memory_type = keep(wasm_memorytype_new(&limits), wasm_memorytype_delete);
  const auto* table_type =
      keep(wasm_tabletype_new(wasm_valtype_new_funcref(), &limits), wasm_tabletype_delete);
  const auto* global_type =
      keep(wasm_globaltype_new(wasm_valtype_new_i32(), WASM_VAR), wasm_globaltype_delete);
  const wasm_val_t one = i32(1);
  wasm_memory_t* memory = keep(wasm_memory_new(store, memory_type), wasm_memory_delete);
  wasm_table_t* table = keep(wasm_table_new(store, table_type, nullptr), wasm_table_delete);
  wasm_global_t* global = keep(wasm_global_new(store, global_type, &one), wasm_global_delete);
  backstop_linker_define(linker, "host", "memory", wasm_memory_as_extern(memory));
  backstop_linker_define(linker, "host", "table", wasm_table_as_extern(table));
  backstop_linker_define(linker, "host", "global", wasm_global_as_extern(global));
  const wasm_instance_t* instance = instantiate(R"(
    (import "host" "memory" (memory 1))
    (import "host" "table" (table 1 funcref))
    (import "host" "global" (global $index (mut i32)))
    (func (export "peek") (result i32) (i32.load8_u (i32.const 65536)))
    (func (export "run") (result i32)
      (global.set $index (call_indirect (result i32) (global.get $index)))
      (global.get $index))
  )");
  wasm_ref_t* peek = wasm_extern_as_ref(find(instance, "peek"));

  const byte_t* before = wasm_memory_data(memory);
  ASSERT_TRUE(wasm_memory_grow(memory, 1) && wasm_table_grow(table, 1, peek));
  EXPECT_EQ(wasm_memory_data(memory), before);
  EXPECT_EQ(wasm_memory_size(memory), 2);
  EXPECT_EQ(wasm_memory_data_size(memory), 2 * MEMORY_PAGE_SIZE);
  EXPECT_EQ(wasm_table_size(table), 2);
  wasm_memory_data(memory)[MEMORY_PAGE_SIZE] = 42;
  EXPECT_EQ(result_of(instance, "run").of.i32, 42);
  wasm_val_t seen;
  wasm_global_get(global, &seen);
  EXPECT_EQ(seen.of.i32, 42);

  EXPECT_EQ(wasm_table_get(table, 0), nullptr);
  EXPECT_TRUE(wasm_ref_same(keep(wasm_table_get(table, 1), wasm_ref_delete), peek));
  wasm_global_set(global, &one);
  ASSERT_TRUE(wasm_table_set(table, 1, nullptr));
  EXPECT_EQ(backstop_trap_kind(call(instance, "run").trap), BACKSTOP_TRAP_UNINITIALIZED_ELEMENT);

  EXPECT_REFUSED(wasm_memory_grow(memory, 1), "the memory cannot grow");
  EXPECT_REFUSED(wasm_table_grow(table, 1, nullptr), "the table cannot grow");
  EXPECT_REFUSED(wasm_table_get(table, 2), "out of bounds");
  EXPECT_REFUSED(wasm_table_set(table, 2, peek), "out of bounds");
}

TEST_P(Standard, ACallbackReachesItsCallersMemory) {
  struct Seen {
    std::string text;
    wasm_instance_t* instance = nullptr;
  } seen;
  const auto read = [](void* env, const backstop_caller_t* caller, const wasm_val_vec_t* args,
                       wasm_val_vec_t*) -> wasm_trap_t* {
    wasm_memory_t* memory = backstop_caller_memory(caller);
    const byte_t* text = backstop_memory_range(memory, args->data[0].of.i32, 2);
    wasm_memory_delete(memory);
    if (text == nullptr) {
      return backstop_trap_new(nullptr, BACKSTOP_TRAP_MEMORY_OUT_OF_BOUNDS);
    }
    *static_cast<Seen*>(env) = {{text, 2}, backstop_caller_instance(caller)};
    return nullptr;
  };
  wasm_func_t* func = keep(
      backstop_func_new(store, signature({WASM_I32}, {}), read, &seen, nullptr), wasm_func_delete);
  backstop_linker_define(linker, "host", "read", wasm_func_as_extern(func));
  const wasm_instance_t* instance = instantiate(R"(
    (import "host" "read" (func $read (param i32)))
    (memory 1)
    (data (i32.const 65534) "ok")
    (func (export "run") (param i32) (call $read (local.get 0)))
  )");
  EXPECT_EQ(call(instance, "run", {i32(65534)}).trap, nullptr);
  EXPECT_EQ(seen.text, "ok");
  EXPECT_TRUE(wasm_instance_same(keep(seen.instance, wasm_instance_delete), instance));
  for (const wasm_trap_t* trap :
       {call(instance, "run", {i32(65535)}).trap, call(func, {i32(0)}).trap}) {
    EXPECT_EQ(backstop_trap_kind(trap), BACKSTOP_TRAP_MEMORY_OUT_OF_BOUNDS);
  }
}

TEST_P(Standard, AnyReferenceSurvivesAsAnExternref) {
  define("copy", {WASM_EXTERNREF}, {WASM_EXTERNREF}, [](const wasm_val_t* args, wasm_val_t* out) {
    wasm_val_copy(out, args);
    return nullptr;
  });
  wasm_module_t* module = module_of(R"(
    (import "host" "copy" (func $copy (param externref) (result externref)))
    (memory (export "memory") 0)
    (func (export "echo") (param externref) (result externref) (call $copy (local.get 0)))
    (func (export "echo_func") (param funcref) (result funcref) (local.get 0))
  )");
  wasm_instance_t* instance = instantiate(module);
  wasm_ref_t* func = wasm_extern_as_ref(find(instance, "echo"));
  for (wasm_ref_t* given :
       {new_foreign(), func, wasm_extern_as_ref(find(instance, "memory")),
        wasm_instance_as_ref(instance), wasm_module_as_ref(module),
        wasm_trap_as_ref(keep(wasm_trap_new(store, nullptr))), static_cast<wasm_ref_t*>(nullptr)}) {
    const wasm_val_t echoed = result_of(instance, "echo", {ref(given)});
    EXPECT_EQ(echoed.kind, WASM_EXTERNREF);
    EXPECT_TRUE(wasm_ref_same(echoed.of.ref, given));
    EXPECT_FALSE(wasm_ref_same(echoed.of.ref, new_foreign()));
  }
  const wasm_val_t echoed = result_of(instance, "echo_func", {ref(func)});
  EXPECT_EQ(echoed.kind, WASM_FUNCREF);
  EXPECT_EQ(wasm_func_param_arity(wasm_ref_as_func(echoed.of.ref)), 1);
  EXPECT_EQ(wasm_ref_as_foreign(echoed.of.ref), nullptr);
}

TEST_P(Standard, HostInfoBelongsToTheObjectAndIsFinalizedOnce) {
  const wasm_instance_t* instance = instantiate(R"((func (export "f")) (func (export "g")))");
  int first = 0;
  int second = 0;
  int env = 0;
  wasm_extern_set_host_info_with_finalizer(find(instance, "f"), &first, count_finalization);
  wasm_extern_set_host_info_with_finalizer(find(instance, "f"), &first, count_finalization);
  EXPECT_EQ(wasm_extern_get_host_info(find(instance, "f")), &first);
  EXPECT_EQ(wasm_extern_get_host_info(find(instance, "g")), nullptr);
  EXPECT_EQ(first, 0);

  wasm_extern_set_host_info_with_finalizer(find(instance, "f"), &second, count_finalization);
  const auto nothing = [](void*, const wasm_val_vec_t*, wasm_val_vec_t*) -> wasm_trap_t* {
    return nullptr;
  };
  wasm_func_delete(
      wasm_func_new_with_env(store, signature({}, {}), nothing, &env, count_finalization));
  EXPECT_THAT((std::array{first, second, env}), ElementsAre(1, 0, 0));
  delete_store();
  EXPECT_THAT((std::array{first, second, env}), ElementsAre(1, 1, 1));
}

TEST_P(Standard, AForeignObjectLastsWhileTheGuestHoldsIt) {
  const wasm_instance_t* instance = instantiate(R"(
    (global (export "held") (mut externref) (ref.null extern))
  )");
  wasm_global_t* held = wasm_extern_as_global(find(instance, "held"));
  int finalized = 0;
  wasm_val_t value = ref(wasm_foreign_as_ref(wasm_foreign_new(store)));
  wasm_ref_set_host_info_with_finalizer(value.of.ref, &finalized, count_finalization);
  wasm_global_set(held, &value);
  wasm_val_delete(&value);
  ASSERT_TRUE(backstop_store_collect_garbage(store));

  wasm_global_get(held, &value);
  EXPECT_EQ(wasm_ref_get_host_info(value.of.ref), &finalized);
  EXPECT_EQ(finalized, 0);
  wasm_val_delete(&value);
  wasm_global_set(held, &value);
  ASSERT_TRUE(backstop_store_collect_garbage(store));
  EXPECT_EQ(finalized, 1);
  delete_store();
}

TEST_P(Standard, AModuleSurvivesSerializing) {
  const std::string_view text = R"((func (export "f") (result i32) (i32.const 9)))";
  wasm_byte_vec_t binary;
  ASSERT_TRUE(backstop_assemble(text.data(), text.size(), &binary));
  EXPECT_TRUE(wasm_module_validate(store, &binary));
  wasm_module_t* original = wasm_module_new(store, &binary);
  wasm_byte_vec_delete(&binary);
  wasm_module_serialize(original, &binary);
  wasm_module_delete(original);
  const auto* restored = keep(wasm_module_deserialize(store, &binary), wasm_module_delete);
  EXPECT_EQ(result_of(instantiate(restored), "f").of.i32, 9);

  --binary.size;
  EXPECT_REFUSED(wasm_module_validate(store, &binary), "offset");
  EXPECT_REFUSED(wasm_module_deserialize(store, &binary), "offset");
  wasm_byte_vec_delete(&binary);
}

TEST_P(Standard, ASharedModuleServesOtherThreadsAndEngines) {
  const wasm_shared_module_t* shared =
      keep(wasm_module_share(module_of(R"((func (export "f") (result i32) (i32.const 9)))")),
           wasm_shared_module_delete);
  const auto run = [shared](wasm_engine_t* host) {
    wasm_store_t* own = wasm_store_new(host);
    wasm_module_t* module = wasm_module_obtain(own, shared);
    wasm_instance_t* instance = wasm_instance_new(own, module, nullptr, nullptr);
    wasm_extern_t* func = backstop_instance_export(instance, "f");
    wasm_val_t result = WASM_INIT_VAL;
    wasm_val_vec_t results{1, &result};
    EXPECT_EQ(wasm_func_call(wasm_extern_as_func(func), nullptr, &results), nullptr);
    EXPECT_EQ(result.of.i32, 9);
    wasm_extern_delete(func);
    wasm_instance_delete(instance);
    wasm_module_delete(module);
    wasm_store_delete(own);
  };
  const std::jthread first{run, engine};
  const std::jthread second{run, engine};
  run(keep(wasm_engine_new(), wasm_engine_delete));
}

}  // namespace
}  // namespace backstop::test
