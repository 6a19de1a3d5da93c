#include "tiering/policies/compiled_module.h"

#include <chrono>
#include <new>
#include <string>

#include "jit/code/target.h"
#include "runtime/exec/trap.h"
#include "runtime/module/parallel.h"
#include "tiering/policies/false_profile.h"
#include "tiering/policies/perf_map.h"

namespace backstop::tiering {
namespace {

jit::Options jit_options(const Recipe& recipe) {
  const Options& options = recipe.tiers->options;
  return {.code = recipe.code,
          .binds_calls = options.mode != Mode::stress,
          .check = options.testing.checks_jit,
          .dump_ir = options.dump_ir,
          .dump_assembly = options.dump_assembly};
}

}  // namespace

std::shared_ptr<CompiledModule> CompiledModule::make(const Recipe& recipe) {
  const Options& options = recipe.tiers->options;
  auto make_policy = make_adaptive_module;
  if (options.mode != Mode::automatic) {
    make_policy = options.mode == Mode::compile ? make_lazy_module : make_stressed_module;
  }
  std::shared_ptr<CompiledModule> compiled = make_policy(recipe);
  if (options.compile_all) {
    compiled->compile_all();
  }
  return compiled;
}

CompiledModule::CompiledModule(Recipe recipe)
    : recipe_(std::move(recipe)),
      code_(module(), jit_options(recipe_)),
      cached_(CachedCode::open(tiers().options.cache, module(), jit_options(recipe_))),
      entries_(module().functions.size()) {}

std::shared_ptr<rt::Executable> CompiledModule::without_guards() {
  const std::scoped_lock lock{unguarded_mutex_};
  if (unguarded_ == nullptr && recipe_.code.has_guards) {
    Recipe checking = recipe_;
    checking.code.has_guards = false;
    unguarded_ = make(checking);
  }
  return unguarded_;
}

const void* CompiledModule::compile(rt::FunctionIndex function, std::optional<rt::CodeOffset> loop,
                                    const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  rt::Profiles profiles = request.profiles;
  if (const std::optional<uint64_t> seed = tiers().options.testing.false_profiles) {
    profiles = [this, seed](rt::FunctionIndex of) { return false_profile(module(), of, *seed); };
  }
  jit::MachineCode compiled =
      code_.compile(function, loop, request.should_cancel, std::move(profiles));
  if (cached_ && !loop) {
    cached_->add(function, compiled);
  }
  const std::span<const uint8_t> code = place(std::move(compiled), function, loop.has_value());
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;

  Statistics& statistics = tiers().statistics;
  ++(loop ? statistics.compiled_loop_entries : statistics.compiled_functions);
  statistics.compiled_wasm_bytes += module().functions[function].body.size();
  statistics.machine_code_bytes += code.size();
  (request.is_in_background ? statistics.background_nanoseconds
                            : statistics.foreground_nanoseconds) += time.count();
  return code.data();
}

std::span<const uint8_t> CompiledModule::place(jit::MachineCode code, rt::FunctionIndex function,
                                               bool is_loop_entry) {
  const std::span<const uint8_t> placed = code_.place(std::move(code), function, is_loop_entry);
  if (tiers().options.perf_map) {
    add_to_perf_map(placed, module(), function);
  }
  return placed;
}

const void* CompiledModule::restore_entry(rt::FunctionIndex function) {
  if (const void* code = entry(function); code != nullptr || cached_ == nullptr) {
    return code;
  }
  std::optional<jit::MachineCode> restored = cached_->read(function);
  if (!restored) {
    return nullptr;
  }
  const void* code = place(std::move(*restored), function, /*is_loop_entry=*/false).data();
  entries_[raw(function)].store(code, std::memory_order_release);
  ++tiers().statistics.restored_functions;
  return code;
}

// Two threads may compile one function at once. Both results are right, and both stay.
const void* CompiledModule::require_entry(rt::FunctionIndex function, const Request& request) {
  const void* code = restore_entry(function);
  if (code == nullptr) {
    code = compile(function, std::nullopt, request);
    entries_[raw(function)].store(code, std::memory_order_release);
  }
  return code;
}

const void* CompiledModule::loop_entry(rt::CodeOffset loop) const {
  const std::scoped_lock lock{loop_mutex_};
  const auto found = loop_entries_.find(loop);
  return found != loop_entries_.end() ? found->second : nullptr;
}

const void* CompiledModule::require_loop_entry(rt::FunctionIndex function, rt::CodeOffset loop,
                                               const Request& request) {
  const void* code = loop_entry(loop);
  if (code == nullptr) {
    code = compile(function, loop, request);
    const std::scoped_lock lock{loop_mutex_};
    loop_entries_.emplace(loop, code);
  }
  return code;
}

void CompiledModule::compile_all() {
  rt::on_all_cores(module().code_order.size(), [this](size_t position) {
    try {
      require_entry(module().code_order[position], {});
    } catch (const jit::TooComplex&) {
      // What becomes of it is decided when it is called, as without this option.
      return;
    }
  });
}

void CompiledModule::use_entry(rt::FunctionInstance& function, const void* entry) {
  function.native_entry = entry;
  function.invoke = jit::target::invoker(function.type());
}

void CompiledModule::prepare_entry(rt::Context& context, const rt::FunctionInstance& function,
                                   const void* entry) {
  context.loop_entry = function;
  use_entry(context.loop_entry, entry);
}

rt::Outcome CompiledModule::refuse(rt::Context& context) noexcept {
  try {
    throw;
  } catch (const jit::Cancelled&) {
    return rt::raise_trap(context, rt::TrapKind::interrupted);
  } catch (const std::bad_alloc&) {
    return rt::raise_trap(context, rt::TrapKind::out_of_memory);
  } catch (const std::exception& error) {
    return rt::raise_host_trap(context, std::string{"cannot compile: "} + error.what());
  }
}

}  // namespace backstop::tiering
