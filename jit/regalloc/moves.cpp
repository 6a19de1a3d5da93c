#include "jit/regalloc/moves.h"

#include <algorithm>
#include <cstddef>

namespace backstop::jit::regalloc {
namespace {

class Sequencer {
 public:
  Sequencer(std::span<Move> moves, const RegisterFile& registers, List<Move>& sequence)
      : moves_(moves), registers_(registers), sequence_(sequence), states_(moves.size()) {}

  void run() {
    std::ranges::sort(moves_, {}, &Move::to);
    for (size_t move = 0; move < moves_.size(); ++move) {
      const auto writer = std::ranges::lower_bound(moves_, moves_[move].from, {}, &Move::to);
      if (writer != moves_.end() && writer->to == moves_[move].from) {
        states_[move].overwriter = static_cast<size_t>(writer - moves_.begin());
        ++states_[states_[move].overwriter].readers;
      }
    }
    for (size_t move = 0; move < moves_.size(); ++move) {
      emit_chain(move);
    }
    for (size_t move = 0; move < moves_.size(); ++move) {
      if (!states_[move].is_done) {
        emit_cycle(move);
      }
    }
  }

 private:
  static constexpr size_t none = SIZE_MAX;

  struct State {
    size_t overwriter = none;  // The move whose destination is this one's source.
    uint32_t readers = 0;      // Pending moves that read this one's destination.
    bool is_done = false;
  };

  void emit_chain(size_t move) {
    while (move != none && !states_[move].is_done && states_[move].readers == 0) {
      sequence_.push_back(moves_[move]);
      states_[move].is_done = true;
      move = states_[move].overwriter;
      if (move != none) {
        --states_[move].readers;
      }
    }
  }

  void emit_cycle(size_t first) {
    bool can_swap = true;
    for (size_t move = first; !states_[move].is_done; move = states_[move].overwriter) {
      states_[move].is_done = true;
      can_swap &= is_integer(moves_[move].type) && moves_[move].from.is_register();
    }

    const Move& last = moves_[first];
    const Register scratch = registers_.of(last.type).scratch;
    if (!can_swap) {
      sequence_.push_back({last.from, scratch, last.type});
    }
    for (size_t move = states_[first].overwriter; move != first; move = states_[move].overwriter) {
      sequence_.push_back(moves_[move]);
      sequence_.back().is_swap = can_swap;
    }
    if (!can_swap) {
      sequence_.push_back({scratch, last.to, last.type});
    }
  }

  std::span<Move> moves_;
  const RegisterFile& registers_;
  List<Move>& sequence_;
  List<State> states_;
};

}  // namespace

void sequence_moves(std::span<Move> parallel, const RegisterFile& registers, List<Move>& sequence) {
  const auto is_idle = [](const Move& move) { return move.from == move.to; };
  parallel = {parallel.begin(), std::remove_if(parallel.begin(), parallel.end(), is_idle)};
  if (parallel.size() == 1) {
    sequence.push_back(parallel.front());
  } else if (!parallel.empty()) {
    Sequencer{parallel, registers, sequence}.run();
  }
}

}  // namespace backstop::jit::regalloc
