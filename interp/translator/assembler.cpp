#include "interp/translator/assembler.h"

#include <cstring>
#include <memory>
#include <span>
#include <utility>

namespace backstop::interp {
namespace {

class Assembler {
 public:
  explicit Assembler(const StepList& list) : list_(list), step_positions_(list.steps.size()) {
    constexpr size_t max_step_words = word_count<Handler> + max_operands * word_count<uint64_t> +
                                      Step::max_field_words + word_count<Label>;
    words_ = std::make_unique_for_overwrite<Word[]>(list.steps.size() * max_step_words +
                                                    list.table_labels.size());
  }

  Assembly run(std::span<const Fusion> fusions) && {
    for (size_t first = 0; first < list_.steps.size(); first += fusions[first].step_count) {
      const Fusion& fusion = fusions[first];
      step_positions_[first] = position_;
      add(fusion.handler);
      for (size_t index = 0; index < fusion.step_count; ++index) {
        add_step(list_.steps[first + index], fusion.writes_slot[index]);
      }
    }
    for (const uint32_t field : branch_fields_) {
      words_[field] = position_of(Label{words_[field]}) - field;
    }
    for (const Label label : list_.landings) {
      assembly_.landing_positions.push_back(position_of(label));
    }
    assembly_.words.assign(&words_[0], &words_[position_]);
    assembly_.sites.shrink_to_fit();
    assembly_.count_probes.shrink_to_fit();
    return std::move(assembly_);
  }

 private:
  uint32_t position_of(Label label) const { return step_positions_[list_.labels[label]]; }

  // Copies all of `source`, which is quicker, and keeps `count` words of it.
  template <typename Words>
  void add(const Words& source, uint32_t count = word_count<Words>) {
    std::memcpy(&words_[position_], &source, sizeof(source));
    position_ += count;
  }

  static uint32_t operand_words(Source source, rt::Representation type) {
    if (is_register(source)) {
      return 0;
    }
    const bool is_narrow = type == rt::Representation::i32 || type == rt::Representation::f32;
    return source == Source::slot || is_narrow ? word_count<Word> : word_count<uint64_t>;
  }

  void note_probe(const Step& step) {
    if (step.is(Operation::count_call) || step.is(Operation::count_loop) ||
        step.is(Operation::count_runs)) {
      assembly_.count_probes.push_back({position_, step.origin.offset});
    } else if (step.is(Operation::count_callee)) {
      assembly_.callee_probes.push_back({position_, step.origin.offset});
    }
  }

  void add_step(const Step& step, bool writes_slot) {
    for (size_t index = 0, count = step.operand_count(); index < count; ++index) {
      add(step.operands[index],
          operand_words(step.shape.sources[index], step.operand_types[index]));
    }
    note_probe(step);
    add(step.fields, step.field_words);
    if (writes_slot) {
      add(step.destination);
    }
    list_.for_each_target(step, [this](Label label) {
      branch_fields_.push_back(position_);
      add(label);
    });
    if (step.needs_site()) {
      assembly_.sites.push_back({position_, step.origin, step.region});
    }
  }

  const StepList& list_;
  Assembly assembly_;
  std::unique_ptr<Word[]> words_;  // Has room for the longest possible result.
  uint32_t position_ = 0;
  std::vector<uint32_t> step_positions_;  // Only of those that begin an instruction.
  std::vector<uint32_t> branch_fields_;   // Each holds a Label until all positions are known.
};

}  // namespace

Assembly assemble(const StepList& list, std::span<const Fusion> fusions) {
  return Assembler(list).run(fusions);
}

}  // namespace backstop::interp
