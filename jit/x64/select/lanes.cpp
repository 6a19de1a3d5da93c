// Vector instructions that move lanes about, or between vectors and scalars.

#include <algorithm>
#include <array>
#include <bit>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;

namespace {

constexpr uint8_t vector_bytes = 16;
using Pattern = std::array<uint8_t, vector_bytes>;

// In the control of vpshufb, a byte that gives zero.
constexpr uint8_t cleared = 0x80;

// The pattern that takes lanes of `size` bytes in turn from the same half of both operands.
Pattern interleaving(uint8_t size, bool is_high) {
  Pattern pattern{};
  for (uint8_t byte = 0; byte < vector_bytes; ++byte) {
    const int lane = byte / size;
    pattern[byte] =
        static_cast<uint8_t>((lane % 2) * vector_bytes + (is_high ? vector_bytes / 2 : 0) +
                             (lane / 2) * size + byte % size);
  }
  return pattern;
}

// The selector of vpshufd and vshufps, if the pattern moves whole 32-bit lanes.
std::optional<uint8_t> lane_selector(const Pattern& pattern) {
  constexpr uint8_t size = sizeof(uint32_t);
  uint8_t selector = 0;
  for (uint8_t byte = 0; byte < vector_bytes; ++byte) {
    const uint8_t first = pattern[byte - byte % size];
    if (first % size != 0 || pattern[byte] != first + byte % size) {
      return std::nullopt;
    }
    selector |= (first % vector_bytes / size) << (2 * (byte / size));
  }
  return selector;
}

}  // namespace

Argument Selector::select_shuffle(Value value) {
  auto pattern = std::bit_cast<Pattern>(function_.vectors[node(input(value, 2)).immediate]);
  const auto is_second = [](uint8_t byte) { return byte >= vector_bytes; };
  const auto source = [&](uint8_t byte) {
    return in_register(input(value, is_second(byte) ? 1 : 0));
  };
  const auto has_one_source = [&](auto first, auto last) {
    return std::all_of(first, last,
                       [&](uint8_t byte) { return is_second(byte) == is_second(*first); });
  };
  const auto taken_from = [&](bool second) {
    Pattern control = pattern;
    for (uint8_t& byte : control) {
      byte = is_second(byte) == second ? byte % vector_bytes : cleared;
    }
    return vector(Inst::kIdVpshufb, {in_register(input(value, second ? 1 : 0)),
                                     pooled(std::bit_cast<VectorBits>(control))});
  };

  if (input(value, 0) == input(value, 1)) {
    for (uint8_t& byte : pattern) {
      byte %= vector_bytes;
    }
  }
  const std::optional<uint8_t> selector = lane_selector(pattern);
  if (has_one_source(pattern.begin(), pattern.end())) {
    return selector ? vector(Inst::kIdVpshufd, {source(pattern.front()), immediate(*selector)})
                    : taken_from(is_second(pattern.front()));
  }
  const auto middle = pattern.begin() + vector_bytes / 2;
  if (selector && has_one_source(pattern.begin(), middle) &&
      has_one_source(middle, pattern.end())) {
    return vector(Inst::kIdVshufps,
                  {source(pattern.front()), source(pattern.back()), immediate(*selector)});
  }

  constexpr std::array<std::array<Mnemonic, 2>, 3> unpacks{
      {{Inst::kIdVpunpcklbw, Inst::kIdVpunpckhbw},
       {Inst::kIdVpunpcklwd, Inst::kIdVpunpckhwd},
       {Inst::kIdVpunpckldq, Inst::kIdVpunpckhdq}}};
  for (size_t shift = 0; shift < unpacks.size(); ++shift) {
    for (const bool is_high : {false, true}) {
      if (pattern == interleaving(1 << shift, is_high)) {
        return vector(unpacks[shift][is_high ? 1 : 0], {source(0), source(vector_bytes)});
      }
    }
  }
  const auto is_gap = [](uint8_t byte, uint8_t next) { return next != byte + 1; };
  if (std::ranges::adjacent_find(pattern, is_gap) == pattern.end()) {
    return vector(Inst::kIdVpalignr, {source(vector_bytes), source(0), immediate(pattern.front())});
  }
  return vector(Inst::kIdVpor, {taken_from(false), taken_from(true)});
}

std::optional<Argument> Selector::select_lanes(Value value) {
  const Type type = node(value).type;
  const auto lane = static_cast<int64_t>(node(value).immediate);
  const auto first = [&] { return in_register(input(value, 0)); };
  const auto second = [&] { return in_register(input(value, 1)); };
  const auto broadcast = [&](Mnemonic mnemonic) {
    const bool is_wide = mnemonic == Inst::kIdVpbroadcastq;
    return vector(mnemonic, {vector(is_wide ? Inst::kIdVmovq : Inst::kIdVmovd, {first()})});
  };
  const auto extract = [&](Mnemonic mnemonic) {
    return plain(mnemonic, type, {first(), immediate(lane)});
  };
  const auto insert = [&](Mnemonic mnemonic) {
    return vector(mnemonic, {first(), second(), immediate(lane)});
  };

  switch (node(value).opcode) {
    case i8x16_shuffle:
      return select_shuffle(value);
    case i8x16_swizzle:
    case i8x16_relaxed_swizzle:
      // Sets the top bit of every index that is out of range.
      return vector(
          Inst::kIdVpshufb,
          {first(), vector(Inst::kIdVpaddusb, {second(), splat<uint8_t>(cleared - vector_bytes)})});
    case i8x16_splat:
      return broadcast(Inst::kIdVpbroadcastb);
    case i16x8_splat:
      return broadcast(Inst::kIdVpbroadcastw);
    case i32x4_splat:
      return broadcast(Inst::kIdVpbroadcastd);
    case i64x2_splat:
      return broadcast(Inst::kIdVpbroadcastq);
    case f32x4_splat:
      return vector(Inst::kIdVbroadcastss, {register_or_memory(input(value, 0))});
    case f64x2_splat:
      return vector(Inst::kIdVmovddup, {register_or_memory(input(value, 0))});
    case i8x16_extract_lane_s:
      return plain(Inst::kIdMovsx, type, {resized(extract(Inst::kIdVpextrb), sizeof(int8_t))});
    case i16x8_extract_lane_s:
      return plain(Inst::kIdMovsx, type, {resized(extract(Inst::kIdVpextrw), sizeof(int16_t))});
    case i8x16_extract_lane_u:
      return extract(Inst::kIdVpextrb);
    case i16x8_extract_lane_u:
      return extract(Inst::kIdVpextrw);
    case i32x4_extract_lane:
      return lane == 0 ? plain(Inst::kIdVmovd, type, {first()}) : extract(Inst::kIdVpextrd);
    case i64x2_extract_lane:
      return lane == 0 ? plain(Inst::kIdVmovq, type, {first()}) : extract(Inst::kIdVpextrq);
    case f32x4_extract_lane:
      return lane == 0 ? first() : extract(Inst::kIdVpermilps);
    case f64x2_extract_lane:
      return lane == 0 ? first() : extract(Inst::kIdVpermilpd);
    case i8x16_replace_lane:
      return insert(Inst::kIdVpinsrb);
    case i16x8_replace_lane:
      return insert(Inst::kIdVpinsrw);
    case i32x4_replace_lane:
      return insert(Inst::kIdVpinsrd);
    case i64x2_replace_lane:
      return insert(Inst::kIdVpinsrq);
    case f32x4_replace_lane: {
      constexpr int destination_shift = 4;
      return vector(Inst::kIdVinsertps, {first(), second(), immediate(lane << destination_shift)});
    }
    case f64x2_replace_lane:
      return vector(lane == 0 ? Inst::kIdVmovsd : Inst::kIdVmovlhps, {first(), second()});
    case i8x16_bitmask:
      return plain(Inst::kIdVpmovmskb, type, {first()});
    case i16x8_bitmask:
      return plain(Inst::kIdVpmovmskb, type,
                   {vector(Inst::kIdVpacksswb, {first(), zero_vector()})});
    case i32x4_bitmask:
      return plain(Inst::kIdVmovmskps, type, {first()});
    case i64x2_bitmask:
      return plain(Inst::kIdVmovmskpd, type, {first()});
    default:
      return std::nullopt;
  }
}

}  // namespace backstop::jit::x64
