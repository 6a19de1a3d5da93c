// The handlers that run any two common steps.

#include "interp/handlers/fusion.h"

namespace backstop::interp {
namespace {

using namespace fusion;

constexpr auto common_steps =
    join(additions, std::array{
                        step(i32_load, {slot}),
                        step(i32_load, {accumulator}),
                        step(i32_load, {immediate}),
                        step(i32_load8_u, {slot}),
                        step(i32_load8_u, {accumulator}),
                        step(i32_load8_s, {slot}),
                        step(i32_load16_u, {slot}),
                        step(i32_load16_u, {accumulator}),
                        step(i64_load, {slot}),
                        step(i64_load, {accumulator}),
                        step(i32_store, {slot, slot}),
                        step(i32_store, {slot, accumulator}),
                        step(i32_store, {slot, immediate}),
                        step(i32_store8, {slot, accumulator}),
                        step(i64_store, {slot, accumulator}),
                        step(i32_sub, {slot, slot}),
                        step(i32_sub, {accumulator, slot}),
                        step(i32_mul, {accumulator, immediate}),
                        step(i32_and, {slot, immediate}),
                        step(i32_and, {accumulator, immediate}),
                        step(i32_or, {accumulator, slot}),
                        step(i32_xor, {accumulator, slot}),
                        step(i32_shl, {slot, immediate}),
                        step(i32_shl, {accumulator, immediate}),
                        step(i32_shr_u, {slot, immediate}),
                        step(i32_shr_u, {accumulator, immediate}),
                        branch(i32_ne, {accumulator, slot}),
                        test_slot,
                        test_accumulator,
                        read_global,
                        write_global,
                        copy_slot,
                        copy_constant,
                        Shape{Operation::copy, {accumulator}},
                        Shape{Operation::select, {slot, slot, accumulator}, Sink::slot},
                    });

// Steps that nothing can follow, and others that are too rare to be followed by everything.
constexpr std::array common_endings{
    jump,
    jump_table,
    direct_call,
    Shape{Operation::return_nothing},
    Shape{Operation::return_value, {slot}},
    Shape{Operation::return_value, {accumulator}},
    step(i32_store, {accumulator, slot}),
    step(i32_store8, {slot, immediate}),
    step(i32_store16, {slot, accumulator}),
    step(i32_sub, {slot, accumulator}),
    step(i32_and, {accumulator, slot}),
    branch(i32_and, {accumulator, immediate}),
    branch(i32_and, {accumulator, immediate}, Sink::branch_if_false),
    branch(i32_eq, {accumulator, slot}),
    branch(i32_lt_u, {accumulator, slot}),
    branch(i32_le_u, {accumulator, slot}),
    branch(i32_gt_u, {accumulator, slot}),
    branch(i32_ge_u, {accumulator, slot}),
    branch(i32_lt_s, {accumulator, slot}),
    branch(i32_gt_s, {accumulator, slot}),
};

constexpr SequenceList pairs = [] {
  SequenceList list;
  list.add_combinations(common_steps, join(common_steps, common_endings));
  return list;
}();

}  // namespace

std::span<const CatalogueEntry> pair_handlers() {
  return fused_entries_for<pairs>();
}

}  // namespace backstop::interp
