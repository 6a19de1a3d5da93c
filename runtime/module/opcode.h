// The opcode table of opcodes.def as C++: a dense enumeration, the facts about each instruction,
// and the lookup from its binary encoding. All of it can be used at compile time.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/module/representation.h"

namespace backstop::rt {

enum class Opcode : uint16_t {
#define BACKSTOP_OPCODE(identifier, ...) identifier,
#include "runtime/module/opcodes.def"
};

// What follows the opcode in the binary format, named in the order in which it is encoded.
enum class Immediates : uint8_t {
  none,
  block_type,
  try_table,  // A block type and a vector of catch clauses.
  label,
  label_table,
  cast_branch,  // Nullability flags, a label and two heap types.
  function,
  tag,
  local,
  global,
  value_types,
  heap_type,
  type,
  two_types,
  type_and_table,
  type_and_field,
  type_and_count,
  type_and_data,
  type_and_element,
  table,
  two_tables,
  element,
  element_and_table,
  memory,
  two_memories,
  data,
  data_and_memory,
  memory_access,  // Alignment, an optional memory index and an offset.
  memory_access_and_lane,
  zero_byte,
  lane,
  shuffle,
  i32,
  i64,
  f32,
  f64,
  v128,
};

enum class Effects : uint8_t {
  pure,
  may_trap,       // And does nothing else.
  reads_memory,   // A load. Like a store, it traps when out of bounds.
  writes_memory,  // A store.
  atomic,         // An access that is ordered with those of other threads.
  other,
};

// What an atomic access does. From `add` to `compare_exchange`, it gives the value that it
// replaced.
enum class Atomic : uint8_t {
  none,
  load,
  store,
  add,
  sub,
  and_,
  or_,
  xor_,
  exchange,
  compare_exchange,
  wait,
  notify,
};

inline constexpr uint8_t no_prefix = 0x00;
inline constexpr uint8_t gc_prefix = 0xFB;
inline constexpr uint8_t misc_prefix = 0xFC;
inline constexpr uint8_t vector_prefix = 0xFD;
inline constexpr uint8_t atomic_prefix = 0xFE;

struct OpcodeInfo {
  std::string_view name;
  uint8_t prefix = no_prefix;
  uint16_t code = 0;
  Immediates immediates = Immediates::none;

  // False where the operand types depend on the immediates or the stack, and for every instruction
  // that takes or gives a reference. `params` and `result` are then empty.
  bool has_fixed_signature = false;
  // The address of a load or store is listed as i32, and stands for the memory's address type.
  std::array<Representation, 3> params{};
  uint8_t param_count = 0;
  std::optional<Representation> result;

  Effects effects = Effects::other;
  uint8_t access_size = 0;  // Bytes that a load or store touches.
  uint8_t lane_count = 0;   // Of an instruction with lane immediates.
  Atomic atomic = Atomic::none;
};

// The vocabulary of the table's columns.
namespace opcode_table {

using enum Representation;

struct Signature {
  bool is_fixed = false;
  std::array<Representation, 3> params{};
  uint8_t param_count = 0;
  std::optional<Representation> result;
  uint8_t lane_count = 0;

  [[nodiscard]] constexpr Signature gives(Representation type) const {
    return {is_fixed, params, param_count, type, lane_count};
  }
  [[nodiscard]] constexpr Signature in_lanes(uint8_t count) const {
    return {is_fixed, params, param_count, result, count};
  }
};

inline constexpr Signature varies{};

template <typename... Params>
constexpr Signature takes(Params... params) {
  return {true, {params...}, sizeof...(params), std::nullopt, 0};
}

struct Behaviour {
  Effects effects;
  uint8_t access_size;
  Atomic atomic = Atomic::none;
};

inline constexpr Behaviour pure{Effects::pure, 0};
inline constexpr Behaviour may_trap{Effects::may_trap, 0};
inline constexpr Behaviour other{Effects::other, 0};

constexpr Behaviour loads(uint8_t size) {
  return {Effects::reads_memory, size};
}

constexpr Behaviour stores(uint8_t size) {
  return {Effects::writes_memory, size};
}

constexpr Behaviour atomically(Atomic what, uint8_t size) {
  return {Effects::atomic, size, what};
}

constexpr OpcodeInfo row(uint8_t prefix, uint16_t code, std::string_view name,
                         Immediates immediates, Signature signature, Behaviour behaviour) {
  return {.name = name,
          .prefix = prefix,
          .code = code,
          .immediates = immediates,
          .has_fixed_signature = signature.is_fixed,
          .params = signature.params,
          .param_count = signature.param_count,
          .result = signature.result,
          .effects = behaviour.effects,
          .access_size = behaviour.access_size,
          .lane_count = signature.lane_count,
          .atomic = behaviour.atomic};
}

inline constexpr OpcodeInfo rows[] = {
// NOLINT(*-avoid-c-arrays): the table gives the size.
#define BACKSTOP_OPCODE(identifier, prefix, code, name, immediates, signature, effects) \
  row(prefix, code, name, Immediates::immediates, signature, effects),
#include "runtime/module/opcodes.def"
};

}  // namespace opcode_table

inline constexpr size_t opcode_count = std::size(opcode_table::rows);

constexpr const OpcodeInfo& info(Opcode opcode) {
  return opcode_table::rows[static_cast<size_t>(opcode)];
}

// Whether `byte` begins an opcode whose code follows as a LEB128 number.
constexpr bool is_opcode_prefix(uint8_t byte) {
  return byte >= gc_prefix && byte <= atomic_prefix;
}

namespace opcode_table {

inline constexpr size_t page_count = 5;
inline constexpr size_t codes_per_page = 0x120;

constexpr size_t position(uint8_t prefix, uint32_t code) {
  const size_t page = prefix == no_prefix ? 0 : size_t{prefix} - gc_prefix + 1;
  return page * codes_per_page + code;
}

// One more than the opcode at each position, or 0 where there is none.
inline constexpr auto by_encoding = [] {
  std::array<uint16_t, page_count * codes_per_page> table{};
  uint16_t count = 0;
  for (const OpcodeInfo& entry : rows) {
    table[position(entry.prefix, entry.code)] = ++count;
  }
  return table;
}();

}  // namespace opcode_table

// The instruction encoded as `code` after `prefix`, which is `no_prefix` for a one-byte opcode.
constexpr std::optional<Opcode> find_opcode(uint8_t prefix, uint32_t code) {
  if (code >= opcode_table::codes_per_page || (prefix != no_prefix && !is_opcode_prefix(prefix))) {
    return std::nullopt;
  }
  const uint16_t entry = opcode_table::by_encoding[opcode_table::position(prefix, code)];
  if (entry == 0) {
    return std::nullopt;
  }
  return static_cast<Opcode>(entry - 1);
}

}  // namespace backstop::rt
