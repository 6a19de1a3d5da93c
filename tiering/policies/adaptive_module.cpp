// Mode::automatic: functions start in the interpreter, and hot ones are compiled in the background.
//
// A function changes tier at its next call. If it is still looping in the interpreter by then, an
// entry is compiled for that loop. Nothing ever goes back. One that the code cache has is never
// interpreted.
//
// A large program spends much of its time in functions that never get hot in one run. So with a
// cache, whatever runs is compiled for the next run when the compiler has nothing better to do.

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "interp/interpreter.h"
#include "jit/code/target.h"
#include "tiering/compile_queue.h"
#include "tiering/policies/compiled_module.h"

namespace backstop::tiering {
namespace {

// In bytes of Wasm interpreted. Compiling a byte costs about as much as interpreting it a thousand
// times, but on another core, so it is worth starting well before that.
constexpr int64_t least_budget = 20'000;
constexpr int64_t budget_per_byte = 50;
constexpr int32_t budget_between_questions = 5'000;
// A call that is about to return should not cost a loop entry, so the first question is passed
// over.
constexpr uint32_t first_miss = 2;
// How many times a loop asks in vain before an entry is compiled for another loop of its function.
constexpr uint32_t questions_between_loop_entries = 64;
// Each entry is a copy of the rest of its function. After this many, a function has to be
// interpreted for as long as it takes to compile before it gets another.
constexpr uint32_t free_loop_entries = 16;
constexpr uint64_t compiling_per_byte = 1'000;

// In a smaller module the lukewarm functions cost little, and a larger one would keep hot functions
// waiting.
constexpr size_t least_module_to_prepare = size_t{1} << 20U;
constexpr size_t largest_function_to_prepare = size_t{32} << 10U;

class AdaptiveModule final : public CompiledModule, public rt::TierUpPolicy {
 public:
  explicit AdaptiveModule(const Recipe& recipe)
      : CompiledModule(recipe),
        prepares_next_run_(has_cache() && module().end_offset >= least_module_to_prepare),
        progress_(module().functions.size()),
        interpreted_(module(), recipe.code, this) {}
  ~AdaptiveModule() override {
    is_closing_ = true;
    tiers().queue.cancel(this);
  }
  AdaptiveModule(const AdaptiveModule&) = delete;
  AdaptiveModule& operator=(const AdaptiveModule&) = delete;

  void bind(rt::FunctionInstance& function) override {
    interpreted_.bind(function);
    function.native_entry = jit::target::exit_entry(function.type());
    if (!adopt_entry(function) && is_cached(function.index)) {
      function.invoke = restore_and_call;
    }
  }

  int32_t first_budget(rt::FunctionIndex function) const override {
    return is_prepared_early(function) ? 0 : budget_until_hot(function);
  }
  int32_t next_budget() const override { return budget_between_questions; }

  bool on_hot_call(rt::FunctionInstance& function) noexcept override {
    tiers().queue.resume();
    if (adopt_entry(function)) {
      return true;
    }
    if (!is_lukewarm(function.index) && progress_[raw(function.index)].heat++ == 0) {
      request(function.index, std::nullopt);
    }
    return false;
  }

  bool on_hot_loop(rt::Context& context, rt::FunctionInstance& function,
                   rt::CodeOffset loop) noexcept override {
    if (!on_hot_call(function) || is_lukewarm(function.index)) {
      return false;
    }
    if (const void* code = loop_entry(loop)) {
      prepare_entry(context, function, code);
      return true;
    }
    Progress& progress = progress_[raw(function.index)];
    ++progress.heat;
    if (!progress.is_compiling_loop && ++progress.misses >= misses_to_wait(function.index)) {
      progress.is_compiling_loop = true;
      progress.misses = 0;
      ++progress.loop_entries;
      request(function.index, loop);
    }
    return false;
  }

 private:
  struct Progress {
    std::atomic<uint32_t> heat = 0;    // Questions that have found no code.
    std::atomic<uint32_t> misses = 0;  // Since the last loop entry.
    std::atomic<uint32_t> loop_entries = 0;
    std::atomic<uint32_t> early_questions = 0;
    std::atomic<bool> is_compiling_loop = false;
  };

  static rt::Outcome restore_and_call(rt::Context& context, rt::FunctionInstance& callee,
                                      rt::Instance* /*caller*/) noexcept {
    auto& self = static_cast<AdaptiveModule&>(*callee.instance->executable);
    callee.invoke = interp::invoke;
    try {
      self.restore_entry(callee.index);
      self.adopt_entry(callee);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      // It is interpreted.
    }
    context.tail_callee = &callee;
    return rt::Outcome::tail_call;
  }

  rt::Bytes body(rt::FunctionIndex function) const { return module().functions[function].body; }

  int32_t budget_until_hot(rt::FunctionIndex function) const {
    const int64_t budget = least_budget + budget_per_byte * std::ssize(body(function));
    return static_cast<int32_t>(std::min<int64_t>(budget, INT32_MAX));
  }

  bool is_prepared_early(rt::FunctionIndex function) const {
    return prepares_next_run_ && body(function).size() <= largest_function_to_prepare;
  }

  // Counts a question that such a function has asked before it is hot.
  bool is_lukewarm(rt::FunctionIndex function) {
    std::atomic<uint32_t>& questions = progress_[raw(function)].early_questions;
    if (!is_prepared_early(function) ||
        int64_t{questions} * budget_between_questions >= budget_until_hot(function)) {
      return false;
    }
    if (questions++ == 0) {
      request(function, std::nullopt, /*can_wait=*/true);
    }
    return true;
  }

  uint64_t misses_to_wait(rt::FunctionIndex function) const {
    const uint32_t entries = progress_[raw(function)].loop_entries;
    if (entries < free_loop_entries) {
      return entries == 0 ? first_miss : questions_between_loop_entries;
    }
    return std::max<uint64_t>(
        questions_between_loop_entries,
        body(function).size() * compiling_per_byte / budget_between_questions);
  }

  bool adopt_entry(rt::FunctionInstance& function) const {
    const void* code = entry(function.index);
    if (code != nullptr) {
      use_entry(function, code);
    }
    return code != nullptr;
  }

  // Without the memory, the thread or the budget to compile it, the function stays interpreted.
  void request(rt::FunctionIndex function, std::optional<rt::CodeOffset> loop,
               bool can_wait = false) noexcept {
    const auto run = [this, function, loop] {
      const Request in_background{
          .is_in_background = true,
          .should_cancel = [this] { return is_closing_.load(); },
          .profiles = [this](rt::FunctionIndex of) { return interpreted_.profile(of); }};
      try {
        if (loop) {
          require_loop_entry(function, *loop, in_background);
          progress_[raw(function)].is_compiling_loop = false;
        } else {
          require_entry(function, in_background);
        }
      } catch (const std::exception&) {
        return;
      }
    };
    if (tiers().options.testing.waits_for_jit) {
      return run();
    }
    try {
      tiers().queue.add(
          {this, can_wait ? nullptr : &progress_[raw(function)].heat, body(function).size(), run});
    } catch (const std::exception&) {
      return;
    }
  }

  std::atomic<bool> is_closing_ = false;
  bool prepares_next_run_;
  std::vector<Progress> progress_;
  interp::ModuleCode interpreted_;
};

}  // namespace

std::shared_ptr<CompiledModule> make_adaptive_module(const Recipe& recipe) {
  return std::make_shared<AdaptiveModule>(recipe);
}

}  // namespace backstop::tiering
