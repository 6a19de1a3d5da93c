#include <backstop/engine.h>
#include <backstop/error.h>

#include <string>
#include <utility>

#include "api/access.h"
#include "api/engine_state.h"
#include "api/internal.h"
#include "tiering/policies/load.h"

namespace backstop {
namespace {

tiering::Mode mode_of(Tier tier) {
  switch (tier) {
    case Tier::interp:
      return tiering::Mode::interpret;
    case Tier::jit:
      return tiering::Mode::compile;
    case Tier::stress:
      return tiering::Mode::stress;
    case Tier::automatic:
      break;
  }
  return tiering::Mode::automatic;
}

void check(const EngineOptions& options) {
  if (options.compile_all && options.tier == Tier::interp) {
    throw UsageError{"the interp tier compiles nothing, so it cannot compile all functions"};
  }
  const bool needs_jit =
      options.compile_all || options.tier == Tier::jit || options.tier == Tier::stress;
  if (needs_jit && !has_jit()) {
    throw UsageError{"cannot run compiled code: " + std::string{tiering::jit_obstacle()}};
  }
}

std::shared_ptr<tiering::Cache> cache_of(const EngineOptions& options,
                                         const tiering::TestSwitches& testing) {
  if (options.cache_directory.empty() || tiering::build_id().empty()) {
    return nullptr;
  }
  return std::make_shared<tiering::Cache>(options.cache_directory, options.max_cache_size,
                                          testing.caches_all);
}

}  // namespace

void internal::distrust_directory(const Engine& engine, const std::string& path) {
  if (const auto& cache = detail::Access::state(engine)->tiers->options.cache) {
    cache->distrust(path);
  }
}

bool detail::EngineState::wants_guards() const {
  return tiering::compiles(tiers->options);
}

std::string_view version() noexcept {
  return BACKSTOP_VERSION;
}

bool has_jit() noexcept {
  return tiering::jit_obstacle().empty();
}

Engine::Engine(EngineOptions options) : state_(std::make_shared<detail::EngineState>()) {
  check(options);
  const auto testing = tiering::TestSwitches::from_environment();
  state_->tiers = std::make_shared<tiering::Tiers>(tiering::Options{
      .mode = mode_of(options.tier),
      .code = {.poll_in_loops = options.interruptible_loops,
               .trace_unwind = options.trace_unwind != nullptr,
               .burns_fuel = options.burns_fuel,
               .observes_throws = options.counts_throws,
               .keeps_frame_pointers = options.perf_map},
      .compile_all = options.compile_all,
      .perf_map = options.perf_map,
      .dump_ir = options.dump_ir,
      .dump_assembly = options.dump_asm,
      .cache = cache_of(options, testing),
      .testing = testing,
  });
  state_->options = std::move(options);
}

const EngineOptions& Engine::options() const noexcept {
  return state_->options;
}

Statistics Engine::statistics() const {
  using std::chrono::nanoseconds;
  const tiering::Statistics& compiler = state_->tiers->statistics;
  return {
      .modules_loaded = state_->modules_loaded,
      .module_bytes = state_->module_bytes,
      .load_time = nanoseconds{state_->load_nanoseconds.load()},
      .functions_compiled = compiler.compiled_functions,
      .loops_compiled = compiler.compiled_loop_entries,
      .compiled_bytes = compiler.compiled_wasm_bytes,
      .machine_code_bytes = compiler.machine_code_bytes,
      .foreground_compile_time = nanoseconds{compiler.foreground_nanoseconds.load()},
      .background_compile_time = nanoseconds{compiler.background_nanoseconds.load()},
      .functions_restored = compiler.restored_functions,
  };
}

}  // namespace backstop
