// What the interpreter has seen of one function, for the compiler.
//
// A profile is only advice: code is right whatever it says, so threads may lose each other's counts
// and the counts need not agree. They are taken in few places, and the rest follows from the flow.
// In this function, the `br_if` was taken 90 times:
//
//   (func                      runs: 100
//     (br_if 0 (local.get 0))  count: 10, the times that control went on past it
//     ...)
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/module/indices.h"
#include "runtime/module/regions.h"

namespace backstop::rt {

struct Profile {
  // At a `loop`, its iterations. At an `if` or a conditional branch, the times that the next
  // instruction followed. At a `br_table`, see `case_offset`.
  struct Count {
    CodeOffset offset;
    uint32_t runs;
  };

  // A call through a table or a reference went to `function` this many more times than to all
  // others together, or more.
  struct Callee {
    CodeOffset offset;
    FunctionIndex function;
    uint32_t lead;
  };

  struct Catch {
    ClauseId clause;
    uint32_t runs;
  };

  // Where a br_table counts the jumps to the label that it first names at `position`. The default
  // comes last. A label takes a byte or more, so this lies within the instruction.
  static constexpr CodeOffset case_offset(CodeOffset table, size_t position) {
    return CodeOffset{raw(table) + static_cast<uint32_t>(position)};
  }

  uint32_t runs = 0;  // With 0, nothing is known.
  // These are sorted, and leave out what never happened.
  std::vector<Count> counts;
  std::vector<Callee> callees;
  std::vector<Catch> catches;

  uint32_t count_at(CodeOffset offset) const;
  const Callee* callee_at(CodeOffset offset) const;
  uint32_t runs_of(ClauseId clause) const;
};

// Gives the profile of any function of one module. Empty if there are none.
using Profiles = std::function<Profile(FunctionIndex)>;

}  // namespace backstop::rt
