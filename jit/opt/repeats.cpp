// Removes loads, checks and branches whose outcome is known from earlier ones.
//
// LLVM has done this for what it could see. What is left comes from inlining, here and in Binaryen,
// and from what WebAssembly does not show: globals, tables, bounds and null checks. Arithmetic is
// numbered but not replaced, since it is cheaper to compute again than to keep in a register.

#include <algorithm>
#include <array>

#include "jit/opt/fold.h"
#include "jit/opt/passes.h"
#include "jit/opt/places.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr size_t most_remembered = 12;
// In nodes. From further away, a value would hold a register for longer than the load is worth.
constexpr uint32_t furthest_load = 24;
constexpr uint32_t furthest_store = 64;

// How a load gets its result from the value that a store of its size has written.
struct Reload {
  rt::Opcode store;
  rt::Opcode load;
  rt::Opcode conversion;
  uint32_t mask = 0;  // The second operand, if it has one.
};

constexpr auto reloads = [] {
  using enum rt::Opcode;
  return std::array{Reload{i32_store8, i32_load8_u, i32_and, UINT8_MAX},
                    Reload{i32_store16, i32_load16_u, i32_and, UINT16_MAX},
                    Reload{i32_store8, i32_load8_s, i32_extend8_s},
                    Reload{i32_store16, i32_load16_s, i32_extend16_s},
                    Reload{i32_store, i64_load32_u, i64_extend_i32_u},
                    Reload{i32_store, i64_load32_s, i64_extend_i32_s}};
}();

class Repeats {
 public:
  explicit Repeats(Function& function)
      : function_(function),
        dominators_(function),
        numbers_(function, dominators_),
        replacements_(function.nodes.size(), no_value),
        at_ends_(function.blocks.size()) {}

  // True if a branch has been given a constant condition.
  bool run() {
    for (const BlockId id : function_.blocks.indices()) {
      enter(id);
      std::erase_if(function_.blocks[id].nodes, [this](Value value) { return visit(value); });
      at_ends_[id] = Arena::copy<Access>(accesses_);
    }
    for (const Block& block : function_.blocks) {
      std::ranges::for_each(block.phis, [this](Value phi) { resolve_operands(phi); });
    }
    return has_decided_branch_;
  }

 private:
  // A load or store whose bytes have not changed since.
  struct Access {
    Value node;
    uint32_t time;
    Place place;
  };

  void enter(BlockId id) {
    block_ = id;
    accesses_.clear();
    const List<BlockId>& predecessors = function_.blocks[id].predecessors;
    if (predecessors.empty() || predecessors.back() >= id) {
      return;
    }
    for (const Access& access : at_ends_[predecessors.front()]) {
      const auto has_it = [&](BlockId predecessor) {
        return std::ranges::count(at_ends_[predecessor], access.node, &Access::node) != 0;
      };
      if (std::all_of(predecessors.begin() + 1, predecessors.end(), has_it)) {
        accesses_.push_back(access);
      }
    }
    const Block& source = function_.blocks[predecessors.front()];
    if (predecessors.size() == 1 && function_.nodes[source.terminator()].op == Op::branch) {
      numbers_.assume(function_.operand(source.terminator(), 0), source.successors[0] == id, id);
    }
  }

  void resolve_operands(Value value) {
    for (Value& operand : function_.operands(value)) {
      if (replacements_.contains(operand) && replacements_[operand] != no_value) {
        operand = replacements_[operand];
      }
    }
  }

  bool replace(Value value, Value replacement) {
    if (replacement != value) {
      replacements_[value] = replacement;
    }
    return replacement != value;
  }

  // These give true if the node is no longer needed.

  bool visit(Value value) {
    ++time_;
    resolve_operands(value);
    const Op op = function_.nodes[value].op;
    switch (op) {
      case Op::numeric:
        return visit_numeric(value);
      case Op::load:
        return visit_load(value);
      case Op::store:
        visit_store(value);
        return false;
      case Op::trap_if:
        return visit_check(function_.operand(value, 0));
      case Op::branch:
        visit_branch(value);
        return false;
      default:
        if (has_any(op, effect::writes)) {
          accesses_.clear();
        }
        return false;
    }
  }

  bool visit_numeric(Value value) {
    if (replace(value, fold_numeric(function_, value))) {
      return true;
    }
    numbers_.add(value, block_);
    return false;
  }

  bool visit_check(Value condition) {
    const std::optional<bool> traps = numbers_.decide(condition, block_);
    numbers_.assume(condition, false, block_);
    return traps == false;
  }

  void visit_branch(Value branch) {
    if (const std::optional<bool> holds = numbers_.decide(function_.operand(branch, 0), block_)) {
      const Value outcome = function_.constant(Type::i32, *holds ? 1 : 0);
      function_.operands(branch).front() = outcome;
      has_decided_branch_ = true;
    }
  }

  void visit_store(Value store) {
    const Place place{function_, numbers_, store};
    std::erase_if(accesses_, [&](const Access& access) { return access.place.may_overlap(place); });
    remember(store, place);
  }

  bool visit_load(Value load) {
    const Place place{function_, numbers_, load};
    // Memories do not shrink. But with a greater displacement, the same place may be reached from
    // beyond 4 GiB, which traps.
    const auto older = std::ranges::find_if(accesses_, [&](const Access& access) {
      return access.place.is(place) &&
             function_.nodes[access.node].immediate >= function_.nodes[load].immediate;
    });
    if (older == accesses_.end()) {
      remember(load, place);
      return false;
    }
    const bool is_stored = function_.nodes[older->node].op == Op::store;
    return is_stored ? reuse_store(load, *older) : reuse_load(load, *older);
  }

  bool reuse_load(Value load, Access& older) {
    if (function_.nodes[older.node].opcode != function_.nodes[load].opcode) {
      return false;
    }
    if (time_ - older.time <= furthest_load) {
      return replace(load, older.node);
    }
    numbers_.equate(load, older.node);
    return false;
  }

  bool reuse_store(Value load, const Access& store) {
    const Value stored = function_.operand(store.node, 2);
    const rt::Opcode store_opcode = function_.nodes[store.node].opcode;
    const rt::Opcode load_opcode = function_.nodes[load].opcode;
    if (time_ - store.time > furthest_store && !is_floating(function_.nodes[stored].op)) {
      return false;
    }
    const WholeAccess whole = whole_access(function_.nodes[stored].type);
    if (whole.store == store_opcode && whole.load == load_opcode) {
      return replace(load, stored);
    }
    const auto* const reload = std::ranges::find_if(reloads, [&](const Reload& row) {
      return row.store == store_opcode && row.load == load_opcode;
    });
    if (reload == reloads.end()) {
      return false;
    }
    const std::array operands{stored, function_.constant(Type::i32, reload->mask)};
    function_.set_operands(load,
                           std::span{operands}.first(rt::info(reload->conversion).param_count));
    Node& node = function_.nodes[load];
    node.op = Op::numeric;
    node.opcode = reload->conversion;
    node.shift = 0;
    node.may_fault = false;
    node.site = no_site;
    node.immediate = 0;
    return visit_numeric(load);
  }

  void remember(Value node, const Place& place) {
    if (place.area == Area::frame) {
      return;
    }
    if (accesses_.size() == most_remembered) {
      accesses_.erase(accesses_.begin());
    }
    accesses_.push_back({node, time_, place});
  }

  Function& function_;
  Dominators dominators_;
  ValueNumbers numbers_;
  IndexList<Value, Value> replacements_;
  IndexList<BlockId, std::span<const Access>> at_ends_;
  List<Access> accesses_;
  BlockId block_{};
  uint32_t time_ = 0;
  bool has_decided_branch_ = false;
};

}  // namespace

void remove_repeats(Function& function) {
  if (Repeats{function}.run()) {
    simplify(function);
  }
}

}  // namespace backstop::jit::opt
