#include "jit/x64/relaxation.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "jit/code/machine_code.h"

namespace backstop::jit::x64 {
namespace {

constexpr uint8_t short_size = 2;
constexpr uint8_t long_jump_size = 5;
constexpr uint8_t long_branch_size = 6;

// A branch adds its condition.
constexpr uint8_t short_jump_opcode = 0xEB;
constexpr uint8_t long_jump_opcode = 0xE9;
constexpr uint8_t short_branch_opcode = 0x70;
constexpr uint8_t escape_opcode = 0x0F;
constexpr uint8_t long_branch_opcode = 0x80;

constexpr uint32_t offsets_per_word = 64;

// The forms that Intel and AMD recommend, from one byte up.
constexpr size_t longest_nop = 9;
constexpr std::array<std::array<uint8_t, longest_nop>, longest_nop> nops{{
    {0x90},
    {0x66, 0x90},
    {0x0F, 0x1F, 0x00},
    {0x0F, 0x1F, 0x40, 0x00},
    {0x0F, 0x1F, 0x44, 0x00, 0x00},
    {0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00},
    {0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00},
    {0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    {0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
}};

// The library is built for any x86-64, where std::popcount is a call. The JIT needs more anyway.
uint32_t count_bits(uint64_t bits) {
  asm("popcnt %0, %0" : "+r"(bits) : : "cc");
  return static_cast<uint32_t>(bits);
}

void fill_with_nops(uint8_t* bytes, size_t size) {
  while (size != 0) {
    const size_t length = std::min(size, longest_nop);
    bytes = std::copy_n(nops[length - 1].begin(), length, bytes);
    size -= length;
  }
}

}  // namespace

void Relaxation::jump(const asmjit::Label& target, std::optional<Condition> condition) {
  const size_t position = a_.offset();
  if (assembly_.has_listing()) {
    a_.emit(condition ? Inst::jccFromCond(*condition) : Inst::kIdJmp, target);
  } else {
    constexpr std::array<uint8_t, short_size> placeholder{};
    a_.embed(placeholder.data(), placeholder.size());
  }
  gaps_.append({.position = static_cast<uint32_t>(position),
                .kind = condition ? Gap::Kind::branch : Gap::Kind::jump,
                .draft_size = static_cast<uint8_t>(a_.offset() - position),
                .size = condition ? long_branch_size : long_jump_size,
                .detail = raw(condition.value_or(Condition{})),
                .target = target.id()});
}

void Relaxation::align(uint8_t alignment) {
  const auto position = static_cast<uint32_t>(a_.offset());
  if (gaps_.empty() || gaps_.back().position != position) {
    gaps_.append({.position = position, .kind = Gap::Kind::alignment});
  }
  gaps_.back().detail = std::max(gaps_.back().detail, alignment);
  gaps_.back().size = gaps_.back().detail - 1;
}

void Relaxation::keep_in_one_line() {
  gaps_.append({.position = static_cast<uint32_t>(a_.offset()),
                .kind = Gap::Kind::line,
                .size = displacement_size - 1});
}

uint32_t Relaxation::gaps_before(uint32_t offset) const {
  const Marks& marks = marks_[offset / offsets_per_word];
  const uint64_t earlier = (uint64_t{1} << (offset % offsets_per_word)) - 1;
  return marks.before + count_bits(marks.bits & earlier);
}

void Relaxation::mark_gaps() {
  marks_.resize(a_.offset() / offsets_per_word + 1);
  for (const Gap& gap : gaps_) {
    // A label at an alignment comes after it; one at an instruction comes before.
    const uint32_t unmoved = gap.position - (gap.kind == Gap::Kind::alignment ? 1 : 0);
    marks_[unmoved / offsets_per_word].bits |= uint64_t{1} << (unmoved % offsets_per_word);
  }
  uint32_t count = 0;
  for (Marks& marks : marks_) {
    marks.before = std::exchange(count, count + count_bits(marks.bits));
  }
  for (Gap& gap : gaps_) {
    if (gap.is_jump()) {
      gap.target = assembly_.offset_of(asmjit::Label{gap.target});
      gap.gaps_before_target = gaps_before(gap.target);
    }
  }
}

void Relaxation::add_up_growth() {
  for (size_t gap = 0; gap < gaps_.size(); ++gap) {
    growth_[gap + 1] = growth_[gap] + gaps_[gap].size - gaps_[gap].draft_size;
  }
}

int32_t Relaxation::displacement(size_t gap) const {
  const Gap& jump = gaps_[gap];
  const uint32_t end = jump.position + jump.draft_size + growth_[gap + 1];
  return static_cast<int32_t>(jump.target + growth_[jump.gaps_before_target] - end);
}

void Relaxation::shorten_jumps() {
  // Each round brings in the jumps that the last has brought within reach. A third finds few.
  constexpr int rounds = 2;
  for (int round = 0; round < rounds; ++round) {
    add_up_growth();
    for (size_t gap = 0; gap < gaps_.size(); ++gap) {
      const bool fits = std::in_range<int8_t>(displacement(gap));
      gaps_[gap].size = fits && gaps_[gap].is_jump() ? short_size : gaps_[gap].size;
    }
  }
}

void Relaxation::settle_padding() {
  for (size_t number = 0; number < gaps_.size(); ++number) {
    Gap& gap = gaps_[number];
    const uint32_t start = gap.position + growth_[number];
    if (gap.kind == Gap::Kind::alignment) {
      gap.size = -start % gap.detail;
    }
    const uint32_t to_next_line = -(start + 1) % MachineCode::alignment;
    const uint8_t within_line = to_next_line < displacement_size ? to_next_line : 0;
    gap.size = gap.kind == Gap::Kind::line ? within_line : gap.size;
    growth_[number + 1] = growth_[number] + gap.size - gap.draft_size;
  }
}

void Relaxation::fill(size_t gap, uint8_t* bytes) const {
  const Gap& filled = gaps_[gap];
  if (!filled.is_jump()) {
    fill_with_nops(bytes, filled.size);
    return;
  }
  const bool is_branch = filled.kind == Gap::Kind::branch;
  const int32_t distance = displacement(gap);
  if (filled.size == short_size) {
    *bytes++ = is_branch ? short_branch_opcode + filled.detail : short_jump_opcode;
    *bytes = static_cast<uint8_t>(distance);
    return;
  }
  if (is_branch) {
    *bytes++ = escape_opcode;
  }
  *bytes++ = is_branch ? long_branch_opcode + filled.detail : long_jump_opcode;
  std::memcpy(bytes, &distance, sizeof(distance));
}

std::vector<uint8_t> Relaxation::finish() {
  growth_.resize(gaps_.size() + 1);
  mark_gaps();
  shorten_jumps();
  settle_padding();

  const std::span<const uint8_t> draft = assembly_.buffer();
  std::vector<uint8_t> bytes(draft.size() + growth_.back());
  uint8_t* next = bytes.data();
  const uint8_t* copied = draft.data();
  for (size_t gap = 0; gap < gaps_.size(); ++gap) {
    const uint8_t* const start = draft.data() + gaps_[gap].position;
    next = std::copy(copied, start, next);
    fill(gap, next);
    next += gaps_[gap].size;
    copied = start + gaps_[gap].draft_size;
  }
  std::copy(copied, draft.data() + draft.size(), next);

  for (const uint32_t field : data_references_) {
    int32_t distance = 0;
    std::memcpy(&distance, &draft[field], sizeof(distance));
    distance += growth_.back() - growth_[gaps_before(field)];
    std::memcpy(&bytes[moved(field)], &distance, sizeof(distance));
  }
  return bytes;
}

}  // namespace backstop::jit::x64
