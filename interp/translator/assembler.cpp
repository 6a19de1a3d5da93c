#include "interp/translator/assembler.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "interp/handlers/catalogue.h"

namespace backstop::interp {
namespace {

Shape with_slot_written(Shape shape) {
  return shape.sink == Sink::accumulator ? shape.with(Sink::slot) : shape;
}

// Rough costs, by which the ways of grouping steps into instructions are compared.
constexpr uint32_t dispatch_cost = 3;
constexpr uint32_t needless_write_cost = 2;

// The instruction that is best to begin at some step.
struct Choice {
  Handler handler = nullptr;  // Null for a label.
  uint16_t step_count = 1;
  // Whether the steps before the last leave out the slots that they may.
  bool skips_slots = false;
  uint32_t cost_to_end = 0;

  Shape shape_of(const Step& step, size_t position) const {
    return skips_slots && position + 1 < step_count ? step.shape : with_slot_written(step.shape);
  }
};

// `later` has the choices for the steps after the first. No handler has a label among its steps,
// so no instruction spans a branch target.
Choice choose_instruction(std::span<const Step> steps, std::span<const Choice> later) {
  Choice best{.cost_to_end = later[0].cost_to_end};
  const auto consider = [&best](Key key, Choice choice) {
    if (best.handler == nullptr || choice.cost_to_end <= best.cost_to_end) {
      choice.handler = find_handler(key);
      best = choice.handler != nullptr ? choice : best;
    }
  };

  Key skipping = empty_key;
  Key writing = empty_key;
  uint32_t earlier_writes = 0;
  for (uint16_t count = 1; count <= std::min(max_fused_steps, steps.size()); ++count) {
    const Shape shape = steps[count - 1].shape;
    const uint32_t write = shape.sink == Sink::accumulator ? needless_write_cost : 0;
    const uint32_t cost = dispatch_cost + write + later[count - 1].cost_to_end;
    writing = append(writing, with_slot_written(shape));
    consider(writing, {nullptr, count, false, cost + earlier_writes});
    if (earlier_writes != 0) {
      consider(append(skipping, with_slot_written(shape)), {nullptr, count, true, cost});
    }
    skipping = append(skipping, shape);
    earlier_writes += write;
  }
  assert(best.handler != nullptr || steps.front().shape.operation == Operation::label);
  return best;
}

std::vector<Choice> choose_instructions(std::span<const Step> steps) {
  std::vector<Choice> choices(steps.size() + 1);
  for (size_t first = steps.size(); first-- > 0;) {
    choices[first] =
        choose_instruction(steps.subspan(first), std::span(choices).subspan(first + 1));
  }
  return choices;
}

bool needs_site(Shape shape) {
  if (is_opcode(shape.operation)) {
    return rt::info(opcode_of(shape.operation)).effects != rt::Effects::pure &&
           operand_count(shape.place) > 0;
  }
  switch (shape.operation) {
    case Operation::copy:
    case Operation::select:
    case Operation::in_range:
    case Operation::jump:
    case Operation::jump_table:
      return false;
    default:
      return true;
  }
}

class Assembler {
 public:
  explicit Assembler(const StepList& list) : list_(list) {
    assembly_.label_positions.resize(list.label_count, 0);
  }

  Assembly run() && {
    const std::span<const Step> steps = list_.steps;
    const std::vector<Choice> choices = choose_instructions(steps);
    for (size_t first = 0; first < steps.size(); first += choices[first].step_count) {
      add_instruction(choices[first], steps.subspan(first, choices[first].step_count));
    }
    for (const uint32_t field : branch_fields_) {
      Word& word = assembly_.words[field];
      word = assembly_.label_positions[Label{word}] - field;
    }
    assembly_.words.shrink_to_fit();
    assembly_.sites.shrink_to_fit();
    return std::move(assembly_);
  }

 private:
  uint32_t position() const { return static_cast<uint32_t>(assembly_.words.size()); }

  void add_words(std::span<const Word> words) {
    for (const Word word : words) {
      assembly_.words.push_back(word);
    }
  }

  void add_target(Label label) {
    branch_fields_.push_back(position());
    assembly_.words.push_back(rt::raw(label));
  }

  void add_instruction(const Choice& choice, std::span<const Step> steps) {
    if (choice.handler == nullptr) {
      assembly_.label_positions[Label{steps.front().destination}] = position();
      return;
    }
    add_words(std::bit_cast<std::array<Word, word_count<Handler>>>(choice.handler));
    for (size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      add_words(step.fields());
      add_destination(step, choice.shape_of(step, index).sink);
      if (needs_site(step.shape)) {
        assembly_.sites.push_back({position(), step.offset, step.region});
      }
    }
  }

  void add_destination(const Step& step, Sink sink) {
    if (step.shape.operation == Operation::jump_table) {
      const size_t count = size_t{step.fields().back()} + 1;
      for (const Label label : std::span(list_.table_labels).subspan(step.destination, count)) {
        add_target(label);
      }
    } else if (sink == Sink::slot) {
      assembly_.words.push_back(step.destination);
    } else if (sink >= Sink::branch) {
      add_target(Label{step.destination});
    }
  }

  const StepList& list_;
  Assembly assembly_;
  std::vector<uint32_t> branch_fields_;  // Each holds a Label until all positions are known.
};

}  // namespace

Assembly assemble(const StepList& list) {
  return Assembler(list).run();
}

}  // namespace backstop::interp
