// A module's compiled code, made on demand: the part that the policies for
// `jit`, `auto` and `stress` share. Thread-safe.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "jit/compiler.h"
#include "runtime/store/context.h"
#include "tiering/policies/cached_code.h"
#include "tiering/tiers.h"

namespace backstop::tiering {

// What a CompiledModule is made of.
struct Recipe {
  std::shared_ptr<Tiers> tiers;
  std::shared_ptr<const rt::Module> module;
  rt::CodeOptions code;
};

class CompiledModule : public rt::Executable {
 public:
  // With the policy of the tiers' Mode, which must be one that compiles.
  static std::shared_ptr<CompiledModule> make(const Recipe& recipe);

  explicit CompiledModule(Recipe recipe);

  const rt::Module& module() const final { return *recipe_.module; }
  std::shared_ptr<rt::Executable> without_guards() final;

 protected:
  // Who wants the code, and whether they still do.
  struct Request {
    bool is_in_background = false;
    jit::ShouldCancel should_cancel{};
    rt::Profiles profiles{};
  };

  // For a guest that waits, until it is interrupted.
  static Request request_of(const rt::Context& context) {
    return {.should_cancel = [&context] { return context.is_interrupted(); }};
  }

  Tiers& tiers() const { return *recipe_.tiers; }

  // Null until it is compiled.
  const void* entry(rt::FunctionIndex function) const {
    return entries_[raw(function)].load(std::memory_order_acquire);
  }
  const void* loop_entry(rt::CodeOffset loop) const;

  bool has_cache() const { return cached_ != nullptr; }
  bool is_cached(rt::FunctionIndex function) const {
    return cached_ && cached_->contains(function);
  }
  // The entry, taken from the cache if need be. Null if it is not there. Throws std::bad_alloc.
  const void* restore_entry(rt::FunctionIndex function);

  // These compile unless that is done, and throw as jit::ModuleCode::compile does.
  const void* require_entry(rt::FunctionIndex function, const Request& request);
  const void* require_loop_entry(rt::FunctionIndex function, rt::CodeOffset loop,
                                 const Request& request);

  // Makes `function` run compiled code from now on.
  static void use_entry(rt::FunctionInstance& function, const void* entry);
  // Makes Context::loop_entry a copy of `function` that runs `entry`.
  static void prepare_entry(rt::Context& context, const rt::FunctionInstance& function,
                            const void* entry);
  // Traps with the compiler's exception, which is being handled.
  static rt::Outcome refuse(rt::Context& context) noexcept;

 private:
  // On all cores. Throws as jit::ModuleCode::compile does.
  void compile_all();
  const void* compile(rt::FunctionIndex function, std::optional<rt::CodeOffset> loop,
                      const Request& request);
  std::span<const uint8_t> place(jit::MachineCode code, rt::FunctionIndex function,
                                 bool is_loop_entry);

  Recipe recipe_;
  jit::ModuleCode code_;
  std::unique_ptr<CachedCode> cached_;  // May be null.
  std::vector<std::atomic<const void*>> entries_;
  mutable std::mutex loop_mutex_;
  std::map<rt::CodeOffset, const void*> loop_entries_;
  std::mutex unguarded_mutex_;
  std::shared_ptr<CompiledModule> unguarded_;  // Made on demand.
};

// One for each Mode that compiles.
std::shared_ptr<CompiledModule> make_lazy_module(const Recipe& recipe);
std::shared_ptr<CompiledModule> make_adaptive_module(const Recipe& recipe);
std::shared_ptr<CompiledModule> make_stressed_module(const Recipe& recipe);

}  // namespace backstop::tiering
