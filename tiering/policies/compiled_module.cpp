#include "tiering/policies/compiled_module.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <new>
#include <string>
#include <thread>

#include "jit/code/target.h"
#include "runtime/exec/trap.h"
#include "tiering/policies/perf_map.h"

namespace backstop::tiering {
namespace {

jit::Options jit_options(const Recipe& recipe) {
  const Options& options = recipe.tiers->options;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only a concurrent setenv would make it so.
  static const bool check = std::getenv("BACKSTOP_CHECK_JIT") != nullptr;
  return {.code = recipe.code,
          .binds_calls = options.mode != Mode::stress,
          .check = check,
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
  const std::span<const uint8_t> code = code_.compile(function, loop, request.should_cancel);
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;

  Statistics& statistics = tiers().statistics;
  ++(loop ? statistics.compiled_loop_entries : statistics.compiled_functions);
  statistics.compiled_wasm_bytes += module().functions[function].body.size();
  statistics.machine_code_bytes += code.size();
  (request.is_in_background ? statistics.background_nanoseconds
                            : statistics.foreground_nanoseconds) += time.count();
  if (tiers().options.perf_map) {
    add_to_perf_map(code, module(), function);
  }
  return code.data();
}

// Two threads may compile one function at once. Both results are right, and both stay.
const void* CompiledModule::require_entry(rt::FunctionIndex function, const Request& request) {
  const void* code = entry(function);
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
  std::atomic<uint32_t> next = 0;
  const auto work = [&] {
    for (uint32_t number = next++; number < module().functions.size(); number = next++) {
      if (module().functions[rt::FunctionIndex{number}].is_imported()) {
        continue;
      }
      try {
        require_entry(rt::FunctionIndex{number}, {});
      } catch (const jit::TooComplex&) {
        // What becomes of it is decided when it is called, as without this option.
        continue;
      }
    }
  };
  std::vector<std::future<void>> helpers;
  const uint32_t threads = std::min(std::thread::hardware_concurrency(), module().functions.size());
  for (uint32_t thread = 1; thread < threads; ++thread) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (std::future<void>& helper : helpers) {
    helper.get();
  }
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
