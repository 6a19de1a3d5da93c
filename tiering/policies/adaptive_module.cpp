// Mode::automatic: functions start in the interpreter, and hot ones are compiled in the background.
//
// A function changes tier at its next call. If it is still looping in the interpreter by then, an
// entry is compiled for that loop. Nothing ever goes back. One that the code cache has is never
// interpreted.
//
// Most programs have a few hot functions, and it pays to wait for good profiles of those. A *large*
// one, which has called very many functions, spends its time in lukewarm ones instead. Its
// functions are queued almost at once, and the queue finds the warmest. With a cache, even those
// that ran only once are compiled for the next run, when the compiler has nothing better to do.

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

// In bytes of Wasm interpreted. Compiling a byte costs about as much as interpreting it 200 times,
// but on another core, so it is worth starting well before that.
struct Threshold {
  uint64_t least;
  uint64_t per_byte;
};
constexpr Threshold hot{20'000, 50};
constexpr Threshold lukewarm{1'000, 3};
constexpr int32_t budget_between_questions = 1'000;

constexpr uint32_t functions_of_large_program = 1'000;
// A larger one would keep hot functions waiting.
constexpr size_t largest_function_to_prepare = size_t{32} << 10U;

// A call that is about to return should not cost a loop entry, so the first questions are passed
// over.
constexpr uint32_t first_misses = 10;
// How many times a loop asks in vain before an entry is compiled for another loop of its function.
constexpr uint32_t questions_between_loop_entries = 320;
// Each entry is a copy of the rest of its function. After this many, a function has to be
// interpreted for as long as it takes to compile before it gets another.
constexpr uint32_t free_loop_entries = 16;
constexpr uint64_t compiling_per_byte = 1'000;

class AdaptiveModule final : public CompiledModule, public rt::TierUpPolicy {
 public:
  explicit AdaptiveModule(const Recipe& recipe)
      : CompiledModule(recipe),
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

  int32_t next_budget() const override { return budget_between_questions; }

  bool on_hot_call(rt::FunctionInstance& function) noexcept override {
    tiers().queue.resume();
    count_question(function.index);
    if (adopt_entry(function)) {
      return true;
    }
    if (has_passed(function.index, is_large() ? lukewarm : hot) &&
        progress_[raw(function.index)].heat++ == 0) {
      request(function.index, std::nullopt);
    }
    return false;
  }

  bool on_hot_loop(rt::Context& context, rt::FunctionInstance& function,
                   rt::CodeOffset loop) noexcept override {
    if (!on_hot_call(function) || !has_passed(function.index, hot)) {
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
    std::atomic<uint32_t> questions = 0;
    std::atomic<uint32_t> heat = 0;    // Those that have found no code, since it was asked for.
    std::atomic<uint32_t> misses = 0;  // Since the last loop entry.
    std::atomic<uint32_t> loop_entries = 0;
    std::atomic<bool> is_compiling_loop = false;
  };

  static rt::Outcome restore_and_call(rt::Context& context, rt::FunctionInstance& callee,
                                      rt::Instance* /*caller*/) noexcept {
    auto& self = static_cast<AdaptiveModule&>(*callee.instance->executable);
    callee.invoke = interp::invoke;
    self.count_question(callee.index);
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

  bool is_large() const { return started_functions_ >= functions_of_large_program; }

  bool has_passed(rt::FunctionIndex function, Threshold threshold) const {
    const uint64_t work =
        uint64_t{progress_[raw(function)].questions - 1} * budget_between_questions;
    return work >= threshold.least + threshold.per_byte * body(function).size();
  }

  void count_question(rt::FunctionIndex function) {
    if (progress_[raw(function)].questions++ == 0) {
      note_start(function);
    }
  }

  void note_start(rt::FunctionIndex started) {
    const uint32_t count = ++started_functions_;
    if (!has_cache() || count < functions_of_large_program) {
      return;
    }
    if (count > functions_of_large_program) {
      return prepare_for_next_run(started);
    }
    for (const rt::FunctionIndex function : module().code_order) {
      if (progress_[raw(function)].questions != 0) {
        prepare_for_next_run(function);
      }
    }
  }

  void prepare_for_next_run(rt::FunctionIndex function) {
    if (body(function).size() <= largest_function_to_prepare && !is_cached(function)) {
      request(function, std::nullopt, /*can_wait=*/true);
    }
  }

  uint64_t misses_to_wait(rt::FunctionIndex function) const {
    const uint32_t entries = progress_[raw(function)].loop_entries;
    if (entries < free_loop_entries) {
      return entries == 0 ? first_misses : questions_between_loop_entries;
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
  std::atomic<uint32_t> started_functions_ = 0;
  std::vector<Progress> progress_;
  interp::ModuleCode interpreted_;
};

}  // namespace

std::shared_ptr<CompiledModule> make_adaptive_module(const Recipe& recipe) {
  return std::make_shared<AdaptiveModule>(recipe);
}

}  // namespace backstop::tiering
