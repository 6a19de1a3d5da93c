#include "interp/translator/assembler.h"

#include <bit>
#include <cassert>
#include <utility>

#include "interp/handlers/catalogue.h"

namespace backstop::interp {
namespace {

// The instruction that is best to begin at some step.
struct Choice {
  Handler handler = nullptr;  // Null for a label.
  uint32_t step_count = 1;
  uint32_t instructions_to_end = 0;
};

// No handler has a label among its steps, so no instruction spans a branch target.
std::vector<Choice> choose_instructions(std::span<const Step> steps) {
  std::vector<Choice> choices(steps.size() + 1);
  for (size_t first = steps.size(); first-- > 0;) {
    Choice& best = choices[first];
    best.instructions_to_end = choices[first + 1].instructions_to_end;
    Key key = empty_key;
    for (uint32_t count = 1; count <= max_fused_steps && first + count <= steps.size(); ++count) {
      key = append(key, steps[first + count - 1].shape);
      const Handler handler = find_handler(key);
      const uint32_t total = 1 + choices[first + count].instructions_to_end;
      if (handler != nullptr && (count == 1 || total <= best.instructions_to_end)) {
        best = {handler, count, total};
      }
    }
    assert(best.handler != nullptr || steps[first].shape.operation == Operation::label);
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
      add_instruction(choices[first].handler, steps.subspan(first, choices[first].step_count));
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

  void add_instruction(Handler handler, std::span<const Step> steps) {
    if (handler == nullptr) {
      assembly_.label_positions[Label{steps.front().destination}] = position();
      return;
    }
    add_words(std::bit_cast<std::array<Word, word_count<Handler>>>(handler));
    for (const Step& step : steps) {
      add_words(step.fields());
      add_destination(step);
      if (needs_site(step.shape)) {
        assembly_.sites.push_back({position(), step.offset, step.region});
      }
    }
  }

  void add_destination(const Step& step) {
    if (step.shape.operation == Operation::jump_table) {
      const size_t count = size_t{step.fields().back()} + 1;
      for (const Label label : std::span(list_.table_labels).subspan(step.destination, count)) {
        add_target(label);
      }
    } else if (step.shape.sink == Sink::slot) {
      assembly_.words.push_back(step.destination);
    } else if (step.shape.sink >= Sink::branch) {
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
