// A function's slot code, and the layout of its frames.
//
//   | parameters | Link | other locals | exception slots | operand stack ... |
//
// A callee's frame begins at its arguments on the caller's operand stack, so a call moves nothing.
// An i32 or f32 in a slot or in the integer accumulator always has an upper half of zero.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "interp/shape.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/function_instance.h"
#include "runtime/unwind/handler_table.h"

namespace backstop::interp {

class ModuleCode;

// Where a function is at some moment. Saved in a frame, it is where that frame returns to.
struct Link {
  const Word* pc;
  rt::Slot* frame;
  rt::FunctionInstance* function;
};

inline constexpr uint32_t link_slots = 3;
static_assert(sizeof(Link) <= link_slots * sizeof(rt::Slot));

// Locals are cleared this many slots at a time, which is quicker than clearing the exact number. A
// call clears the first batch, and a function with more locals clears the rest itself.
inline constexpr uint32_t slots_per_clearing = 8;

// What a count_step adds to. Threads may lose each other's updates.
using StepCounter = std::atomic<uint64_t>;

// A field of slot code that changes as it runs, to make a profile (runtime/exec/profile.h). It lies
// there because that cache line is at hand. Threads may lose each other's updates.
class ProfileField {
 public:
  explicit ProfileField(const Word* field) : field_(*const_cast<Word*>(field)) {}

  Word get() const { return field_.load(std::memory_order_relaxed); }
  void set(Word value) const { field_.store(value, std::memory_order_relaxed); }
  void increase() const { set(get() + 1); }

 private:
  std::atomic_ref<Word> field_;
};

// A step whose first own fields are ProfileFields.
struct Probe {
  uint32_t position;  // Of the first.
  rt::CodeOffset offset;
};

enum class InlinedCall : uint32_t {};
inline constexpr InlinedCall not_inlined{UINT32_MAX};

// An instruction, which lies in the function itself or in a body that was inlined into it.
struct Origin {
  rt::CodeOffset offset{};
  InlinedCall call = not_inlined;
};

// A step that can trap, throw or call. It is found by where it stopped, so by then it has read a
// field, or else it is the first of its instruction.
struct StepSite {
  uint32_t end;  // The position past its last field.
  Origin origin;
  rt::RegionIndex region;  // In the function itself: an inlined body has no handlers.
};

// Where a catch clause leads.
struct Landing {
  uint32_t position;
  uint32_t first_slot;  // Receives the payload, and after that the reference.
  Word runs = 0;        // A ProfileField.
};

struct Translation {
  std::vector<Word> words;
  uint32_t first_exception_slot = 0;
  uint32_t frame_slots = 0;
  std::vector<StepSite> sites;  // In order of position.
  rt::IndexVector<InlinedCall, Origin> inlined_calls;
  rt::HandlerTable handlers;
  rt::IndexVector<rt::RegionIndex, uint32_t> first_landing;
  std::vector<Landing> landings;
  // In order of offset, and empty in the last tier. The first counts the function's calls.
  std::vector<Probe> count_probes;
  std::vector<Probe> callee_probes;

  // The step that has read its fields up to `pc`.
  const StepSite& site_at(const Word* pc) const {
    const auto position = static_cast<uint32_t>(pc - words.data());
    return *std::ranges::lower_bound(sites, position, {}, &StepSite::end);
  }

  // Visits `origin` and the calls around it while they lie in inlined bodies, innermost first.
  // Gives the instruction of the function itself.
  rt::CodeOffset leave_inlined_bodies(Origin origin, auto visit) const {
    for (; origin.call != not_inlined; origin = inlined_calls[origin.call]) {
      visit(origin.offset);
    }
    return origin.offset;
  }

  const Landing& landing(rt::ClauseId clause) const {
    return landings[first_landing[clause.region] + clause.position];
  }
};

// What FunctionInstance::data points to. Instances on any number of threads share it.
struct FunctionCode {
  // Until the function is translated no stack has room for this, so a call needs no other test.
  static constexpr ptrdiff_t untranslated = PTRDIFF_MAX;

  // Setting this publishes the members down to `translation`.
  std::atomic<ptrdiff_t> frame_bytes = untranslated;
  const Word* entry = nullptr;
  uint32_t param_slots = 0;
  uint32_t frame_slots = 0;
  std::unique_ptr<const Translation> translation;

  // Threads may lose each other's updates, which only delays a change of tier.
  std::atomic<int32_t> budget = 0;
  ModuleCode* module = nullptr;
};

inline FunctionCode& code_of(const rt::FunctionInstance& function) {
  return *static_cast<FunctionCode*>(function.data);
}

}  // namespace backstop::interp
