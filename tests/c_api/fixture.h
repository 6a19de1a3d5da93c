// A store and a linker on each tier, through the C API alone. What a test passes to `keep` is
// deleted when it ends, after the store: that order is allowed, and so every test tries it.
#pragma once

#include <backstop/c_hosts.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace backstop::test {

using Values = std::vector<wasm_val_t>;
using Kinds = std::vector<wasm_valkind_t>;
using Body = std::function<wasm_trap_t*(const wasm_val_t* args, wasm_val_t* results)>;

inline wasm_val_t i32(int32_t value) {
  return WASM_I32_VAL(value);
}

inline wasm_val_t ref(wasm_ref_t* reference) {
  return WASM_REF_VAL(reference);
}

inline std::string text_of(const wasm_byte_vec_t& bytes) {
  return {bytes.data, bytes.data + bytes.size};
}

// Without its zero, which it must have.
inline std::string take_message(wasm_message_t& message) {
  std::string text = text_of(message);
  wasm_byte_vec_delete(&message);
  if (!text.ends_with('\0')) {
    return "(no message)";
  }
  text.pop_back();
  return text;
}

inline std::string message_of(const wasm_trap_t* trap) {
  wasm_message_t message;
  wasm_trap_message(trap, &message);
  return take_message(message);
}

inline std::string take_error() {
  std::string error = backstop_last_error();
  backstop_clear_error();
  return error;
}

inline wasm_valtype_vec_t type_list(const Kinds& kinds) {
  wasm_valtype_vec_t list;
  wasm_valtype_vec_new_uninitialized(&list, kinds.size());
  for (size_t i = 0; i < kinds.size(); ++i) {
    list.data[i] = wasm_valtype_new(kinds[i]);
  }
  return list;
}

inline Kinds kinds_in(const wasm_valtype_vec_t* list) {
  Kinds kinds;
  for (size_t i = 0; i < list->size; ++i) {
    kinds.push_back(wasm_valtype_kind(list->data[i]));
  }
  return kinds;
}

// A finalizer for a pointer to an int.
inline void count_finalization(void* counter) {
  ++*static_cast<int*>(counter);
}

struct Outcome {
  wasm_trap_t* trap = nullptr;
  Values results;
};

class CApi : public testing::TestWithParam<backstop_tier_t> {
 protected:
  CApi() { restart(); }
  ~CApi() override { delete_store(); }

  void delete_store() { wasm_store_delete(std::exchange(store, nullptr)); }

  // A new engine, store and linker.
  void restart(const std::function<void(wasm_config_t*)>& configure = nullptr,
               const backstop_store_limits_t& limits = {}) {
    delete_store();
    wasm_config_t* config = wasm_config_new();
    backstop_config_set_tier(config, GetParam());
    if (configure) {
      configure(config);
    }
    engine = keep(wasm_engine_new_with_config(config), wasm_engine_delete);
    store = backstop_store_new(engine, &limits);
    linker = keep(backstop_linker_new(store), backstop_linker_delete);
  }

  // A null object ends the test, with the reason.
  template <typename T>
  T* keep(T* object, void (*destroy)(T*)) {
    if (object == nullptr) {
      throw std::runtime_error{take_error()};
    }
    kept_.emplace_back(object, destroy);
    return object;
  }

  wasm_trap_t* keep(wasm_trap_t* trap) {
    return trap == nullptr ? nullptr : keep(trap, wasm_trap_delete);
  }

  wasm_module_t* module_of(std::string_view text) {
    return keep(backstop_module_from_text(store, text.data(), text.size()), wasm_module_delete);
  }

  wasm_instance_t* instantiate(const wasm_module_t* module) {
    return keep(backstop_linker_instantiate(linker, module, nullptr), wasm_instance_delete);
  }
  wasm_instance_t* instantiate(std::string_view text) { return instantiate(module_of(text)); }

  wasm_extern_t* find(const wasm_instance_t* instance, const char* name) {
    return keep(backstop_instance_export(instance, name), wasm_extern_delete);
  }

  wasm_functype_t* signature(const Kinds& params, const Kinds& results) {
    wasm_valtype_vec_t param_list = type_list(params);
    wasm_valtype_vec_t result_list = type_list(results);
    return keep(wasm_functype_new(&param_list, &result_list), wasm_functype_delete);
  }

  // Defines host.`name`.
  wasm_func_t* define(const char* name, const Kinds& params, const Kinds& results, Body body) {
    const auto run = [](void* env, const wasm_val_vec_t* in, wasm_val_vec_t* out) {
      return (*static_cast<Body*>(env))(in->data, out->data);
    };
    Body* env = &bodies_.emplace_back(std::move(body));
    wasm_func_t* func =
        keep(wasm_func_new_with_env(store, signature(params, results), run, env, nullptr),
             wasm_func_delete);
    EXPECT_TRUE(backstop_linker_define(linker, "host", name, wasm_func_as_extern(func)));
    return func;
  }

  wasm_extern_t* define_tag(const char* name, const Kinds& payload) {
    wasm_valtype_vec_t list = type_list(payload);
    const wasm_externtype_t* type = keep(backstop_tagtype_new(&list), wasm_externtype_delete);
    wasm_extern_t* tag = keep(backstop_tag_new(store, type), wasm_extern_delete);
    EXPECT_TRUE(backstop_linker_define(linker, "host", name, tag));
    return tag;
  }

  wasm_ref_t* new_foreign() {
    return wasm_foreign_as_ref(keep(wasm_foreign_new(store), wasm_foreign_delete));
  }

  // The trap and any references among the results are kept.
  Outcome call(const wasm_func_t* func, Values args = {}) {
    Outcome outcome{nullptr, Values(wasm_func_result_arity(func))};
    const wasm_val_vec_t in{args.size(), args.data()};
    wasm_val_vec_t out{outcome.results.size(), outcome.results.data()};
    outcome.trap = keep(wasm_func_call(func, &in, &out));
    for (const wasm_val_t& result : outcome.results) {
      if (wasm_valkind_is_ref(result.kind) && result.of.ref != nullptr) {
        keep(result.of.ref, wasm_ref_delete);
      }
    }
    return outcome;
  }
  Outcome call(const wasm_instance_t* instance, const char* name, Values args = {}) {
    return call(wasm_extern_as_func(find(instance, name)), std::move(args));
  }

  // The one result of a call that must return.
  wasm_val_t result_of(const wasm_instance_t* instance, const char* name, Values args = {}) {
    const Outcome outcome = call(instance, name, std::move(args));
    if (outcome.trap != nullptr) {
      throw std::runtime_error{message_of(outcome.trap)};
    }
    return outcome.results.at(0);
  }

  wasm_engine_t* engine = nullptr;
  wasm_store_t* store = nullptr;
  backstop_linker_t* linker = nullptr;

 private:
  std::list<Body> bodies_;
  std::vector<std::shared_ptr<void>> kept_;
};

inline std::vector<backstop_tier_t> c_tiers() {
  if (!backstop_has_jit()) {
    return {BACKSTOP_TIER_INTERP, BACKSTOP_TIER_AUTO};
  }
  return {BACKSTOP_TIER_INTERP, BACKSTOP_TIER_JIT, BACKSTOP_TIER_AUTO, BACKSTOP_TIER_STRESS};
}

inline std::string c_tier_name(const testing::TestParamInfo<backstop_tier_t>& info) {
  const std::vector<std::string> names{"auto", "interp", "jit", "stress"};
  return names.at(info.param);
}

}  // namespace backstop::test

#define BACKSTOP_C_SUITE(Suite) \
  using Suite = CApi;           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(c_tiers()), c_tier_name)

// The expression gives null, false or zero, and leaves a message with `text` in it.
#define EXPECT_REFUSED(expression, text) \
  EXPECT_FALSE(expression);              \
  EXPECT_THAT(take_error(), testing::HasSubstr(text))
