// Gives jumps and padding their sizes once a function has been encoded, without encoding it again.
//
// The assembler's bytes are a *draft*, in which jumps are placeholders and nothing is aligned. Each
// such *gap* is listed here, and filled as the draft is copied. So whatever spans a gap must be
// listed too: a jump that the assembler encodes by itself may only skip plain instructions.
//
// Every gap begins at its longest, and a jump becomes short once its distance fits with the sizes
// so far. Those only shrink, so no choice is ever taken back.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "jit/x64/assembler.h"
#include "jit/x64/instructions.h"

namespace backstop::jit::x64 {

inline constexpr uint32_t displacement_size = 4;

class Relaxation {
 public:
  explicit Relaxation(Assembly& assembly) : assembly_(assembly), a_(assembly.assembler()) {}

  void jump(const asmjit::Label& target, std::optional<Condition> condition = std::nullopt);
  void align(uint8_t alignment);
  // The next instruction is a byte and a displacement, which must lie in one cache line.
  void keep_in_one_line();
  // The displacement at this offset leads to data, which comes after every gap.
  void refer_to_data(uint32_t field) { data_references_.push_back(field); }

  std::vector<uint8_t> finish();
  // After `finish`: where an offset in the draft has gone.
  uint32_t moved(uint32_t offset) const { return offset + growth_[gaps_before(offset)]; }

 private:
  struct Gap {
    enum class Kind : uint8_t { jump, branch, alignment, line };

    uint32_t position = 0;
    Kind kind{};
    uint8_t draft_size = 0;
    uint8_t size = 0;
    uint8_t detail = 0;   // A branch's condition, or the alignment.
    uint32_t target = 0;  // A label, and then its offset in the draft.
    uint32_t gaps_before_target = 0;

    bool is_jump() const { return kind <= Kind::branch; }
  };

  // Sixty-four offsets of the draft. A gap has a bit at the last offset that it does not move.
  struct Marks {
    uint64_t bits;
    uint32_t before;
  };

  uint32_t gaps_before(uint32_t offset) const;
  void mark_gaps();
  void add_up_growth();
  void shorten_jumps();
  void settle_padding();
  int32_t displacement(size_t gap) const;
  void fill(size_t gap, uint8_t* bytes) const;

  Assembly& assembly_;
  x86::Assembler& a_;
  Buffer<Gap> gaps_;
  List<Marks> marks_;
  List<int32_t> growth_;  // Of the gaps before each gap, and of all.
  List<uint32_t> data_references_;
};

}  // namespace backstop::jit::x64
