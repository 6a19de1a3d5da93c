// sat_solver ROUNDS: decides random formulas of three literals a clause, by learning a clause from
// each conflict.

#include <algorithm>
#include <optional>
#include <vector>

#include "workload.h"

namespace {

// The hardest formulas have about 4.26 clauses for each variable.
constexpr uint32_t variable_count = 120;
constexpr uint32_t clause_count = 511;
constexpr size_t clause_length = 3;

// Twice a variable's number, plus one if it is negated.
using Literal = uint32_t;
using Clause = std::vector<Literal>;
using ClauseIndex = uint32_t;

uint32_t variable_of(Literal literal) {
  return literal / 2;
}
Literal negation_of(Literal literal) {
  return literal ^ 1;
}

class Solver {
 public:
  // A clause is watched at its first two literals, which stay unrefuted for as long as any can.
  ClauseIndex add(Clause clause) {
    const ClauseIndex index = clauses_.size();
    watchers_[clause[0]].push_back(index);
    watchers_[clause[1]].push_back(index);
    clauses_.push_back(std::move(clause));
    return index;
  }

  bool solve() {
    for (;;) {
      if (const std::optional<ClauseIndex> conflict = propagate()) {
        if (level_starts_.empty()) {
          return false;
        }
        learn(analyze(*conflict));
      } else if (trail_.size() == variable_count) {
        return true;
      } else {
        decide();
      }
    }
  }

  size_t size() const { return clauses_.size(); }

 private:
  struct Variable {
    size_t level = 0;
    ClauseIndex reason = 0;
    double activity = 0;
    bool was_negated = true;
    bool seen = false;
  };

  bool holds(Literal literal) const { return holds_[literal] != 0; }
  bool refuted(Literal literal) const { return holds(negation_of(literal)); }
  Variable& about(Literal literal) { return variables_[variable_of(literal)]; }

  void assign(Literal literal, ClauseIndex reason = 0) {
    holds_[literal] = 1;
    Variable& variable = about(literal);
    variable.level = level_starts_.size();
    variable.reason = reason;
    variable.was_negated = literal % 2 != 0;
    trail_.push_back(literal);
  }

  void decide() {
    std::optional<Literal> best;
    for (Literal each = 0; each < 2 * variable_count; each += 2) {
      const bool open = !holds(each) && !refuted(each);
      if (open && (!best || about(each).activity > about(*best).activity)) {
        best = each;
      }
    }
    level_starts_.push_back(trail_.size());
    assign(about(*best).was_negated ? negation_of(*best) : *best);
  }

  bool move_second_watch(ClauseIndex index) {
    Clause& clause = clauses_[index];
    const auto other =
        std::find_if(clause.begin() + 2, clause.end(), [&](Literal it) { return !refuted(it); });
    if (other == clause.end()) {
      return false;
    }
    std::swap(clause[1], *other);
    watchers_[clause[1]].push_back(index);
    return true;
  }

  std::optional<ClauseIndex> propagate() {
    while (propagated_ < trail_.size()) {
      const Literal lost = negation_of(trail_[propagated_++]);
      std::vector<ClauseIndex>& watchers = watchers_[lost];
      for (size_t i = 0; i < watchers.size();) {
        const ClauseIndex index = watchers[i];
        Clause& clause = clauses_[index];
        if (clause[0] == lost) {
          std::swap(clause[0], clause[1]);
        }
        if (holds(clause[0])) {
          ++i;
        } else if (move_second_watch(index)) {
          watchers[i] = watchers.back();
          watchers.pop_back();
        } else if (refuted(clause[0])) {
          return index;
        } else {
          assign(clause[0], index);
          ++i;
        }
      }
    }
    return std::nullopt;
  }

  // Resolves backwards along the trail until one literal of this level is left. It comes first.
  Clause analyze(ClauseIndex reason) {
    Clause learnt(1);
    size_t position = trail_.size();
    size_t unresolved = 0;
    do {
      for (const Literal literal : clauses_[reason]) {
        Variable& variable = about(literal);
        if (variable.seen || variable.level == 0 || holds(literal)) {
          continue;
        }
        variable.seen = true;
        variable.activity += bump_;
        if (variable.level == level_starts_.size()) {
          ++unresolved;
        } else {
          learnt.push_back(literal);
        }
      }
      do {
        --position;
      } while (!about(trail_[position]).seen);
      about(trail_[position]).seen = false;
      reason = about(trail_[position]).reason;
    } while (--unresolved > 0);
    learnt[0] = negation_of(trail_[position]);
    for (const Literal literal : learnt) {
      about(literal).seen = false;
    }
    return learnt;
  }

  void go_back_to(size_t level) {
    for (propagated_ = level_starts_[level]; trail_.size() > propagated_; trail_.pop_back()) {
      holds_[trail_.back()] = 0;
    }
    level_starts_.resize(level);
  }

  void learn(Clause clause) {
    constexpr double bump_growth = 1.02;
    bump_ *= bump_growth;
    const Literal implied = clause[0];
    if (clause.size() == 1) {
      go_back_to(0);
      assign(implied);
      return;
    }
    const auto is_earlier = [&](Literal a, Literal b) { return about(a).level < about(b).level; };
    std::swap(clause[1], *std::max_element(clause.begin() + 1, clause.end(), is_earlier));
    go_back_to(about(clause[1]).level);
    assign(implied, add(std::move(clause)));
  }

  std::vector<Clause> clauses_;
  std::vector<Variable> variables_ = std::vector<Variable>(variable_count);
  std::vector<std::vector<ClauseIndex>> watchers_{2 * variable_count};
  std::vector<uint8_t> holds_ = std::vector<uint8_t>(2 * variable_count);
  std::vector<Literal> trail_;
  std::vector<size_t> level_starts_;
  size_t propagated_ = 0;
  double bump_ = 1;
};

Clause random_clause(uint32_t* random) {
  Clause clause;
  while (clause.size() < clause_length) {
    const Literal literal = next_random(random) % (2 * variable_count);
    const auto clashes = [&](Literal other) { return variable_of(other) == variable_of(literal); };
    if (std::none_of(clause.begin(), clause.end(), clashes)) {
      clause.push_back(literal);
    }
  }
  return clause;
}

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  uint32_t random = 1;
  uint32_t checksum = 0;
  int satisfiable = 0;
  for (int round = 0; round < rounds; ++round) {
    Solver solver;
    for (uint32_t i = 0; i < clause_count; ++i) {
      solver.add(random_clause(&random));
    }
    satisfiable += solver.solve() ? 1 : 0;
    checksum = fold(checksum, solver.size());
  }
  printf("%d satisfiable, %08x\n", satisfiable, checksum);
}
