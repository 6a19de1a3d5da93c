// One instruction as the function decoder hands it to a visitor: validated, with its immediates
// read and its depths resolved. Only the members that its opcode has are meaningful, and spans
// last until the next instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/module/indices.h"
#include "runtime/module/opcode.h"
#include "runtime/module/regions.h"
#include "runtime/module/types.h"

namespace backstop::rt {

struct BlockType {
  std::span<const ValueType> params;
  std::span<const ValueType> results;
};

// A clause of a try_table, without its label.
struct Catch {
  std::optional<TagIndex> tag;
  bool gives_reference = false;
};

struct Instruction {
  Opcode opcode{};
  CodeOffset offset{};

  // The innermost region that sees an exception raised by this instruction.
  RegionIndex region = no_region;

  // else, catch, catch_all, delegate, end: whether the code before can run into it.
  bool falls_through = true;

  // The index immediates, in the order of the binary format. A memory access has its memory first.
  // br, br_if, br_on_*, rethrow and delegate have their depth first, and br_table its default.
  uint32_t first_index = 0;
  uint32_t second_index = 0;

  // A constant's bits, zero-extended; the lanes of a shuffle; or, in the first element, the offset
  // of a memory access.
  std::array<uint64_t, 2> bits{};
  uint8_t lane = 0;

  // The target of ref.test, ref.cast and br_on_cast*; the result of ref.null and of both selects.
  ValueType type;

  // The block that this instruction opens, continues or closes. These spans last as long as the
  // decoder.
  BlockType block;

  // br_table: the targets before the default. try_table: the label of each clause, counted from
  // outside the try_table.
  std::span<const LabelDepth> labels;

  // try_table: one for each label.
  std::span<const Catch> catches;

  // try, try_table: the region opened, with clause 0. catch, catch_all: the clause that leads here.
  // delegate: the region closed.
  ClauseId clause;

  // rethrow: where the arm that it names keeps its exception. catch, catch_all: where this one may.
  ExceptionSlot exception_slot{};

  template <typename Index>
  Index first() const {
    return Index{first_index};
  }
  template <typename Index>
  Index second() const {
    return Index{second_index};
  }
  uint64_t memory_offset() const { return bits[0]; }
};

}  // namespace backstop::rt
