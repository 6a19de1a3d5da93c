// Engines and their options.
#include <backstop/engine.h>

#include <memory>

#include "api/c/store.h"

struct wasm_config_t {
  backstop::EngineOptions options;
};

namespace backstop::c {
namespace {

static_assert(Tier{BACKSTOP_TIER_AUTO} == Tier::automatic &&
              Tier{BACKSTOP_TIER_INTERP} == Tier::interp && Tier{BACKSTOP_TIER_JIT} == Tier::jit &&
              Tier{BACKSTOP_TIER_STRESS} == Tier::stress);

EngineOptions& options_of(wasm_config_t* config) {
  return required(config, "configuration").options;
}

Statistics statistics_of(const wasm_engine_t* engine) {
  return required(engine, "engine").engine.statistics();
}

}  // namespace

extern "C" {

const char* backstop_version(void) {
  return version().data();  // It views a literal.
}

bool backstop_has_jit(void) {
  return has_jit();
}

wasm_config_t* wasm_config_new(void) {
  return guarded([] { return new wasm_config_t; });
}

void wasm_config_delete(wasm_config_t* config) {
  delete config;
}

bool backstop_config_set_tier(wasm_config_t* config, backstop_tier_t tier) {
  return succeeds([&] {
    if (tier > BACKSTOP_TIER_STRESS) {
      refuse_number("tier", tier);
    }
    options_of(config).tier = Tier{tier};
  });
}

bool backstop_config_set_compile_all(wasm_config_t* config, bool enabled) {
  return succeeds([&] { options_of(config).compile_all = enabled; });
}

bool backstop_config_set_cache(wasm_config_t* config, const char* directory, uint64_t max_size) {
  return succeeds([&] {
    EngineOptions& options = options_of(config);
    options.cache_directory = required_text(directory, "directory");
    options.max_cache_size = max_size == 0 ? EngineOptions{}.max_cache_size : max_size;
  });
}

bool backstop_config_set_burns_fuel(wasm_config_t* config, bool enabled) {
  return succeeds([&] { options_of(config).burns_fuel = enabled; });
}

bool backstop_config_set_interruptible_loops(wasm_config_t* config, bool enabled) {
  return succeeds([&] { options_of(config).interruptible_loops = enabled; });
}

wasm_engine_t* wasm_engine_new(void) {
  return guarded([] { return new wasm_engine_t{Engine{}}; });
}

wasm_engine_t* wasm_engine_new_with_config(wasm_config_t* config) {
  const std::unique_ptr<wasm_config_t> taken{config};
  return guarded([&] { return new wasm_engine_t{Engine{options_of(config)}}; });
}

void wasm_engine_delete(wasm_engine_t* engine) {
  delete engine;
}

uint64_t backstop_engine_functions_compiled(const wasm_engine_t* engine) {
  return guarded([&] { return statistics_of(engine).functions_compiled; });
}

uint64_t backstop_engine_functions_restored(const wasm_engine_t* engine) {
  return guarded([&] { return statistics_of(engine).functions_restored; });
}

}  // extern "C"

}  // namespace backstop::c
