#include "tests/generator/opcode_pools.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace backstop::generator {
namespace {

using Pool = std::vector<Opcode>;
using rt::OpcodeInfo;
using rt::Representation;

constexpr size_t number_type_count = 5;
constexpr uint32_t atomic_percent = 40;

struct Pools {
  std::array<Pool, number_type_count> operations;
  std::array<Pool, number_type_count> loads;
  Pool comparisons;
  Pool stores;
  std::array<Pool, number_type_count> atomics;
  Pool atomic_stores;
};

// "lt" for i32.lt_s.
std::string_view verb(const OpcodeInfo& opcode) {
  const std::string_view rest = opcode.name.substr(opcode.name.find('.') + 1);
  return rest.substr(0, rest.find('_'));
}

bool has_verb(const OpcodeInfo& opcode, std::initializer_list<std::string_view> verbs) {
  return std::ranges::find(verbs, verb(opcode)) != verbs.end();
}

bool compares(const OpcodeInfo& opcode) {
  return has_verb(opcode, {"eqz", "eq", "ne", "lt", "gt", "le", "ge", "any", "all"});
}

// What compilers emit most, and so optimise most, is drawn most often.
uint32_t shares(const OpcodeInfo& opcode) {
  if (opcode.prefix == rt::vector_prefix || compares(opcode)) {
    return 1;
  }
  return has_verb(opcode, {"add", "sub", "mul", "and", "xor", "shl", "shr", "wrap", "extend"}) ? 8
                                                                                               : 2;
}

Pools sort_opcodes() {
  Pools pools;
  for (size_t index = 0; index < rt::opcode_count; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    const OpcodeInfo& facts = rt::info(opcode);
    if (facts.param_count == 0) {
      continue;
    }
    if (facts.effects == rt::Effects::atomic) {
      (facts.result ? pools.atomics.at(static_cast<size_t>(*facts.result)) : pools.atomic_stores)
          .push_back(opcode);
      continue;
    }
    if (!facts.result) {
      pools.stores.push_back(opcode);
      continue;
    }
    auto& by_result = facts.effects == rt::Effects::reads_memory ? pools.loads : pools.operations;
    Pool& pool = by_result.at(static_cast<size_t>(*facts.result));
    pool.insert(pool.end(), shares(facts), opcode);
    if (facts.result == Representation::i32 && compares(facts)) {
      pools.comparisons.push_back(opcode);
    }
  }
  return pools;
}

const Pools& pools() {
  static const Pools sorted = sort_opcodes();
  return sorted;
}

bool is_allowed(const OpcodeInfo& opcode, const Features& features) {
  if (opcode.prefix == rt::vector_prefix) {
    return features.simd && (features.relaxed_simd || verb(opcode) != "relaxed");
  }
  return features.floats || std::ranges::none_of(opcode.params, [](Representation param) {
           return is_float(type_of(param));
         });
}

Opcode pick_allowed(const Pool& pool, const Features& features, Random& random) {
  Opcode opcode = random.pick(pool);
  while (!is_allowed(rt::info(opcode), features)) {
    opcode = random.pick(pool);
  }
  return opcode;
}

}  // namespace

Opcode pick_operation(Type result, const Features& features, Random& random) {
  return pick_allowed(pools().operations.at(static_cast<size_t>(result)), features, random);
}

Opcode pick_comparison(const Features& features, Random& random) {
  return pick_allowed(pools().comparisons, features, random);
}

Opcode pick_load(Type result, const Features& features, Random& random) {
  const Pool& atomics = pools().atomics.at(static_cast<size_t>(result));
  if (features.atomics && !atomics.empty() && random.percent(atomic_percent)) {
    return random.pick(atomics);
  }
  return pick_allowed(pools().loads.at(static_cast<size_t>(result)), features, random);
}

Opcode pick_store(const Features& features, Random& random) {
  if (features.atomics && random.percent(atomic_percent)) {
    return random.pick(pools().atomic_stores);
  }
  return pick_allowed(pools().stores, features, random);
}

bool reveals_nan_bits(Opcode opcode) {
  return has_verb(rt::info(opcode), {"reinterpret", "copysign", "splat", "replace"});
}

std::optional<Opcode> nan_lane_test(Opcode opcode) {
  const OpcodeInfo& facts = rt::info(opcode);
  const bool keeps_bits = compares(facts) || has_verb(facts, {"abs", "neg", "pmin", "pmax", "splat",
                                                              "replace", "convert"});
  if (facts.result != Representation::v128 || !facts.name.starts_with('f') || keeps_bits) {
    return std::nullopt;
  }
  return facts.name.starts_with("f32x4") ? Opcode::f32x4_eq : Opcode::f64x2_eq;
}

}  // namespace backstop::generator
