// Memories and tables. Most accesses fall in one small window, so that they alias.
#include <array>
#include <bit>

#include "tests/generator/body.h"
#include "tests/generator/opcode_pools.h"

namespace backstop::generator {

using enum rt::Opcode;

namespace {

constexpr uint32_t page_size = 65536;
constexpr uint32_t window_mask = data_size / 2 - 1;
constexpr uint32_t half_length_mask = least_length / 2 - 1;

Type narrower(Type first, Type second) {
  return first == second ? first : Type::i32;
}

}  // namespace

// An index, address or count: at most `mask`, unless a risk is taken.
void Body::bounded(Type type, uint32_t mask, Size size) {
  if (takes_risk_in_access()) {
    return value(type, size);
  }
  if (takes_risk()) {
    mask = 4 * mask + 3;
  }
  if (random_.percent(30)) {
    write_integer(out_, type, random_.next() & mask);
  } else {
    masked(type, mask, size);
  }
}

void Body::load(Type type, Size size) {
  access(pick_load(type, features_, random_), size);
}

void Body::store(Size size) {
  access(pick_store(features_, random_), size);
  if (features_.atomics && random_.percent(10)) {
    out_.op(atomic_fence, {0});
  }
}

void Body::access(Opcode opcode, Size size) {
  constexpr uint32_t has_memory_index = 0x40;
  const rt::OpcodeInfo& facts = rt::info(opcode);
  const uint32_t memory = random_.below(plan_.memories.size());
  const Type address = plan_.memories[memory];

  bounded(address, random_.pick({15, window_mask}),
          facts.param_count > 1 ? take_share(size) : size);
  // What addressing modes could absorb, were it not that the sum may wrap.
  if (random_.percent(15)) {
    write_integer(out_, address, random_.below(4));
    out_.op(address == Type::i32 ? i32_shl : i64_shl);
  }
  if (random_.percent(20)) {
    write_integer(out_, address,
                  takes_risk_in_access() ? -int64_t{random_.below(64)} : random_.below(64));
    out_.op(address == Type::i32 ? i32_add : i64_add);
  }
  const bool is_atomic = facts.effects == rt::Effects::atomic;
  const int64_t aligned = is_atomic && !takes_risk_in_access() ? -int64_t{facts.access_size} : -1;
  if (aligned != -1) {
    write_integer(out_, address, aligned);
    out_.op(address == Type::i32 ? i32_and : i64_and);
  }
  if (facts.param_count > 1) {
    bit_exact_value(type_of(facts.params[1]), facts.param_count > 2 ? take_share(size) : size);
  }
  if (facts.atomic == rt::Atomic::wait) {
    write_integer(out_, Type::i64, 0);  // Nothing would end a longer wait.
  } else if (facts.param_count > 2) {
    bit_exact_value(type_of(facts.params[2]), size);
  }

  uint64_t offset = random_.pick({0, 0, 4, 8, random_.below(window_mask)}) & aligned;
  if (takes_risk_in_access()) {
    offset = random_.pick({page_size, page_size, INT32_MAX, UINT32_MAX}) - random_.below(32);
    offset = address == Type::i64 && random_.percent(20) ? -offset : offset;
  }
  const uint32_t natural = std::countr_zero(facts.access_size);
  const uint32_t alignment = is_atomic ? natural : random_.between(0, natural);
  if (memory == 0) {
    out_.op(opcode, {alignment, offset});
  } else {
    out_.op(opcode, {alignment | has_memory_index, memory, offset});
  }
  lane_immediates(facts);
}

// A run of accesses close to one address, with tests of it: what a compiler can learn from one
// another. At risk, the address lies near an end of the memory or of the address space.
void Body::neighbours(Size size) {
  constexpr int32_t word = sizeof(uint32_t);
  constexpr std::array<int32_t, 4> edges{0, 0, -word, page_size - 2 * word};
  const bool is_risky = features_.risk_per_mille != 0 && random_.percent(20);
  masked(Type::i32, is_risky ? word - 1 : window_mask, size);
  out_.i32(is_risky ? random_.pick(edges) : word);
  // A sum would be folded into those that follow.
  out_.op(i32_or).op(local_set, {neighbours_base_});
  for (uint32_t left = random_.between(3, 8); left > 0; --left) {
    if (random_.percent(70)) {
      neighbour();
      continue;
    }
    const uint32_t depth = random_.between(1, 2);
    for (uint32_t level = 0; level < depth; ++level) {
      out_.op(local_get, {neighbours_base_})
          .i32(static_cast<int32_t>(random_.pick({1, 2})))
          .op(i32_and);
      out_.op(random_.percent(50) ? i32_eqz : nop);
      open(if_, {});
      neighbour();
    }
    for (uint32_t level = 0; level < depth; ++level) {
      close();
    }
  }
}

void Body::neighbour() {
  constexpr std::array accesses{i32_load,     i32_load,   i32_load8_u,  i32_load8_s,  i32_load16_u,
                                i32_load16_s, i64_load,   i64_load32_u, i64_load32_s, i32_store,
                                i32_store,    i32_store8, i32_store16,  i64_store,    i64_store32};
  const Opcode opcode = random_.pick(accesses);
  const rt::OpcodeInfo& facts = rt::info(opcode);
  out_.op(local_get, {neighbours_base_});
  out_.i32(random_.pick(std::array{0, 0, 4, 4, 1, -4})).op(i32_add);
  if (!facts.result) {
    leaf(type_of(facts.params[1]), 0);
  }
  out_.op(opcode, {0, random_.pick({0, 0, 4})});
  if (facts.result) {
    observe(type_of(*facts.result));
  }
}

void Body::bulk_memory(Size size) {
  const uint32_t memory = random_.below(plan_.memories.size());
  const uint32_t other = random_.below(plan_.memories.size());
  const Type address = plan_.memories[memory];
  const uint32_t count_mask = random_.pick({7, 31, window_mask});
  const Size share = size / 3;
  switch (random_.below(8)) {
    case 0:
      out_.op(memory_size, {memory});
      return consume(address);
    case 1:
      bounded(address, 1, size);
      out_.op(memory_grow, {memory});
      return consume(address);
    case 2:
    case 3:
      bounded(address, window_mask, share);
      value(Type::i32, share);
      bounded(address, count_mask, share);
      out_.op(memory_fill, {memory});
      return;
    case 4:
      bounded(address, window_mask, share);
      bounded(Type::i32, window_mask, share);
      bounded(Type::i32, count_mask, share);
      out_.op(memory_init, {passive_segment, memory});
      if (takes_risk()) {
        out_.op(data_drop, {passive_segment});
      }
      return;
    default:
      bounded(address, window_mask, share);
      bounded(plan_.memories[other], window_mask, share);
      bounded(narrower(address, plan_.memories[other]), count_mask, share);
      out_.op(memory_copy, {memory, other});
  }
}

void Body::table_statement(Size size) {
  const Type address = plan_.tables[scratch_table];
  const Size share = size / 3;
  const uint32_t kind = random_.below(6);
  if (kind == 0) {
    out_.op(table_size, {scratch_table});
    return consume(address);
  }
  if (kind == 1) {
    value(Type::func, share);
    bounded(address, half_length_mask, share);
    out_.op(table_grow, {scratch_table});
    return consume(address);
  }

  bounded(address, half_length_mask, share);
  if (kind == 2) {
    value(Type::func, share);
    out_.op(table_set, {scratch_table});
  } else if (kind == 3) {
    value(Type::func, share);
    bounded(address, half_length_mask, share);
    out_.op(table_fill, {scratch_table});
  } else if (kind == 4) {
    bounded(address, half_length_mask, share);
    bounded(address, half_length_mask, share);
    out_.op(table_copy, {scratch_table, scratch_table});
  } else {
    bounded(Type::i32, half_length_mask, share);
    bounded(Type::i32, half_length_mask, share);
    out_.op(table_init, {passive_segment, scratch_table});
    if (takes_risk()) {
      out_.op(elem_drop, {passive_segment});
    }
  }
}

}  // namespace backstop::generator
