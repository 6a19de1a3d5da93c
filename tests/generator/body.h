// Generates one function. Each method writes code with a known effect on the stack, and divides
// its `size` among the parts within it.
//
// Two rules keep programs comparable. The bits of a computed NaN are not fixed, so a scalar NaN is
// replaced wherever its bits could be seen, and a vector's as soon as it is computed. And all
// repetition is bounded: calls by a global fuel, loops by counters that no other code writes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tests/generator/encoder.h"
#include "tests/generator/plan.h"
#include "tests/generator/program.h"
#include "tests/generator/random.h"

namespace backstop::generator {

// The calls of inner functions that may follow each refill by an entry.
inline constexpr int32_t full_fuel = 20;

using Size = uint32_t;

class Body {
 public:
  Body(Plan& plan, const FunctionPlan& function, const Recipe& recipe, std::vector<PartId>& parts);

  // Local declarations, then code.
  Encoder generate();

 private:
  // While it lives, choices come from the seed of one part.
  class Part {
   public:
    explicit Part(Body& body) : Part(body, body.random_.next()) {}
    Part(Body& body, uint64_t seed);
    ~Part() { body_.random_ = outer_; }
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;

    bool is_kept() const { return is_kept_; }

   private:
    Body& body_;
    Random outer_;
    bool is_kept_;
  };

  struct Label {
    Types types;
    bool is_target = true;  // False where a branch could loop without bound.
    bool is_catch_arm = false;
  };

  template <typename... Arguments>
  struct Option {
    uint32_t weight;
    void (Body::*write)(Arguments...);
  };
  template <typename... Arguments>
  void choose(std::initializer_list<Option<Arguments...>> options,
              std::type_identity_t<Arguments>... arguments);

  // body.cpp
  void write_prologue();
  void call_each_function();
  void observe_variables();
  uint32_t add_local(Type type);
  uint32_t scratch(Type type);
  std::optional<uint32_t> find(const Types& types, Type wanted, uint32_t first = 0);
  Size take_share(Size& size);
  bool takes_risk() { return random_.below(1000) < features_.risk_per_mille; }
  // Accesses are so common that they would cause nearly every trap.
  bool takes_risk_in_access() { return takes_risk() && random_.percent(6); }
  void statements(Size size);
  void statement(Size size);
  void assignment(Size size);
  void shuffle_locals(Size size);
  void consume(const Types& types);
  void consume(Type type);
  void observe(Type type);
  void hash_i64();

  // body_values.cpp
  void values(const Types& types, Size size);
  void constants(const Types& types);
  void value(Type type, Size size);
  void value_from_seed(Type type, Size size, uint64_t seed);
  void bit_exact_value(Type type, Size size);
  void masked(Type type, uint32_t mask, Size size);
  void condition(Size size);
  void leaf(Type type, Size size);
  void repeated(Type type, Size size);
  void selection(Type type, Size size);
  void tee(Type type, Size size);
  void operation(Type type, Size size);
  void wide_operation(Type type, Size size);
  void apply(Opcode opcode, Size size);
  void operand(Opcode opcode, uint32_t position, Size size);
  void lane_immediates(const rt::OpcodeInfo& opcode);
  void replace_nan(Type type);
  void clear_nan_lanes(Opcode equal);

  // body_control.cpp
  void open(Opcode opcode, const Signature& type, bool is_target = true);
  void close();
  uint32_t depth_of(size_t label) const { return labels_.size() - 1 - label; }
  size_t random_target();
  Types random_params(Size size);
  void arm(const Types& operands, const Types& results, Size size);
  void construct(const Types& results, Size size);
  void construct_value(Type type, Size size) { construct({type}, size); }
  void construct_statement(Size size);
  void block(const Types& results, Size size);
  void if_else(const Types& results, Size size);
  void counted_loop(const Types& results, Size size);
  void free_loop(const Types& results, Size size);
  void switch_cases(const Types& results, Size size);
  void conditional_branch(Size size);
  void conditional_exit(Size size);
  void exit(Size size);
  void branch(Size size);
  void table_branch(Size size);
  void early_return(Size size);
  void trap(Size size);
  void call_statement(Size size);
  void call_value(Type type, Size size);
  void tail_call(Size size);
  void call(uint32_t callee, bool is_tail, Size size);
  void table_index(uint32_t callee, Size size);
  template <typename Predicate>
  std::optional<uint32_t> find_callee(Predicate fits);

  // body_exceptions.cpp
  void legacy_try(const Types& results, Size size);
  void try_table(const Types& results, Size size);
  void open_shield();
  void close_shield();
  void nested_catches(Size size);
  void catch_within_catch(uint32_t depth, Size size);
  void protected_arm(const Signature& type, Size size);
  void throw_new(Size size);
  void rethrow(Size size);
  void throw_ref(Size size);
  void conditional_throw(Size size);
  void caught_exception(Size size);
  bool is_in_catch_arm() const;

  // body_storage.cpp
  void load(Type type, Size size);
  void store(Size size);
  void access(Opcode opcode, Size size);
  void neighbours(Size size);
  void neighbour();
  void bounded(Type type, uint32_t mask, Size size);
  void bulk_memory(Size size);
  void table_statement(Size size);

  // body_references.cpp
  void reference(Type type, Size size);
  void any_reference(Size size);
  void new_node(Size size);
  void new_array(Size size);
  void non_null(Type type, Size size);
  void heap_read(Type type, Size size);
  void heap_write(Size size);
  void bulk_array(Size size);
  void cast_branch(Size size);
  void reference_test(Type type, Size size);
  void observe_reference(Type type);

  Plan& plan_;
  const Features& features_;
  const FunctionPlan& function_;
  const Recipe& recipe_;
  std::vector<PartId>& parts_;
  Random random_;
  Encoder out_;

  Types variables_;  // The first locals, which any code may write.
  Types locals_;
  std::vector<uint32_t> counters_;  // One for each depth of counted loops.
  uint32_t open_counted_loops_ = 0;
  uint32_t neighbours_base_ = 0;  // The local for that address.
  uint32_t iterations_ = 0;       // The local that counts the iterations of all free loops.
  std::vector<Label> labels_;
  uint32_t open_tries_ = 0;
};

template <typename... Arguments>
void Body::choose(std::initializer_list<Option<Arguments...>> options,
                  std::type_identity_t<Arguments>... arguments) {
  uint32_t total = 0;
  for (const auto& option : options) {
    total += option.weight;
  }
  uint32_t drawn = random_.below(total);
  for (const auto& option : options) {
    if (drawn < option.weight) {
      return (this->*option.write)(arguments...);
    }
    drawn -= option.weight;
  }
}

// The weight of an option that is possible only if `condition` holds.
inline uint32_t when(bool condition, uint32_t weight) {
  return condition ? weight : 0;
}

}  // namespace backstop::generator
