// What is decided about a program before its code: the features that it uses, and its entities.
// Programs differ in whole features, so that each feature is dense in some of them.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "tests/generator/encoder.h"
#include "tests/generator/program.h"
#include "tests/generator/random.h"

namespace backstop::generator {

// The first five are in the order of rt::Representation. References are nullable.
enum class Type : uint8_t { i32, i64, f32, f64, v128, exn, func, any, node, array };
using Types = std::vector<Type>;

inline bool is_reference(Type type) {
  return type > Type::v128;
}
inline bool is_float(Type type) {
  return type == Type::f32 || type == Type::f64;
}

struct Signature {
  Types params;
  Types results;

  bool operator==(const Signature&) const = default;
};

struct Field {
  Type type;
  uint8_t packed_bits = 0;
};

struct Features {
  bool legacy_exceptions = false;
  bool exnref = false;
  bool delegate = false;
  bool floats = false;
  bool simd = false;
  bool relaxed_simd = false;
  bool gc = false;
  bool tables = false;
  bool tail_calls = false;
  bool host = false;
  bool atomics = false;
  bool shared_memories = false;
  bool wide_arithmetic = false;
  uint32_t risk_per_mille = 0;  // How often an instruction that may trap is left unguarded.

  bool has_exceptions() const { return legacy_exceptions || exnref; }
};

enum class Role : uint8_t {
  import,
  leaf,    // Calls nothing.
  inner,   // Spends fuel, and returns at once when there is none.
  entry,   // An export, which refills the fuel. Nothing calls it.
  digest,  // The export that hashes the globals.
};

struct FunctionPlan {
  Role role;
  Signature signature;
  uint32_t size = 0;  // About the number of its parts.
  uint64_t seed = 0;
};

// Fixed indices. With GC, the first three types are a struct, its subtype and an array.
inline constexpr uint32_t node_type = 0;
inline constexpr uint32_t child_type = 1;
inline constexpr uint32_t array_type = 2;
inline constexpr uint32_t hash_global = 0;
inline constexpr uint32_t fuel_global = 1;
inline constexpr uint32_t first_free_global = 2;
inline constexpr uint32_t function_table = 0;  // Holds each callable function at its own index.
inline constexpr uint32_t scratch_table = 1;
inline constexpr uint32_t passive_segment = 0;  // Of elements, and of data.

// Every array, scratch table and passive segment has at least this many elements.
inline constexpr uint32_t least_length = 8;
inline constexpr uint32_t data_size = 512;

class Plan {
 public:
  explicit Plan(const Recipe& recipe);

  Type random_type(Random& random) const { return random.pick(type_pool_); }
  Types random_types(Random& random, uint32_t most) const;

  // Adds the type if it is new.
  uint32_t type_index(const Signature& signature);
  const std::vector<Signature>& signatures() const { return signatures_; }

  Features features;
  std::vector<FunctionPlan> functions;
  uint32_t callable_count = 0;  // Entries come after all others.
  uint32_t callback = 0;
  std::vector<Types> tags;  // With a host, the first is imported.
  Types globals;
  Types memories;  // The address type of each.
  Types tables;    // Likewise.
  bool has_fixed_table = false;
  std::vector<Field> fields;  // Of the struct; its subtype has one more.
  Field element{Type::i32};
  uint64_t data_seed = 0;

 private:
  void choose_features(Random& random, bool is_portable);
  void choose_functions(Random& random, bool is_small);
  Field random_field(Random& random) const;

  Types type_pool_;
  std::vector<Signature> signatures_;
};

void write_type(Encoder& out, Type type);
void write_heap_type(Encoder& out, Type type);
// A constant that tends to lie at an edge of its type, or null.
void write_constant(Encoder& out, Type type, Random& random);
// `type` is i32 or i64.
void write_integer(Encoder& out, Type type, int64_t value);
void write_float(Encoder& out, Type type, double value);

}  // namespace backstop::generator
