// A host in C. Its guest prints through WASI, is thrown an exception, and runs past a deadline.
#include <backstop/c_hosts.h>

#include <stdio.h>
#include <stdlib.h>

static const char guest[] =
    "(import \"wasi_snapshot_preview1\" \"fd_write\"\n"
    "  (func $write (param i32 i32 i32 i32) (result i32)))\n"
    "(import \"host\" \"not_a_digit\" (tag $not_a_digit (param i32)))\n"
    "(import \"host\" \"digit\" (func $digit (param i32) (result i32)))\n"
    "(memory (export \"memory\") 1)\n"
    "(data (i32.const 0) \"\\10\\00\\00\\00\\0f\\00\\00\\00\")  ;; 15 bytes at address 16\n"
    "(data (i32.const 16) \"Hello from Wasm\")\n"
    "(func (export \"greet\") (param i32) (result i32)\n"
    "  (call $write (local.get 0) (i32.const 0) (i32.const 1) (i32.const 8)))\n"
    "(func (export \"strict\") (param i32) (result i32)\n"
    "  (call $digit (local.get 0)))\n"
    "(func (export \"lenient\") (param i32) (result i32)\n"
    "  (try (result i32)\n"
    "    (do (call $digit (local.get 0)))\n"
    "    (catch $not_a_digit (drop) (i32.const -1))))\n"
    "(func (export \"spin\") (param i32) (result i32)\n"
    "  (loop (br 0))\n"
    "  (unreachable))\n";

static const uint64_t ten_milliseconds = 10 * 1000 * 1000;

static void require(bool has_succeeded) {
  if (!has_succeeded) {
    fprintf(stderr, "%s\n", backstop_last_error());
    exit(EXIT_FAILURE);
  }
}

static void print_output(void* env, const char* bytes, size_t size) {
  (void)env;
  printf("the guest says: %.*s\n", (int)size, bytes);
}

// Returning an exception throws it into the guest.
static wasm_trap_t* digit(void* tag, const wasm_val_vec_t* args, wasm_val_vec_t* results) {
  const int32_t character = args->data[0].of.i32;
  if (character < '0' || character > '9') {
    return backstop_exception_new(tag, args);
  }
  results->data[0].of.i32 = character - '0';
  return NULL;
}

static wasm_extern_t* new_tag(wasm_store_t* store) {
  wasm_valtype_t* const payload[] = {wasm_valtype_new_i32()};
  wasm_valtype_vec_t params;
  wasm_valtype_vec_new(&params, 1, payload);
  wasm_externtype_t* type = backstop_tagtype_new(&params);
  wasm_extern_t* tag = backstop_tag_new(store, type);
  wasm_externtype_delete(type);
  return tag;
}

static wasm_instance_t* instantiate(wasm_store_t* store, wasm_extern_t* tag) {
  backstop_linker_t* linker = backstop_linker_new(store);

  backstop_wasi_options_t* options = backstop_wasi_options_new();
  require(backstop_wasi_set_output(options, BACKSTOP_STDOUT, print_output, NULL));
  require(backstop_linker_add_wasi(linker, options));
  backstop_wasi_options_delete(options);

  wasm_functype_t* type = wasm_functype_new_1_1(wasm_valtype_new_i32(), wasm_valtype_new_i32());
  wasm_func_t* func = wasm_func_new_with_env(store, type, digit, tag, NULL);
  require(backstop_linker_define(linker, "host", "digit", wasm_func_as_extern(func)));
  require(backstop_linker_define(linker, "host", "not_a_digit", tag));
  wasm_func_delete(func);
  wasm_functype_delete(type);

  wasm_module_t* module = backstop_module_from_text(store, guest, strlen(guest));
  require(module != NULL);
  wasm_instance_t* instance = backstop_linker_instantiate(linker, module, NULL);
  require(instance != NULL);
  wasm_module_delete(module);
  backstop_linker_delete(linker);
  return instance;
}

// Calls an export that takes and returns an i32, and prints how that ends.
static void call(const wasm_instance_t* instance, const char* name, int32_t argument,
                 const wasm_extern_t* tag) {
  wasm_extern_t* func = backstop_instance_export(instance, name);
  require(func != NULL);
  wasm_val_t in[] = {WASM_I32_VAL(argument)};
  wasm_val_t out[] = {WASM_INIT_VAL};
  const wasm_val_vec_t args = WASM_ARRAY_VEC(in);
  wasm_val_vec_t results = WASM_ARRAY_VEC(out);

  wasm_trap_t* trap = wasm_func_call(wasm_extern_as_func(func), &args, &results);
  if (trap == NULL) {
    printf("%s returned %d\n", name, out[0].of.i32);
  } else if (backstop_exception_matches(trap, tag)) {
    wasm_val_vec_t payload;
    require(backstop_exception_payload(trap, &payload));
    printf("%s threw not_a_digit('%c')\n", name, payload.data[0].of.i32);
    wasm_val_vec_delete(&payload);
  } else {
    printf("%s failed: %s\n", name, backstop_last_error());
  }
  wasm_trap_delete(trap);
  wasm_extern_delete(func);
}

int main(void) {
  wasm_engine_t* engine = wasm_engine_new();
  wasm_store_t* store = wasm_store_new(engine);
  wasm_extern_t* tag = new_tag(store);
  wasm_instance_t* instance = instantiate(store, tag);

  call(instance, "greet", BACKSTOP_STDOUT, tag);
  call(instance, "strict", '7', tag);
  call(instance, "lenient", 'x', tag);
  call(instance, "strict", 'y', tag);

  backstop_deadline_t* deadline = backstop_deadline_new(store, ten_milliseconds);
  require(deadline != NULL);
  call(instance, "spin", 0, tag);
  backstop_deadline_delete(deadline);

  wasm_instance_delete(instance);
  wasm_extern_delete(tag);
  wasm_store_delete(store);
  wasm_engine_delete(engine);
  return EXIT_SUCCESS;
}
