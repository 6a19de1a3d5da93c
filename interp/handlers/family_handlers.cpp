// The handlers that fuse steps of one family: chains of address arithmetic, the copies before a
// call or a jump, and arithmetic on i64, f32 and f64.

#include "interp/handlers/fusion.h"

namespace backstop::interp {
namespace {

using namespace fusion;

// A value is read, changed and used, and needs no slot on the way.
constexpr void add_chains(SequenceList& list) {
  const std::array starts{
      step(i32_load, {slot}),           step(i32_load, {accumulator}),
      step(i32_load8_u, {slot}),        step(i32_and, {slot, immediate}),
      step(i32_shl, {slot, immediate}), step(i32_shr_u, {slot, immediate}),
  };
  const std::array changes{
      step(i32_add, {accumulator, slot}),
      step(i32_add, {accumulator, immediate}),
      step(i32_and, {accumulator, immediate}),
      step(i32_shl, {accumulator, immediate}),
  };
  const std::array uses{
      step(i32_load, {accumulator}),
      step(i32_load8_u, {accumulator}),
      step(i32_load16_u, {accumulator}),
      step(i32_store, {slot, accumulator}),
      test_accumulator,
      jump_table,
  };
  list.add_triples(feeding(starts), feeding(changes), join(changes, uses));
}

constexpr void add_calls(SequenceList& list) {
  const std::array moves{copy_slot, copy_constant, step(i32_add, {slot, immediate}),
                         step(i32_load, {slot})};
  list.add_triples(moves, moves, join(moves, std::array{direct_call, jump, test_slot}));

  const std::array finds{Shape{Operation::find_callee, {slot}, Sink::accumulator},
                         Shape{Operation::find_callee, {accumulator}, Sink::accumulator},
                         read_global.with(Sink::accumulator)};
  list.add_pairs(finds, std::array{Shape{Operation::call_reference, {accumulator}, Sink::slot}});

  // How a function moves a stack pointer that is kept in a global.
  list.add_triples(feeding(std::array{read_global}), additions, std::array{write_global});
  list.add_triples(feeding(additions), std::array{write_global},
                   std::array{Shape{Operation::return_nothing}, Shape{Operation::return_value}});
}

constexpr void add_wide_integers(SequenceList& list) {
  const std::array steps{
      step(i64_add, {accumulator, slot}), step(i64_mul, {slot, slot}),
      step(i64_and, {slot, immediate}),   step(i64_and, {accumulator, immediate}),
      step(i64_or, {accumulator, slot}),  step(i64_xor, {accumulator, slot}),
      step(i64_shl, {slot, immediate}),   step(i64_shl, {accumulator, immediate}),
      step(i64_shr_u, {slot, immediate}), step(i64_shr_u, {accumulator, immediate}),
  };
  const std::array uses{step(i64_store, {slot, accumulator}), step(i32_wrap_i64, {accumulator})};
  list.add_pairs(join(steps, std::array{step(i64_load, {slot})}), join(steps, uses));
}

struct FloatOpcodes {
  rt::Opcode load, store, add, sub, mul, div;
};

constexpr void add_floats(SequenceList& list, FloatOpcodes opcodes) {
  const std::array steps{
      step(opcodes.load, {slot}),
      step(opcodes.store, {slot, accumulator}),
      step(opcodes.add, {slot, slot}),
      step(opcodes.add, {accumulator, slot}),
      step(opcodes.sub, {slot, slot}),
      step(opcodes.sub, {slot, accumulator}),
      step(opcodes.sub, {accumulator, slot}),
      step(opcodes.mul, {slot, slot}),
      step(opcodes.mul, {accumulator, slot}),
      step(opcodes.mul, {accumulator, immediate}),
      step(opcodes.div, {accumulator, slot}),
  };
  const Shape indexed_load = step(opcodes.load, {accumulator});
  list.add_combinations(join(steps, std::array{indexed_load}), steps);
  list.add_combinations(additions, std::array{indexed_load});
}

constexpr SequenceList families = [] {
  SequenceList list;
  add_chains(list);
  add_calls(list);
  add_wide_integers(list);
  add_floats(list, {f32_load, f32_store, f32_add, f32_sub, f32_mul, f32_div});
  add_floats(list, {f64_load, f64_store, f64_add, f64_sub, f64_mul, f64_div});
  return list;
}();

}  // namespace

std::span<const CatalogueEntry> family_handlers() {
  return fused_entries_for<families>();
}

}  // namespace backstop::interp
