// Finds 128-bit products that a module has put together from the 32-bit halves of their factors.
//
// Libraries add up the four partial products in many ways, and compilers reorder them again, so no
// shape is matched. A sum is instead expanded as exact integers, with
//
//     x >> 32       = (x - low(x)) / 2^32
//     x << 32       = low(x) * 2^32
//     (x + y) < x   = (x + y - wrapped(x + y)) / 2^64
//
// until only partial products and such remainders are left. If that shows sum * 2^64 = a * b - r,
// where the remainders in r cannot reach 2^64, the sum is the high half of a * b.

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "jit/ir/integer_ops.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;
using enum rt::Opcode;

__extension__ using Weight = __int128;
__extension__ using Magnitude = unsigned __int128;

constexpr unsigned half_bits = 32;
constexpr Weight half_word = Weight{1} << half_bits;
constexpr Weight whole_word = half_word * half_word;

// An integer operation on an operand and a constant. Either may come first, if that is the same.
std::optional<Value> operand_beside(const Function& function, Value value, rt::Opcode opcode,
                                    uint64_t constant) {
  if (!function.nodes[value].is(opcode)) {
    return std::nullopt;
  }
  if (function.constant_bits(function.operand(value, 1)) == constant) {
    return function.operand(value, 0);
  }
  if (commuted(as_i32(opcode)) && function.constant_bits(function.operand(value, 0)) == constant) {
    return function.operand(value, 1);
  }
  return std::nullopt;
}

struct Half {
  Value whole = no_value;
  bool is_high = false;
};

std::optional<Half> as_half(const Function& function, Value value) {
  if (const std::optional<Value> whole = operand_beside(function, value, i64_shr_u, half_bits)) {
    return Half{*whole, true};
  }
  if (const std::optional<Value> whole = operand_beside(function, value, i64_and, UINT32_MAX)) {
    return Half{*whole, false};
  }
  if (function.nodes[value].is(i64_extend_i32_u)) {
    const Value narrow = function.operand(value, 0);
    if (function.nodes[narrow].is(i32_wrap_i64)) {
      return Half{function.operand(narrow, 0), false};
    }
  }
  return std::nullopt;
}

// The first is the lower-numbered. The second is no_value if that factor is a constant.
using Factors = std::pair<Value, Value>;

// first * second * scale, where only a product with a constant has a scale, and no second half.
struct PartialProduct {
  Half first;
  Half second{};
  uint64_t scale = 1;

  Factors factors() const { return {first.whole, second.whole}; }
};

std::optional<PartialProduct> as_partial_product(const Function& function, Value value) {
  if (!function.nodes[value].is(i64_mul)) {
    return std::nullopt;
  }
  for (const uint32_t side : {0U, 1U}) {
    const std::optional<Half> first = as_half(function, function.operand(value, side));
    if (!first) {
      continue;
    }
    const Value other = function.operand(value, 1 - side);
    const std::optional<Half> second = as_half(function, other);
    if (second && first->whole <= second->whole) {
      return PartialProduct{*first, *second};
    }
    const std::optional<uint64_t> scale = function.constant_bits(other);
    if (scale && *scale <= UINT32_MAX) {
      return PartialProduct{.first = *first, .scale = *scale};
    }
  }
  return std::nullopt;
}

// A value that is computed from the partial products of two factors, and from nothing else.
struct Piece {
  enum class Kind : uint8_t {
    none,
    partial_product,
    sum,           // Of `first` and `second`.
    wrapping_sum,  // The same, modulo 2^64.
    carry,         // Out of the sum `first`.
    widened,       // The rest are of `first` alone.
    low_half,
    high_half,
    shifted_up,
  };

  Kind kind = Kind::none;
  Value first = no_value;
  Value second = no_value;
  Factors factors{no_value, no_value};
  uint64_t greatest = 0;
};

class Pieces {
 public:
  explicit Pieces(const Function& function) : function_(function), pieces_(function.nodes.size()) {}

  const Piece& operator[](Value value) const {
    static constexpr Piece none;
    return pieces_.contains(value) ? pieces_[value] : none;
  }
  bool has(Value value) const { return (*this)[value].kind != Piece::Kind::none; }

  // Its operands must have been noted.
  void note(Value value) { pieces_[value] = classify(value); }
  void forget(Value value) { pieces_[value] = {}; }

 private:
  using enum Piece::Kind;

  Piece classify(Value value) const {
    if (const std::optional<PartialProduct> product = as_partial_product(function_, value)) {
      const uint64_t other = product->second.whole == no_value ? product->scale : UINT32_MAX;
      return {
          .kind = partial_product, .factors = product->factors(), .greatest = other * UINT32_MAX};
    }
    if (const std::optional<Half> half = as_half(function_, value)) {
      const uint64_t greatest = (*this)[half->whole].greatest;
      return half->is_high ? from(half->whole, high_half, greatest >> half_bits)
                           : from(half->whole, low_half, std::min<uint64_t>(greatest, UINT32_MAX));
    }
    if (const std::optional<Value> shifted = as_shifted_up(value)) {
      const uint64_t greatest = std::min<uint64_t>((*this)[*shifted].greatest, UINT32_MAX);
      return from(*shifted, shifted_up, greatest << half_bits);
    }
    const Node& node = function_.nodes[value];
    if (node.op != Op::numeric) {
      return {};
    }
    const Value left = function_.operands(value).front();
    const Value right = function_.operands(value).back();
    switch (node.opcode) {
      case i64_extend_i32_u:
        return from(left, widened, (*this)[left].greatest);
      case i64_or:
        return are_disjoint(left, right) || are_disjoint(right, left) ? sum_of(left, right)
                                                                      : Piece{};
      case i64_add:
        return sum_of(left, right);
      case i64_lt_u:
        return carry_out(left, right);
      case i64_gt_u:
        return carry_out(right, left);
      default:
        return {};
    }
  }

  Piece from(Value operand, Piece::Kind kind, uint64_t greatest) const {
    return has(operand) ? Piece{kind, operand, no_value, (*this)[operand].factors, greatest}
                        : Piece{};
  }

  // LLVM moves a carry up by choosing between two constants.
  std::optional<Value> as_shifted_up(Value value) const {
    const Node& node = function_.nodes[value];
    if (node.op != Op::select || node.type != Type::i64) {
      return operand_beside(function_, value, i64_shl, half_bits);
    }
    const std::span<const Value> operands = function_.operands(value);
    const bool is_shift = (*this)[operands[0]].kind == carry &&
                          function_.constant_bits(operands[1]) == uint64_t{half_word} &&
                          function_.constant_bits(operands[2]) == 0;
    return is_shift ? std::optional{operands[0]} : std::nullopt;
  }

  bool are_disjoint(Value upper, Value lower) const {
    return (*this)[upper].kind == shifted_up && (*this)[lower].greatest <= UINT32_MAX;
  }

  Piece sum_of(Value left, Value right) const {
    const Piece& first = (*this)[left];
    const Piece& second = (*this)[right];
    if (!has(left) || first.factors != second.factors) {
      return {};
    }
    if (first.greatest > UINT64_MAX - second.greatest) {
      return {wrapping_sum, left, right, first.factors, UINT64_MAX};
    }
    return {sum, left, right, first.factors, first.greatest + second.greatest};
  }

  Piece carry_out(Value total, Value addend) const {
    const Piece& piece = (*this)[total];
    const bool is_carry =
        piece.kind == wrapping_sum && (piece.first == addend || piece.second == addend);
    return is_carry ? from(total, carry, 1) : Piece{};
  }

  const Function& function_;
  IndexList<Value, Piece> pieces_;
};

// A weighted sum of pieces that have the same factors, in terms of partial products and remainders.
class Expansion {
 public:
  Expansion(const Function& function, const Pieces& pieces, Factors factors)
      : function_(function), pieces_(pieces), factors_(factors) {}

  // False if it cannot be expanded.
  bool add(Value value, Weight weight) {
    using enum Piece::Kind;
    if (!take_step(weight)) {
      return false;
    }
    const Piece& piece = pieces_[value];
    switch (piece.kind) {
      case partial_product:
        return add_partial_product(value, weight);
      case sum:
        return add(piece.first, weight) && add(piece.second, weight);
      case wrapping_sum:
        return add_remainder(value, UINT64_MAX, weight);
      case carry: {
        const Piece& total = pieces_[piece.first];
        const Weight each = weight / whole_word;
        return weight % whole_word == 0 && add(total.first, each) && add(total.second, each) &&
               add(piece.first, -each);
      }
      case widened:
        return add(piece.first, weight);
      case low_half:
        return add_low_half(piece.first, weight);
      case high_half:
        return weight % half_word == 0 && add(piece.first, weight / half_word) &&
               add_low_half(piece.first, -weight / half_word);
      case shifted_up:
        return -whole_word <= weight && weight <= whole_word &&
               add_low_half(piece.first, weight * half_word);
      default:
        return false;
    }
  }

  // The same, where only the sum modulo 2^64 matters.
  bool add_modulo(Value value, Weight weight) {
    using enum Piece::Kind;
    if (weight % whole_word == 0) {
      return true;
    }
    if (!take_step(weight)) {
      return false;
    }
    const Piece& piece = pieces_[value];
    const bool drops_high_half = weight % half_word == 0;
    switch (piece.kind) {
      case sum:
      case wrapping_sum:
        return add_modulo(piece.first, weight) && add_modulo(piece.second, weight);
      case low_half:
        return drops_high_half ? add_modulo(piece.first, weight) : add(value, weight);
      case high_half:
        return drops_high_half && add_modulo(piece.first, weight / half_word) &&
               add_low_half(piece.first, -weight / half_word);
      case shifted_up:
        return add_modulo(piece.first, weight * half_word);
      default:
        return add(value, weight);
    }
  }

  // Whether this is the whole product, less something that is below 2^64.
  bool is_product_without_low_half() const {
    Magnitude missing = 0;
    for (const Remainder& remainder : std::span{remainders_}.first(remainder_count_)) {
      if (remainder.weight > 0 || remainder.weight < -whole_word) {
        return false;
      }
      missing += static_cast<Magnitude>(-remainder.weight) * remainder.mask;
      if (missing > UINT64_MAX) {
        return false;
      }
    }
    // A product with only the high half of a constant is usually a step towards that with all of
    // it.
    return products_[0][0] == constant_factor() && constant_factor() % half_word != 0 &&
           std::ranges::all_of(excess_products(), [](Weight excess) { return excess == 0; });
  }

  bool is_low_half_of_product() const {
    const auto vanishes = [](Weight weight) { return weight % whole_word == 0; };
    return std::ranges::all_of(remainders_, vanishes, &Remainder::weight) &&
           std::ranges::all_of(excess_products(), vanishes);
  }

  // If the second factor is a constant.
  uint64_t constant_factor() const { return static_cast<uint64_t>(products_[0][0]); }

 private:
  // value & mask
  struct Remainder {
    Value value = no_value;
    uint64_t mask = 0;
    Weight weight = 0;
  };

  // Few steps of bounded weight keep the cost constant, and every sum within a Weight.
  bool take_step(Weight weight) {
    constexpr int most_steps = 48;
    constexpr Weight heaviest = whole_word * half_word;
    return ++steps_ <= most_steps && weight <= heaviest && weight >= -heaviest;
  }

  bool add_partial_product(Value value, Weight weight) {
    const std::optional<PartialProduct> product = as_partial_product(function_, value);
    if (!product || weight > whole_word || weight < -whole_word) {
      return false;
    }
    products_[product->first.is_high ? 1 : 0][product->second.is_high ? 1 : 0] +=
        weight * product->scale;
    return true;
  }

  bool add_low_half(Value value, Weight weight) {
    return pieces_[value].greatest <= UINT32_MAX ? add(value, weight)
                                                 : add_remainder(value, UINT32_MAX, weight);
  }

  bool add_remainder(Value value, uint64_t mask, Weight weight) {
    for (Remainder& remainder : std::span{remainders_}.first(remainder_count_)) {
      if (remainder.value == value && remainder.mask == mask) {
        remainder.weight += weight;
        return true;
      }
    }
    if (remainder_count_ == remainders_.size()) {
      return false;
    }
    remainders_[remainder_count_++] = {value, mask, weight};
    return true;
  }

  // By how much the weights of the partial products differ from those in the whole product.
  std::array<Weight, 4> excess_products() const {
    const auto& [low, high] = products_;
    if (factors_.second == no_value) {
      return {high[0] - constant_factor() * half_word};
    }
    if (factors_.first == factors_.second) {
      return {low[0] - 1, low[1] + high[0] - 2 * half_word, high[1] - whole_word};
    }
    return {low[0] - 1, low[1] - half_word, high[0] - half_word, high[1] - whole_word};
  }

  static constexpr size_t most_remainders = 8;

  const Function& function_;
  const Pieces& pieces_;
  Factors factors_;
  // By whether each factor's half is the high one.
  std::array<std::array<Weight, 2>, 2> products_{};
  std::array<Remainder, most_remainders> remainders_{};
  size_t remainder_count_ = 0;
  int steps_ = 0;
};

class ProductFinder {
 public:
  explicit ProductFinder(Function& function)
      : function_(function), pieces_(function), adds_pieces_(function.nodes.size()) {}

  void run() {
    for (Block& block : function_.blocks) {
      placed_.clear();
      for (const Value value : block.nodes) {
        visit(value);
        placed_.push_back(value);
      }
      block.nodes.assign(placed_.begin(), placed_.end());
    }
    // These come last, since a high half may take its carry from the sum that is the low one.
    for (const auto& [value, factors] : low_halves_) {
      function_.nodes[value].opcode = i64_mul;
      function_.set_operands(value, factors);
    }
  }

 private:
  using Operands = std::array<Value, 2>;

  void visit(Value value) {
    pieces_.note(value);
    if (function_.nodes[value].is(i64_add)) {
      note_sum(value);
      if (adds_pieces(value) && replace_high_half(value)) {
        return;
      }
    }
    const Piece& piece = pieces_[value];
    if (piece.second != no_value) {
      Expansion expansion{function_, pieces_, piece.factors};
      if (expansion.add_modulo(value, 1) && expansion.is_low_half_of_product()) {
        low_halves_.emplace_back(value, operands_for(piece.factors, expansion));
      }
    }
  }

  bool adds_pieces(Value value) const {
    return adds_pieces_.contains(value) && adds_pieces_[value] != 0;
  }

  void note_sum(Value sum) {
    const auto is_part = [&](Value addend) { return pieces_.has(addend) || adds_pieces(addend); };
    adds_pieces_.resize(function_.nodes.size(), 0);
    adds_pieces_[sum] = std::ranges::any_of(function_.operands(sum), is_part) ? 1 : 0;
  }

  // Takes apart those sums within `sum` that have a piece in them. False if there are too many.
  bool list_addends(Value sum) {
    constexpr size_t most_addends = 16;
    addends_.assign(1, sum);
    for (size_t position = 0; position < addends_.size() && addends_.size() <= most_addends;) {
      const Value addend = addends_[position];
      if (adds_pieces(addend)) {
        addends_[position] = function_.operand(addend, 0);
        addends_.push_back(function_.operand(addend, 1));
      } else {
        ++position;
      }
    }
    return addends_.size() <= most_addends;
  }

  bool replace_high_half(Value sum) {
    if (!list_addends(sum)) {
      return false;
    }
    for (const Value candidate : addends_) {
      if (pieces_[candidate].kind != Piece::Kind::partial_product) {
        continue;
      }
      const Factors factors = pieces_[candidate].factors;
      const auto belongs = [&](Value addend) { return pieces_[addend].factors == factors; };
      Expansion expansion{function_, pieces_, factors};
      const auto expand = [&](Value addend) {
        return !belongs(addend) || expansion.add(addend, whole_word);
      };
      if (std::ranges::all_of(addends_, expand) && expansion.is_product_without_low_half()) {
        std::erase_if(addends_, belongs);
        rewrite(sum, operands_for(factors, expansion));
        return true;
      }
    }
    return false;
  }

  // Makes `sum` the high half of a product, plus what is left in `addends_`.
  void rewrite(Value sum, const Operands& factors) {
    Value rest = addends_.empty() ? function_.zero(Type::i64) : addends_.front();
    for (size_t position = 1; position < addends_.size(); ++position) {
      rest = place({.op = Op::numeric, .type = Type::i64, .opcode = i64_add},
                   {rest, addends_[position]});
      note_sum(rest);
    }
    const Value high = place({.op = Op::high_product, .type = Type::i64}, factors);
    function_.set_operands(sum, Operands{high, rest});
    pieces_.forget(sum);
    note_sum(sum);
  }

  Value place(const Node& node, const Operands& operands) {
    return placed_.emplace_back(function_.add(node, operands));
  }

  Operands operands_for(Factors factors, const Expansion& expansion) {
    const bool is_constant = factors.second == no_value;
    return {factors.first, is_constant ? function_.constant(Type::i64, expansion.constant_factor())
                                       : factors.second};
  }

  Function& function_;
  Pieces pieces_;
  // Whether a value is a sum with a piece in it.
  IndexList<Value, uint8_t> adds_pieces_;
  List<Value> addends_;
  List<Value> placed_;
  List<std::pair<Value, Operands>> low_halves_;
};

}  // namespace

void find_wide_products(Function& function) {
  for (const Value value : function.nodes.indices()) {
    if (function.nodes[value].is(i64_mul) && as_partial_product(function, value)) {
      return ProductFinder{function}.run();
    }
  }
}

}  // namespace backstop::jit::opt
