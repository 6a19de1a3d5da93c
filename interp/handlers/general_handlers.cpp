// The handlers of scalar loads and stores, and of the operations that are the interpreter's own.

#include "interp/algebra.h"
#include "interp/handlers/composition.h"

namespace backstop::interp {
namespace {

using namespace from;
using rt::Opcode;

constexpr void add_load(ShapeList& shapes, Opcode opcode) {
  const Operation load = operation_of(opcode);
  shapes.add_each(load, {{slot}, {accumulator}, {immediate}}, {Sink::slot});
  shapes.add_each(load, {{slot}, {accumulator}}, {Sink::slot}, Place::far);
  const bool widens_to_i64 =
      rt::info(opcode).result == rt::Representation::i64 && opcode != Opcode::i64_load;
  if (!widens_to_i64) {
    shapes.add_each(load, {{slot}, {accumulator}}, {Sink::slot}, Place::field);
    shapes.add_each(load, {{slot, slot}, {slot, accumulator}}, {Sink::slot}, Place::element);
  }
}

constexpr void add_store(ShapeList& shapes, Opcode opcode) {
  const Operation store = operation_of(opcode);
  for (const Source value : {slot, accumulator, immediate}) {
    shapes.add_each(store, {{slot, value}, {immediate, value}}, {Sink::none});
    shapes.add({store, {slot, value}, Sink::none, Place::far});
    shapes.add({store, {slot, value}, Sink::none, Place::field});
  }
  shapes.add_each(store, {{accumulator, slot}, {accumulator, immediate}}, {Sink::none});
  shapes.add({store, {accumulator, accumulator}, Sink::none});
  shapes.add({store, {}, Sink::none, Place::element});
}

// Globals, function references and table elements, which are all moved as bits.
constexpr void add_word_accesses(ShapeList& shapes) {
  const Operation load = operation_of(Opcode::i64_load);
  const Operation store = operation_of(Opcode::i64_store);
  for (const Place place : {Place::instance, Place::imported}) {
    shapes.add_each(load, {Sources{}}, {Sink::slot}, place);
    shapes.add_each(store, {{slot}, {accumulator}, {immediate}}, {Sink::none}, place);
  }
  shapes.add({load, {}, Sink::slot, Place::table});
  shapes.add({store, {}, Sink::none, Place::table});
}

constexpr void add_selects(ShapeList& shapes, Operation select) {
  for (const Source condition : {slot, accumulator}) {
    for (const Source other : {slot, immediate}) {
      shapes.add_each(select, {{other, slot, condition}, {other, immediate, condition}},
                      {Sink::slot});
      shapes.add_each(select, {{other, accumulator, condition}, {accumulator, other, condition}},
                      {Sink::slot});
    }
  }
}

constexpr void add_general_forms(ShapeList& shapes) {
  using enum Operation;
  shapes.add_each(in_range, {{slot}, {accumulator}}, {Sink::slot, Sink::branch_if_true});
  shapes.add_each(in_order, {{slot}, {accumulator}}, {Sink::slot, Sink::branch_if_true});
  shapes.add_each(bit_field, {{slot}, {accumulator}},
                  {Sink::slot, Sink::branch_if_true, Sink::branch_if_false});
}

constexpr void add_own_operations(ShapeList& shapes) {
  using enum Operation;
  for (const Operation operation : {copy_range, clear_range, runtime_call, trap, jump_table,
                                    return_nothing, return_range, throw_new, throw_reference, poll,
                                    burn_fuel, count_call, count_loop, count_runs, count_step}) {
    shapes.add({operation});
  }
  shapes.add_each(copy, {{slot}, {accumulator}, {immediate}}, {Sink::slot});
  shapes.add_each(copy_vector, {{slot}, {accumulator}}, {Sink::slot});
  shapes.add_each(return_value, {{slot}, {accumulator}, {immediate}}, {Sink::none});
  for (const Operation operation : {trap_if_zero, tail_call, count_callee}) {
    shapes.add_each(operation, {{slot}, {accumulator}}, {Sink::none});
  }
  for (const Operation operation :
       {make_i31, i31_signed, i31_unsigned, array_length, test_type, find_callee, call_reference}) {
    shapes.add_each(operation, {{slot}, {accumulator}}, {Sink::slot});
  }
  for (const Operation operation : {select, select_f32, select_f64}) {
    add_selects(shapes, operation);
  }
  shapes.add({select_vector, {}, Sink::slot});
  shapes.add_each(shuffle_words, {{slot}, {accumulator}}, {Sink::slot});
  shapes.add({jump_table, {accumulator}});
  shapes.add({jump, {}, Sink::branch});
  shapes.add({call, {}, Sink::slot});
  shapes.add({runtime_call, {}, Sink::slot});
}

constexpr ShapeList general_shapes = [] {
  ShapeList shapes;
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    const Opcode opcode{number};
    const rt::OpcodeInfo& info = rt::info(opcode);
    if (info.prefix != rt::no_prefix || plainest_access(opcode) != opcode) {
      continue;
    }
    if (info.effects == rt::Effects::reads_memory) {
      add_load(shapes, opcode);
    } else if (info.effects == rt::Effects::writes_memory) {
      add_store(shapes, opcode);
    }
  }
  add_word_accesses(shapes);
  add_general_forms(shapes);
  add_own_operations(shapes);
  return shapes;
}();

}  // namespace

std::span<const CatalogueEntry> general_handlers() {
  return entries_for<general_shapes>();
}

}  // namespace backstop::interp
