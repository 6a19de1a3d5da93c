#include "tests/generator/plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "runtime/module/type_codes.h"

namespace backstop::generator {
namespace {

// Enough to overflow the registers of any calling convention.
constexpr uint32_t many_values = 20;

uint64_t integer_bits(Random& random, uint32_t width) {
  switch (random.below(5)) {
    case 0:
      return random.below(10);
    case 1:
      return random.below(260) - uint64_t{130};
    case 2: {
      const uint64_t power = uint64_t{1} << random.pick({random.below(width), width - 1, 7, 31});
      const uint64_t near = power + random.below(3) - 1;
      return random.percent(25) ? -near : near;
    }
    default:
      return random.next();
  }
}

double float_value(Random& random) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr std::array edges{0.0,    0.5,        1.0,       1.5,        2.5,    0x1p23,
                             0x1p31, 0x1p31 - 1, 0x1p32,    0x1p32 - 1, 0x1p52, 0x1p63,
                             0x1p64, 0x1p-149,   0x1p-1074, infinity};
  const double magnitude = random.percent(35) ? random.pick(edges) : random.below(100'000) / 64.0;
  return random.percent(40) ? -magnitude : magnitude;
}

uint64_t float_bits(Random& random, Type type) {
  if (random.percent(5)) {
    return random.next();
  }
  const double value = random.percent(3) ? std::nan("") : float_value(random);
  return type == Type::f32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                           : std::bit_cast<uint64_t>(value);
}

void write_lanes(Encoder& out, Random& random) {
  constexpr uint32_t vector_size = 16;
  const uint32_t size = random.pick({1, 2, 4, 4, 8, 8});
  const bool are_floats = size >= sizeof(float) && random.percent(50);
  for (uint32_t lane = 0; lane < vector_size / size; ++lane) {
    out.fixed(are_floats ? float_bits(random, size == sizeof(float) ? Type::f32 : Type::f64)
                         : integer_bits(random, size * 8),
              size);
  }
}

}  // namespace

Plan::Plan(const Recipe& recipe) {
  Random random{recipe.seed};
  choose_features(random, recipe.is_portable);
  const auto address_type = [&] { return random.percent(20) ? Type::i64 : Type::i32; };

  if (features.host) {
    tags.push_back({Type::i32});
  }
  for (uint32_t left = features.has_exceptions() ? random.between(1, 3) : 0; left > 0; --left) {
    tags.push_back(random_types(random, random.pick({1, 2, 3, many_values})));
  }
  globals = random_types(random, 8);
  globals.insert(globals.begin(), {Type::i64, Type::i32, Type::i32});
  memories.resize(random.pick({1, 1, 1, 2}));
  std::ranges::generate(memories, address_type);
  tables.resize(features.tables ? 2 : 1);
  std::ranges::generate(tables, address_type);
  has_fixed_table = random.percent(50);

  fields.resize(random.between(1, 8));
  std::ranges::generate(fields, [&] { return random_field(random); });
  fields.front() = {Type::i32};
  element = random_field(random);
  data_seed = random.next();
  choose_functions(random, recipe.is_small);
}

void Plan::choose_features(Random& random, bool is_portable) {
  features.legacy_exceptions = random.percent(65);
  features.exnref = random.percent(65);
  features.delegate = !(is_portable && features.exnref);
  features.floats = random.percent(65);
  features.simd = features.floats && random.percent(50);
  features.relaxed_simd = random.percent(50) && !is_portable;
  features.gc = random.percent(25);
  features.tables = random.percent(30);
  features.tail_calls = random.percent(50);
  features.host = random.percent(30);
  Random aside{Random{random}.next()};  // The other programs keep their seeds.
  features.atomics = aside.percent(25) && !is_portable;
  features.shared_memories = features.atomics && aside.percent(90);
  features.wide_arithmetic = aside.percent(25) && !is_portable;
  features.risk_per_mille = random.pick({0, 0, 0, 0, 5, 20, 60});

  const auto offer = [&](bool is_on, Type type, uint32_t most_shares) {
    type_pool_.insert(type_pool_.end(), is_on ? random.between(1, most_shares) : 0, type);
  };
  offer(true, Type::i32, 10);
  offer(true, Type::i64, 6);
  offer(features.floats, Type::f32, 4);
  offer(features.floats, Type::f64, 4);
  offer(features.simd, Type::v128, 12);
  offer(features.exnref, Type::exn, 1);
  offer(features.tables, Type::func, 1);
  offer(features.gc, Type::any, 2);
  offer(features.gc, Type::node, 3);
  offer(features.gc, Type::array, 2);
}

void Plan::choose_functions(Random& random, bool is_small) {
  const Signature unary{{Type::i32}, {Type::i32}};
  if (features.host) {
    Types echoed = random_types(random, many_values);
    std::erase_if(echoed, [](Type type) { return type >= Type::v128; });
    functions = {{Role::import, {echoed, echoed}}, {Role::import, unary}, {Role::import, unary}};
  }

  // Few result lists, so that tail calls find callees; some shared signatures, for call_indirect.
  const std::array results{random_types(random, 1), random_types(random, 2),
                           random_types(random, random.pick({3, many_values})), unary.results};
  const auto add = [&](Role role, const Signature& signature) {
    const uint32_t size = random.pick({4, 12, 30, 80, 160, 400}) * (random.percent(2) ? 8 : 1);
    functions.push_back(
        {role, signature, is_small ? random.pick({4U, 12U, 24U, 48U}) : size, random.next()});
  };
  callback = functions.size();
  add(Role::inner, unary);
  for (uint32_t left = is_small ? 1 : random.between(1, 6); left > 0; --left) {
    const Signature fresh{random_types(random, random.pick({2, 4, many_values})),
                          random.pick(results)};
    const Role role = random.percent(35) ? Role::leaf : Role::inner;
    add(role, random.percent(25) ? random.pick(functions).signature : fresh);
  }
  callable_count = functions.size();

  for (uint32_t left = is_small ? 1 : random.between(1, 2); left > 0; --left) {
    add(Role::entry, {{Type::i32}, {Type::i64}});
    functions.back().size += is_small ? 0 : 60;
  }
  add(Role::digest, {{}, {Type::i64}});
}

Field Plan::random_field(Random& random) const {
  if (random.percent(25)) {
    return {Type::i32, static_cast<uint8_t>(random.pick({8, 16}))};
  }
  const Type type = random_type(random);
  // The struct and the array cannot name each other, since they are not one recursive group.
  return {type == Type::array ? Type::any : type};
}

Types Plan::random_types(Random& random, uint32_t most) const {
  Types types(random.between(0, most));
  std::ranges::generate(types, [&] { return random_type(random); });
  return types;
}

uint32_t Plan::type_index(const Signature& signature) {
  const size_t position = std::ranges::find(signatures_, signature) - signatures_.begin();
  if (position == signatures_.size()) {
    signatures_.push_back(signature);
  }
  return position + (features.gc ? array_type + 1 : 0);
}

void write_heap_type(Encoder& out, Type type) {
  // From Type::exn on.
  using rt::type_code::of;
  constexpr std::array<uint8_t, 5> codes{of(rt::AbstractType::exn), of(rt::AbstractType::func),
                                         of(rt::AbstractType::any), node_type, array_type};
  out.byte(codes.at(static_cast<size_t>(type) - static_cast<size_t>(Type::exn)));
}

void write_type(Encoder& out, Type type) {
  if (!is_reference(type)) {
    out.byte(rt::type_code::of(static_cast<rt::Representation>(type)));
    return;
  }
  if (type == Type::node || type == Type::array) {
    out.byte(rt::type_code::nullable_reference);
  }
  write_heap_type(out, type);
}

void write_constant(Encoder& out, Type type, Random& random) {
  switch (type) {
    case Type::i32:
      return write_integer(out, type, integer_bits(random, 32));
    case Type::i64:
      return write_integer(out, type, integer_bits(random, 64));
    case Type::f32:
      out.op(Opcode::f32_const).fixed(float_bits(random, type), sizeof(float));
      return;
    case Type::f64:
      out.op(Opcode::f64_const).fixed(float_bits(random, type), sizeof(double));
      return;
    case Type::v128:
      return write_lanes(out.op(Opcode::v128_const), random);
    default:
      return write_heap_type(out.op(Opcode::ref_null), type);
  }
}

void write_integer(Encoder& out, Type type, int64_t value) {
  if (type == Type::i32) {
    out.i32(static_cast<int32_t>(value));
  } else {
    out.i64(value);
  }
}

void write_float(Encoder& out, Type type, double value) {
  if (type == Type::f32) {
    out.op(Opcode::f32_const)
        .fixed(std::bit_cast<uint32_t>(static_cast<float>(value)), sizeof(float));
  } else {
    out.op(Opcode::f64_const).fixed(std::bit_cast<uint64_t>(value), sizeof(double));
  }
}

}  // namespace backstop::generator
