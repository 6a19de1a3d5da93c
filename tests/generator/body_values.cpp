// Operands, and the numeric and vector instructions.
#include "tests/generator/body.h"
#include "tests/generator/opcode_pools.h"

namespace backstop::generator {

using enum rt::Opcode;

namespace {

constexpr Size repeated_size = 4;

}  // namespace

void Body::values(const Types& types, Size size) {
  if (types.size() > 1 && size > 4 && random_.percent(25)) {
    if (const Part part{*this}; part.is_kept()) {
      construct(types, size - 1);
    } else {
      constants(types);
    }
    return;
  }
  for (size_t position = 0; position < types.size(); ++position) {
    const Size fair = size / (types.size() - position);
    const Size share = std::min(size, random_.between(fair / 2, fair * 2));
    size -= share;
    value(types[position], share);
  }
}

void Body::constants(const Types& types) {
  for (const Type type : types) {
    write_constant(out_, type, random_);
  }
}

void Body::value(Type type, Size size) {
  value_from_seed(type, size, random_.next());
}

void Body::value_from_seed(Type type, Size size, uint64_t seed) {
  const Part part{*this, seed};
  if (!part.is_kept()) {
    return write_constant(out_, type, random_);
  }
  if (size <= 1) {
    return leaf(type, size);
  }
  const bool is_number = !is_reference(type);
  choose<Type, Size>(
      {{when(is_number, 60), &Body::operation},
       {when(is_number, 10), &Body::load},
       {when(features_.wide_arithmetic && type == Type::i64, 20), &Body::wide_operation},
       {when(!is_number, 40), &Body::reference},
       {4, &Body::leaf},
       {5, &Body::selection},
       {5, &Body::tee},
       {when(size > repeated_size + 1, 5), &Body::repeated},
       {when(size > 4, 5 + size), &Body::construct_value},
       {when(function_.role != Role::leaf, 6), &Body::call_value},
       {when(features_.gc, 10), &Body::heap_read},
       {when(features_.gc && type == Type::i32, 8), &Body::reference_test}},
      type, size - 1);
}

// A value whose every bit is fixed, fit to be stored.
void Body::bit_exact_value(Type type, Size size) {
  value(type, size);
  replace_nan(type);
}

void Body::masked(Type type, uint32_t mask, Size size) {
  value(type, size);
  write_integer(out_, type, mask);
  out_.op(type == Type::i32 ? i32_and : i64_and);
}

void Body::condition(Size size) {
  const Part part{*this};
  if (!part.is_kept()) {
    out_.i32(1);
  } else if (random_.percent(55)) {
    apply(pick_comparison(features_, random_), size);
  } else if (random_.percent(75)) {
    masked(Type::i32, 1U << random_.below(4), size);
  } else {
    value(Type::i32, size);
  }
}

void Body::leaf(Type type, Size /*size*/) {
  const std::optional<uint32_t> local = find(variables_, type);
  const std::optional<uint32_t> global = find(plan_.globals, type);
  if (type == Type::i32 && open_counted_loops_ > 0 && random_.percent(20)) {
    out_.op(local_get, {counters_[random_.below(open_counted_loops_)]});
  } else if (local && random_.percent(65)) {
    out_.op(local_get, {*local});
  } else if (global && random_.percent(30)) {
    out_.op(global_get, {*global});
  } else {
    write_constant(out_, type, random_);
  }
}

// One of a few expressions that recur in the function, for a compiler to share, rightly or not.
void Body::repeated(Type type, Size /*size*/) {
  value_from_seed(type, repeated_size, function_.seed + 1 + random_.below(3));
}

void Body::selection(Type type, Size size) {
  values({type, type}, take_share(size));
  condition(size);
  if (is_reference(type) || random_.percent(20)) {
    write_type(out_.op(select_typed, {1}), type);
  } else {
    out_.op(select);
  }
}

void Body::tee(Type type, Size size) {
  value(type, size);
  if (const std::optional<uint32_t> local = find(variables_, type)) {
    out_.op(local_tee, {*local});
  } else {
    out_.op(nop);
  }
}

void Body::operation(Type type, Size size) {
  apply(pick_operation(type, features_, random_), size);
}

// The two halves of the result become one value, or the high one goes unused.
void Body::wide_operation(Type type, Size size) {
  const Opcode opcode =
      random_.pick(std::vector{i64_add128, i64_sub128, i64_mul_wide_s, i64_mul_wide_u});
  const bool is_product = opcode == i64_mul_wide_s || opcode == i64_mul_wide_u;
  values(Types(is_product ? 2 : 4, type), size);
  out_.op(opcode).op(random_.pick(std::vector{i64_xor, i64_add, i64_sub, drop}));
}

void Body::apply(Opcode opcode, Size size) {
  const rt::OpcodeInfo& facts = rt::info(opcode);
  for (uint32_t position = 0; position < facts.param_count; ++position) {
    operand(opcode, position, position + 1 == facts.param_count ? size : take_share(size));
  }
  out_.op(opcode);
  lane_immediates(facts);
  if (const std::optional<Opcode> equal = nan_lane_test(opcode)) {
    clear_nan_lanes(*equal);
  }
}

void Body::operand(Opcode opcode, uint32_t position, Size size) {
  const rt::OpcodeInfo& facts = rt::info(opcode);
  const Type type = type_of(facts.params.at(position));
  const bool is_guarded = facts.effects == rt::Effects::may_trap && !takes_risk();
  if (is_guarded && is_float(type)) {
    // A truncation: bring the operand into the range of every integer type of its sign.
    constexpr double in_range = 2e9;
    bit_exact_value(type, size);
    write_float(out_, type, in_range);
    out_.op(type == Type::f32 ? f32_min : f64_min);
    write_float(out_, type, facts.name.ends_with("_s") ? -in_range : -0.5);
    out_.op(type == Type::f32 ? f32_max : f64_max);
  } else if (is_guarded && position == 1) {
    // A divisor.
    if (random_.percent(50)) {
      const int64_t magnitude =
          random_.pick({1, 2, 3, 7, 8, 10, 641, 1U << 30, random_.between(1, INT32_MAX)});
      return write_integer(out_, type, random_.percent(25) ? -magnitude : magnitude);
    }
    value(type, size);
    write_integer(out_, type, 1);
    out_.op(type == Type::i32 ? i32_or : i64_or);
  } else if (reveals_nan_bits(opcode)) {
    bit_exact_value(type, size);
  } else {
    value(type, size);
  }
}

void Body::lane_immediates(const rt::OpcodeInfo& opcode) {
  if (opcode.immediates != rt::Immediates::shuffle) {
    if (opcode.lane_count > 0) {
      out_.byte(random_.below(opcode.lane_count));
    }
    return;
  }
  // Runs of neighbouring bytes, from one operand or both, as real shuffles have.
  const uint32_t run = random_.pick({1, 2, 4, 8, 16});
  const uint32_t sources = opcode.lane_count * random_.between(1, 2);
  const uint32_t alignment = random_.percent(75) ? run : 1;
  for (uint32_t lane = 0; lane < opcode.lane_count; lane += run) {
    const uint32_t first = random_.below(sources / alignment) * alignment;
    for (uint32_t step = 0; step < run; ++step) {
      out_.byte((first + step) % sources);
    }
  }
}

void Body::replace_nan(Type type) {
  if (!is_float(type)) {
    return;
  }
  constexpr double stand_in = 42.5;
  const uint32_t local = scratch(type);
  out_.op(local_tee, {local});
  write_float(out_, type, stand_in);
  out_.op(local_get, {local}).op(local_get, {local}).op(type == Type::f32 ? f32_eq : f64_eq);
  out_.op(select);
}

void Body::clear_nan_lanes(Opcode equal) {
  const uint32_t local = scratch(Type::v128);
  out_.op(local_tee, {local}).op(local_get, {local}).op(local_get, {local}).op(equal).op(v128_and);
}

}  // namespace backstop::generator
