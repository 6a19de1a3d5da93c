#include "interp/translator/accumulators.h"

#include <algorithm>
#include <span>

#include "interp/handlers/catalogue.h"
#include "runtime/numeric/slot.h"

namespace backstop::interp {
namespace {

using rt::Representation;

// Which slots have the same values as the accumulators have, and had before.
class Accumulators {
 public:
  void forget() {
    std::ranges::fill(in_use(), Held{});
    has_floats_ = false;
  }

  Source source_for(const Step& step, size_t index) const {
    const Source source = step.shape.sources[index];
    const Number number = number_for(step.operand_types[index]);
    if (source == Source::slot && held_[number].first == step.operands[index]) {
      return Source::accumulator;
    }
    if (source == Source::slot && held_[count + number].first == step.operands[index]) {
      return Source::previous;
    }
    return source;
  }

  // A result that is read once, and that from an accumulator, needs no slot.
  void note_reads(const Step& step) {
    for (size_t index = 0, end = step.operand_count(); index < end; ++index) {
      const Source source = step.shape.sources[index];
      if (source == Source::immediate) {
        continue;
      }
      const bool needs_slot = source == Source::slot || !step.is_last_use[index];
      for (Held& held : in_use()) {
        if (held.first == step.operands[index] && held.producer != nullptr) {
          held.producer->shape.sink = needs_slot ? Sink::slot : Sink::accumulator;
          held.producer = nullptr;
        }
      }
    }
    if (step.has_target()) {
      for (Held& held : in_use()) {
        held.producer = nullptr;
      }
    }
  }

  void note_result(Step& step) {
    const uint32_t first = step.destination;
    const uint32_t end = first + rt::slot_count(*step.result_type);
    for (Held& held : in_use()) {
      if (held.first < end && first < held.end) {
        held = {};
      }
    }
    const Number number = number_for(*step.result_type);
    if (number != integer) {
      has_floats_ = true;
      held_[count + number] = held_[number];
    }
    // It is the callee that writes the result of a call.
    held_[number] = {first, end, control_of(step.shape) == Control::calls ? nullptr : &step};
  }

 private:
  struct Held {
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    Step* producer = nullptr;  // Until something has read the value, or a branch may have.
  };

  enum Number : uint8_t { integer, f32, f64, v128, count };

  static Number number_for(Representation type) {
    switch (type) {
      case Representation::f32:
        return f32;
      case Representation::f64:
        return f64;
      case Representation::v128:
        return v128;
      default:
        return integer;
    }
  }

  std::span<Held> in_use() { return std::span{held_}.first(has_floats_ ? held_.size() : 1); }

  std::array<Held, 2 * count> held_{};  // The latest values, and then the previous ones.
  bool has_floats_ = false;             // Most code has none.
};

bool try_sources(Step& step, const Sources& sources) {
  Shape shape = step.shape;
  shape.sources = sources;
  if (!has_handler(shape)) {
    return false;
  }
  step.shape = shape;
  return true;
}

// Handlers take the accumulator first if they can, except that the previous value goes before it.
void choose_sources(Step& step, const Accumulators& accumulators) {
  if (step.operand_count() == 2) {
    const Sources found{accumulators.source_for(step, 0), accumulators.source_for(step, 1)};
    constexpr Sources both{Source::previous, Source::accumulator};
    constexpr Sources mirrored{Source::accumulator, Source::previous};
    if ((found == both || (found == mirrored && try_to_mirror(step))) && try_sources(step, both)) {
      return;
    }
    if (accumulators.source_for(step, 1) == Source::accumulator) {
      try_to_mirror(step);
    }
  }
  for (size_t index = 0, count = step.operand_count(); index < count; ++index) {
    if (accumulators.source_for(step, index) == Source::accumulator) {
      Sources sources = step.shape.sources;
      sources[index] = Source::accumulator;
      try_sources(step, sources);
    }
  }
}

}  // namespace

void use_accumulators(StepList& list) {
  Accumulators accumulators;
  for (Step& step : list.steps) {
    if (step.is_target) {
      accumulators.forget();
    }
    choose_sources(step, accumulators);
    accumulators.note_reads(step);

    if (!step.can_proceed() || aftermath_of(step.shape.operation) != Aftermath::kept) {
      accumulators.forget();
    }
    // A call leaves only a result of one slot in an accumulator.
    const bool is_call = control_of(step.shape) == Control::calls;
    if (step.result_type && !(is_call && step.result_type == Representation::v128)) {
      accumulators.note_result(step);
    }
  }
}

}  // namespace backstop::interp
