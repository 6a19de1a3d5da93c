// tree_walker ROUNDS: an interpreter that walks a tree of objects, with a virtual call at each
// node.

#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "workload.h"

namespace {

// Each definition is (name (parameters...) body). Any other name in a body is a local variable.
constexpr const char* script = R"(
  (fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
  (gcd (a b) (do (while b (do (set r (% a b)) (set a b) (set b r))) a))
  (collatz (n) (do
    (while (< 1 n) (do
      (set n (if (& n 1) (+ (* n 3) 1) (/ n 2)))
      (set steps (+ steps 1))))
    steps))
  (fill (size seed) (while (< i size) (do
    (set seed (% (+ (* seed 75) 74) 65537))
    (put i seed)
    (set i (+ i 1)))))
  (sort (size) (while (< i size) (do
    (set item (get i))
    (set j i)
    (while (if j (< item (get (- j 1))) 0) (do (put j (get (- j 1))) (set j (- j 1))))
    (put j item)
    (set i (+ i 1)))))
  (main (seed) (do
    (fill 200 seed)
    (sort 200)
    (while (< i 200) (do
      (set sum (+ sum (+ (collatz (+ i 1)) (gcd (get i) (+ seed 360)))))
      (set i (+ i 1))))
    (+ sum (fib 19))))
)";

constexpr size_t frame_size = 8;
constexpr size_t array_size = 256;

struct Frame {
  std::vector<int32_t>& array;
  int32_t variables[frame_size] = {};
};

struct Node {
  virtual ~Node() = default;
  virtual int32_t evaluate(Frame& frame) const = 0;
};
using Tree = std::unique_ptr<Node>;

struct Literal final : Node {
  explicit Literal(int32_t value) : value(value) {}
  int32_t evaluate(Frame&) const override { return value; }
  int32_t value;
};

struct Variable final : Node {
  explicit Variable(size_t slot) : slot(slot) {}
  int32_t evaluate(Frame& frame) const override { return frame.variables[slot]; }
  size_t slot;
};

struct Form : Node {
  int32_t operand(size_t index, Frame& frame) const { return operands[index]->evaluate(frame); }
  std::vector<Tree> operands;
};

template <typename Operation>
struct Binary final : Form {
  int32_t evaluate(Frame& frame) const override {
    const int32_t left = operand(0, frame);
    return Operation{}(left, operand(1, frame));
  }
};

struct Assignment final : Form {
  explicit Assignment(size_t slot) : slot(slot) {}
  int32_t evaluate(Frame& frame) const override {
    return frame.variables[slot] = operand(0, frame);
  }
  size_t slot;
};

struct ArrayRead final : Form {
  int32_t evaluate(Frame& frame) const override { return frame.array.at(operand(0, frame)); }
};

struct ArrayWrite final : Form {
  int32_t evaluate(Frame& frame) const override {
    const int32_t index = operand(0, frame);
    return frame.array.at(index) = operand(1, frame);
  }
};

struct Choice final : Form {
  int32_t evaluate(Frame& frame) const override {
    return operand(0, frame) != 0 ? operand(1, frame) : operand(2, frame);
  }
};

struct Loop final : Form {
  int32_t evaluate(Frame& frame) const override {
    while (operand(0, frame) != 0) {
      operand(1, frame);
    }
    return 0;
  }
};

struct Sequence final : Form {
  int32_t evaluate(Frame& frame) const override {
    int32_t last = 0;
    for (const Tree& step : operands) {
      last = step->evaluate(frame);
    }
    return last;
  }
};

struct Call final : Form {
  explicit Call(const Tree& body) : body(body) {}
  int32_t evaluate(Frame& frame) const override {
    Frame callee{frame.array};
    for (size_t i = 0; i < operands.size(); ++i) {
      callee.variables[i] = operand(i, frame);
    }
    return body->evaluate(callee);
  }
  const Tree& body;
};

template <typename Kind>
std::unique_ptr<Form> make() {
  return std::make_unique<Kind>();
}

const std::map<std::string, std::unique_ptr<Form> (*)()> built_in = {
    {"+", make<Binary<std::plus<>>>},
    {"-", make<Binary<std::minus<>>>},
    {"*", make<Binary<std::multiplies<>>>},
    {"/", make<Binary<std::divides<>>>},
    {"%", make<Binary<std::modulus<>>>},
    {"&", make<Binary<std::bit_and<>>>},
    {"<", make<Binary<std::less<>>>},
    {"get", make<ArrayRead>},
    {"put", make<ArrayWrite>},
    {"if", make<Choice>},
    {"while", make<Loop>},
    {"do", make<Sequence>},
};

class Program {
 public:
  explicit Program(const std::string& text) {
    for (const char each : text) {
      const char* padding = each == '(' || each == ')' ? " " : "";
      words_ << padding << each << padding;
    }
    while (next_word() == "(") {
      read_definition();
    }
  }

  const Node& body_of(const std::string& name) const { return *bodies_.at(name); }

 private:
  std::string next_word() {
    std::string word;
    words_ >> word;
    return word;
  }

  size_t slot_of(const std::string& name) {
    return slots_.emplace(name, slots_.size()).first->second;
  }

  void read_definition() {
    Tree& body = bodies_[next_word()];
    slots_.clear();
    next_word();
    for (std::string word = next_word(); word != ")"; word = next_word()) {
      slot_of(word);
    }
    body = read_tree(next_word());
    next_word();
  }

  std::unique_ptr<Form> read_head() {
    const std::string head = next_word();
    if (head == "set") {
      return std::make_unique<Assignment>(slot_of(next_word()));
    }
    const auto found = built_in.find(head);
    return found != built_in.end() ? found->second() : std::make_unique<Call>(bodies_[head]);
  }

  Tree read_tree(const std::string& first) {
    if (std::isdigit(first[0]) != 0) {
      return std::make_unique<Literal>(std::stoi(first));
    }
    if (first != "(") {
      return std::make_unique<Variable>(slot_of(first));
    }
    std::unique_ptr<Form> form = read_head();
    for (std::string word = next_word(); word != ")"; word = next_word()) {
      form->operands.push_back(read_tree(word));
    }
    return form;
  }

  std::stringstream words_;
  std::map<std::string, Tree> bodies_;
  std::map<std::string, size_t> slots_;
};

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  const Program program(script);
  std::vector<int32_t> array(array_size);
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    Frame frame{array, {round}};
    checksum = fold(checksum, program.body_of("main").evaluate(frame));
  }
  printf("%08x\n", checksum);
}
