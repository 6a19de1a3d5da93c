// Vector instructions that move lanes about, or between vectors and scalars.

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "jit/arm64/select/selector.h"

namespace backstop::jit::arm64 {

using namespace ir;

namespace {

// For each byte of a result, its position in the two operands laid end to end.
using Shuffle = std::array<uint8_t, vector_bytes>;

// An instruction that takes lane `lane` of its result from `source(lane, count)`, where each
// operand has `count` lanes.
struct Permutation {
  Mnemonic mnemonic;
  unsigned (*source)(unsigned lane, unsigned count);
};

constexpr auto permutations = std::to_array<Permutation>({
    {Inst::kIdZip1_v, [](unsigned lane, unsigned count) { return lane / 2 + lane % 2 * count; }},
    {Inst::kIdZip2_v,
     [](unsigned lane, unsigned count) { return (count + lane) / 2 + lane % 2 * count; }},
    {Inst::kIdUzp1_v, [](unsigned lane, unsigned /*count*/) { return 2 * lane; }},
    {Inst::kIdUzp2_v, [](unsigned lane, unsigned /*count*/) { return 2 * lane + 1; }},
    {Inst::kIdTrn1_v,
     [](unsigned lane, unsigned count) { return lane / 2 * 2 + lane % 2 * count; }},
    {Inst::kIdTrn2_v,
     [](unsigned lane, unsigned count) { return lane / 2 * 2 + 1 + lane % 2 * count; }},
});

// Whether the shuffle moves whole lanes as `source` says. Positions wrap at `source_bytes`.
template <typename Source>
bool moves_lanes(const Shuffle& shuffle, unsigned source_bytes, Shape lanes, Source source) {
  const unsigned size = 1U << lane_size_log2(lanes);
  for (unsigned byte = 0; byte < vector_bytes; ++byte) {
    const unsigned first = source(byte / size, vector_bytes / size) * size;
    if (shuffle[byte] != (first + byte % size) % source_bytes) {
      return false;
    }
  }
  return true;
}

}  // namespace

Argument Selector::select_shuffle(Value value) {
  auto shuffle = std::bit_cast<Shuffle>(function_.vectors[node(input(value, 2)).immediate]);
  // The operand of the first byte becomes the first.
  const uint32_t leading = shuffle.front() / vector_bytes;
  const bool are_same = input(value, 0) == input(value, 1);
  for (uint8_t& byte : shuffle) {
    byte = are_same ? byte % vector_bytes : byte ^ (leading * vector_bytes);
  }
  const bool has_one_source = std::ranges::max(shuffle) < vector_bytes;
  const unsigned source_bytes = has_one_source ? vector_bytes : 2 * vector_bytes;
  const Argument first = in_register(input(value, leading));
  const Argument second = has_one_source ? first : in_register(input(value, 1 - leading));

  for (const Shape lanes : {Shape::d2, Shape::s4, Shape::h8, Shape::b16}) {
    const unsigned lane = shuffle.front() >> lane_size_log2(lanes);
    if (moves_lanes(shuffle, source_bytes, lanes, [&](unsigned, unsigned) { return lane; })) {
      return plain(Inst::kIdDup_v, lanes, {viewed(first, lanes, lane)});
    }
    for (const auto& [mnemonic, source] : permutations) {
      if (moves_lanes(shuffle, source_bytes, lanes, source)) {
        return plain(mnemonic, lanes, {viewed(first, lanes), viewed(second, lanes)});
      }
    }
  }
  const auto in_a_row = [&](unsigned byte, unsigned /*count*/) { return shuffle.front() + byte; };
  if (moves_lanes(shuffle, source_bytes, Shape::b16, in_a_row)) {
    return plain(Inst::kIdExt_v, Shape::b16, {first, second, immediate(shuffle.front())});
  }

  // tbl clears a byte whose position is out of range, and tbx leaves it alone.
  const auto positions = [&] { return literal(Type::v128, std::bit_cast<VectorBits>(shuffle)); };
  const Argument from_first = plain(Inst::kIdTbl_v, Shape::b16, {first, positions()});
  if (has_one_source) {
    return from_first;
  }
  for (uint8_t& byte : shuffle) {
    byte ^= vector_bytes;
  }
  return accumulate(Inst::kIdTbx_v, Shape::b16, {from_first, second, positions()});
}

// Each negative lane becomes the bit that stands for it, and the lanes are added up.
Argument Selector::select_bitmask(Value value, Shape shape) {
  std::array<uint8_t, vector_bytes> weights{};
  for (unsigned lane = 0; lane < unsigned{vector_bytes} >> lane_size_log2(shape); ++lane) {
    weights[lane << lane_size_log2(shape)] = 1U << (lane % CHAR_BIT);
  }
  const Argument signs = plain(Inst::kIdCmlt_v, shape, {input_as(value, 0, shape), immediate(0)});
  Argument bits =
      plain(Inst::kIdAnd_v, Shape::b16,
            {viewed(signs, Shape::b16), literal(Type::v128, std::bit_cast<VectorBits>(weights))});
  if (shape == Shape::b16) {
    // The upper eight lanes become the high bytes of lanes twice as wide.
    const Argument upper = plain(Inst::kIdExt_v, shape, {bits, bits, immediate(vector_bytes / 2)});
    bits = plain(Inst::kIdZip1_v, shape, {bits, upper});
  }
  const Shape added = std::clamp(shape, Shape::h8, Shape::s4);
  const Argument sum = plain(Inst::kIdAddv_v, one_lane(added), {viewed(bits, added)});
  return plain(Inst::kIdFmov_v, Shape::w, {viewed(sum, Shape::s)});
}

std::optional<Argument> Selector::select_lanes(Value value, const Name& name) {
  const auto lane = static_cast<uint8_t>(node(value).immediate);
  const auto scalar = [&](uint32_t position) {
    const Argument held = operand(input(value, position));
    return name.is_float ? viewed(held, name.shape, 0) : held;
  };

  if (name.operation == "splat") {
    return plain(Inst::kIdDup_v, name.shape, {scalar(0)});
  }
  if (name.operation == "replace_lane") {
    return accumulate(Inst::kIdIns_v, name.shape, {in_register(input(value, 0)), scalar(1)}, lane);
  }
  if (name.operation.starts_with("extract_lane")) {
    const Argument vector = in_register(input(value, 0));
    if (name.is_float && lane == 0) {
      return vector;
    }
    const Mnemonic integer = name.operation.ends_with("_s") ? Inst::kIdSmov_v : Inst::kIdUmov_v;
    return plain(name.is_float ? Inst::kIdDup_v : integer, shape_of(node(value).type),
                 {viewed(vector, name.shape, lane)});
  }
  if (name.operation == "bitmask") {
    return select_bitmask(value, name.shape);
  }
  return name.operation == "shuffle" ? std::optional{select_shuffle(value)} : std::nullopt;
}

}  // namespace backstop::jit::arm64
