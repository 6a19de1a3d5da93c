#include "interp/translator/generalise.h"

#include <array>
#include <optional>

#include "interp/general_forms.h"
#include "runtime/numeric/lanes.h"

namespace backstop::interp {
namespace {

using rt::Opcode;
using WordSelectors = rt::arithmetic::Lanes<uint32_t>;

// Nothing unless the shuffle keeps the bytes of each 32-bit lane together.
std::optional<WordSelectors> word_selectors_of(const rt::Vector& selectors) {
  constexpr size_t width = sizeof(uint32_t);
  WordSelectors words{};
  for (size_t index = 0; index < selectors.bytes.size(); ++index) {
    words[index / width] = selectors.bytes[index - index % width] / width;
    if (selectors.bytes[index] != words[index / width] * width + index % width) {
      return std::nullopt;
    }
  }
  return words;
}

template <typename Fields>
void turn_into(Step& step, Operation operation, const std::optional<Fields>& fields) {
  if (fields) {
    step.shape = {operation, {}, step.shape.sink};
    step.set_fields(*fields);
  }
}

}  // namespace

void generalise(Step& step) {
  if (!is_opcode(step.shape.operation)) {
    return;
  }
  const Opcode opcode = opcode_of(step.shape.operation);
  if (step.shape.sources == Sources{Source::slot, Source::immediate}) {
    const auto constant = static_cast<uint32_t>(step.operands[1]);
    turn_into(step, Operation::in_range, range_of(opcode, constant));
    turn_into(step, Operation::bit_field, bit_field_of(opcode, constant));
  } else if (step.shape.sources == Sources{} && opcode == Opcode::i32_eqz) {
    turn_into(step, Operation::in_range, range_of(Opcode::i32_eq, 0));
  } else if (step.shape.sources == Sources{}) {
    turn_into(step, Operation::in_order, order_of(opcode));
  }
}

void specialise_shuffle(Step& step) {
  turn_into(step, Operation::shuffle_words, word_selectors_of(step.fields_as<rt::Vector>()));
}

}  // namespace backstop::interp
