#include "runtime/numeric/evaluate.h"

#include <array>
#include <bit>

#include "runtime/numeric/numeric.h"

namespace backstop::rt {
namespace {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;

template <typename T>
T from_bits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

template <Opcode opcode, typename... Operands>
std::optional<uint64_t> evaluate_operands(Operands... operands) {
  if (find_fault<opcode>(operands...) != NumericFault::none) {
    return std::nullopt;
  }
  return std::bit_cast<BitsOf<ResultOf<opcode>>>(compute<opcode>(operands...));
}

template <Opcode opcode>
std::optional<uint64_t> evaluate(uint64_t a, [[maybe_unused]] uint64_t b) {
  const auto first = from_bits<OperandOf<opcode, 0>>(a);
  if constexpr (info(opcode).param_count == 1) {
    return evaluate_operands<opcode>(first);
  } else {
    return evaluate_operands<opcode>(first, from_bits<OperandOf<opcode, 1>>(b));
  }
}

using Evaluator = std::optional<uint64_t> (*)(uint64_t, uint64_t);

template <Opcode opcode>
constexpr Evaluator evaluator() {
  constexpr const OpcodeInfo& facts = info(opcode);
  if constexpr (facts.prefix != vector_prefix && facts.immediates == Immediates::none &&
                facts.param_count > 0) {
    return evaluate<opcode>;
  } else {
    return nullptr;
  }
}

constexpr std::array<Evaluator, opcode_count> evaluators = {
#define BACKSTOP_OPCODE(identifier, ...) evaluator<Opcode::identifier>(),
#include "runtime/module/opcodes.def"
};

}  // namespace

std::optional<uint64_t> evaluate_scalar(Opcode opcode, uint64_t a, uint64_t b) {
  const Evaluator evaluate = evaluators[static_cast<size_t>(opcode)];
  return evaluate != nullptr ? evaluate(a, b) : std::nullopt;
}

}  // namespace backstop::rt
