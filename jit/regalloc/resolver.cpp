#include "jit/regalloc/resolver.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "jit/regalloc/spill_slots.h"

namespace backstop::jit::regalloc {
namespace {

// The moves before an instruction are up to three parallel groups: those of its first two
// positions, and before a jump those of its edge, which borrow the third.
constexpr Position edge_position(InstructionId jump) {
  return write_position(jump);
}

class Resolver {
 public:
  Resolver(MachineFunction& function, const RegisterFile& registers, const CodeMap& map,
           const Liveness& liveness, const Bundles& bundles,
           const IndexList<SegmentId, Segment>& segments)
      : function_(function),
        registers_(registers),
        map_(map),
        liveness_(liveness),
        bundles_(bundles),
        segments_(segments),
        homes_(bundles.all.size()),
        entries_(function.blocks.size()),
        exits_(function.blocks.size()),
        store_costs_(function.types.size()) {}

  Allocation run() && {
    gather_pieces();
    assign_slots();
    for (const BundleId bundle : split_) {
      join_pieces(homes_[bundle]);
    }
    for (const BlockId block : function_.blocks.indices()) {
      join_phis(block);
    }
    place_stores();
    sequence();
    return std::move(result_);
  }

 private:
  // A range that has a register.
  struct Piece {
    Range range;
    Location location;
  };

  // A bundle that is split is in its slot wherever it has no piece.
  struct Home {
    Location slot;
    std::span<Piece> pieces;
  };

  // A value that is in a register at one end of a block.
  struct Held {
    VirtualRegister value = no_virtual_register;
    Location location;
  };

  struct PlacedMove {
    Position position;
    Move move;
  };

  struct Store {
    VirtualRegister value;
    PlacedMove placed;
  };

  void gather_pieces() {
    IndexList<BundleId, uint32_t> counts(bundles_.all.size());
    Buffer<SegmentId> parts;
    for (const SegmentId id : segments_.indices()) {
      const Segment& segment = segments_[id];
      if (segment.reg != no_register) {
        result_.used_registers |= bit(segment.reg);
        if (bundles_.all[segment.bundle].is_split) {
          counts[segment.bundle] += static_cast<uint32_t>(segment.ranges.size());
          parts.append(id);
        }
      }
    }
    for (const BundleId bundle : bundles_.all.indices()) {
      if (bundles_.all[bundle].is_split) {
        split_.append(bundle);
        homes_[bundle].pieces = Arena::allocate<Piece>(std::exchange(counts[bundle], 0));
      }
    }
    for (const SegmentId id : parts) {
      const Segment& segment = segments_[id];
      for (const Range& range : segment.ranges) {
        homes_[segment.bundle].pieces[counts[segment.bundle]++] = {range, segment.reg};
      }
    }
    for (const BundleId bundle : split_) {
      std::ranges::sort(homes_[bundle].pieces, {}, start_of_piece);
    }
  }

  static Position start_of_piece(const Piece& piece) { return piece.range.from; }

  bool is_spilled_anywhere(BundleId id) const {
    Position without_register = 0;
    for (const Range& range : bundles_.all[id].ranges) {
      without_register += range.to - range.from;
    }
    for (const Piece& piece : homes_[id].pieces) {
      without_register -= piece.range.to - piece.range.from;
    }
    return without_register != 0;
  }

  void assign_slots() {
    List<BundleId> spilled;
    std::ranges::copy_if(split_, std::back_inserter(spilled),
                         [&](BundleId id) { return is_spilled_anywhere(id); });
    std::ranges::sort(spilled, {}, [&](BundleId id) {
      return std::pair{bundles_.all[id].ranges.front().from, id};
    });
    SpillSlots slots;
    List<SlotId> taken;
    for (const BundleId id : spilled) {
      taken.push_back(slots.take(bundles_.all[id]));
    }
    result_.spill_bytes = slots.lay_out(function_.graph.frame_bytes);
    for (size_t number = 0; number < spilled.size(); ++number) {
      const Location slot = homes_[spilled[number]].slot = slots.location(taken[number]);
      for (const Use& use : bundles_.all[spilled[number]].uses) {
        Location& location = function_.operands[use.operand].location;
        location = location.is_register() ? location : slot;
      }
    }
  }

  Location location_at(VirtualRegister value, Position position) const {
    const BundleId bundle = bundles_.of_value[value];
    if (!bundles_.all[bundle].is_split) {
      return bundles_.all[bundle].hint;
    }
    const Home& home = homes_[bundle];
    const auto later = std::ranges::upper_bound(home.pieces, position, {}, start_of_piece);
    const bool is_held = later != home.pieces.begin() && position < later[-1].range.to;
    return is_held ? later[-1].location : home.slot;
  }

  // And was so before, unlike a phi that is defined there.
  bool is_still_live(VirtualRegister value, Position position) const {
    const Lifetime& lifetime = liveness_[value];
    const auto range = std::ranges::upper_bound(lifetime.ranges, position, {}, &Range::to);
    return range != lifetime.ranges.end() && range->from <= position &&
           position != lifetime.defined_at;
  }

  template <typename Visit>
  void for_each_block(const Range& range, Visit visit) const {
    const uint32_t last = raw(map_.block_at(range.to - 1));
    for (uint32_t number = raw(map_.block_at(range.from)); number <= last; ++number) {
      const MachineBlock& block = function_.blocks[BlockId{number}];
      visit(BlockId{number}, range.from <= start_of(block), end_of(block) <= range.to);
    }
  }

  // Only the pieces are visited: most of a long lifetime is in the slot, and needs no moves.
  void join_pieces(const Home& home) {
    for (const Piece& piece : home.pieces) {
      for_each_block(piece.range, [&](BlockId block, bool enters, bool leaves) {
        const Held held{piece.range.value, piece.location};
        entries_[block] = enters ? held : entries_[block];
        exits_[block] = leaves ? held : exits_[block];
      });
    }
    // The slot is known to hold the value, since it was loaded earlier in the same block.
    bool is_stored = false;
    for (auto piece = home.pieces.begin(); piece != home.pieces.end(); ++piece) {
      const auto& [from, to, value] = piece->range;
      const bool follows = piece != home.pieces.begin() && piece[-1].range.to == from;
      const bool is_followed = piece + 1 != home.pieces.end() && piece[1].range.from == to;
      const Position defined_at = liveness_[value].defined_at;
      for_each_block(piece->range, [&](BlockId block, bool enters, bool leaves) {
        if (from == defined_at && from >= start_of(function_.blocks[block])) {
          is_stored = false;
        } else if (enters) {
          is_stored = join_predecessors(block, home.slot);
        } else {
          add_move(from, block, value, follows ? piece[-1].location : home.slot, piece->location);
          is_stored |= !follows;
        }
        if (is_stored || !home.slot.is_slot()) {
          return;
        }
        if (leaves) {
          store_for_successors(block, home.slot);
        } else if (!is_followed && is_still_live(value, to)) {
          add_move(to, block, value, piece->location, home.slot);
        }
      });
    }
  }

  // For the value that is held at the block's entry. True if it comes from the slot on every edge.
  bool join_predecessors(BlockId block, Location slot) {
    const auto [value, location] = entries_[block];
    const std::span<const BlockId> sources = function_.predecessors[block];
    const auto holds = [&, value = value](BlockId source) { return exits_[source].value == value; };
    if (std::ranges::none_of(sources, holds)) {
      add_move(start_of(function_.blocks[block]), block, value, slot, location);
      return true;
    }
    for (const BlockId source : sources) {
      add_edge_move(source, block, value, holds(source) ? exits_[source].location : slot, location);
    }
    return false;
  }

  // For the value that is held at the block's exit.
  void store_for_successors(BlockId block, Location slot) {
    const auto [value, location] = exits_[block];
    for (const BlockId target : function_.graph.blocks[block].successors) {
      if (entries_[target].value != value &&
          is_still_live(value, start_of(function_.blocks[target]))) {
        add_edge_move(block, target, value, location, slot);
      }
    }
  }

  void join_phis(BlockId block) {
    for (const Phi& phi : function_.phis_of(block)) {
      const std::span<const BlockId> predecessors = function_.predecessors[block];
      const Location location = location_at(phi.result, start_of(function_.blocks[block]));
      for (size_t edge = 0; edge < predecessors.size(); ++edge) {
        const VirtualRegister input = function_.input(phi, edge);
        const Position end = end_of(function_.blocks[predecessors[edge]]);
        add_edge_move(predecessors[edge], block, input, location_at(input, end - 1), location);
      }
    }
  }

  void add_edge_move(BlockId source, BlockId target, VirtualRegister value, Location from,
                     Location to) {
    if (from == to) {
      return;
    }
    if (function_.predecessors[target].size() == 1) {
      add_move(start_of(function_.blocks[target]), target, value, from, to);
    } else {
      add_move(edge_position(function_.blocks[source].last), source, value, from, to);
    }
  }

  void add_move(Position position, BlockId block, VirtualRegister value, Location from,
                Location to) {
    if (from == to) {
      return;
    }
    const PlacedMove placed{position, {from, to, function_.types[value]}};
    if (to == homes_[bundles_.of_value[value]].slot) {
      stores_.append({value, placed});
      store_costs_[value] += function_.frequency(block);
    } else {
      moves_.append(placed);
    }
  }

  void place_stores() {
    constexpr float already_stored = -1;
    for (const auto& [value, placed] : stores_) {
      if (store_costs_[value] == already_stored) {
        continue;
      }
      const Lifetime& lifetime = liveness_[value];
      const Location defined_in = location_at(value, lifetime.defined_at);
      if (defined_in.is_register() &&
          store_costs_[value] < function_.frequency(map_.block_at(lifetime.defined_at))) {
        moves_.append(placed);
        continue;
      }
      store_costs_[value] = already_stored;
      const bool is_phi = lifetime.defined_at % positions_per_instruction == 0;
      const Position after =
          is_phi ? lifetime.defined_at : end_position(instruction_at(lifetime.defined_at));
      moves_.append({after, {defined_in, placed.move.to, placed.move.type}});
    }
  }

  void sequence() {
    std::ranges::sort(moves_, {}, [](const PlacedMove& placed) {
      return std::pair{placed.position, placed.move.to};
    });
    result_.moves.reserve(moves_.size());
    result_.first_move.reserve(function_.instructions.size() + 1);
    // The moves of the instructions before this one are all there.
    const auto pass = [&](InstructionId id) {
      result_.first_move.resize(raw(id) + 1, static_cast<uint32_t>(result_.moves.size()));
    };
    Buffer<Move> parallel;
    for (const PlacedMove* next = moves_.begin(); next != moves_.end();) {
      const Position position = next->position;
      pass(instruction_at(position));
      parallel.clear();
      for (; next != moves_.end() && next->position == position; ++next) {
        parallel.append(next->move);
      }
      sequence_moves(parallel, registers_, result_.moves);
    }
    pass(InstructionId{function_.instructions.size()});
  }

  MachineFunction& function_;
  const RegisterFile& registers_;
  const CodeMap& map_;
  const Liveness& liveness_;
  const Bundles& bundles_;
  const IndexList<SegmentId, Segment>& segments_;
  Allocation result_;
  Buffer<BundleId> split_;
  IndexList<BundleId, Home> homes_;
  // These are up to date for the bundle that is being joined.
  IndexList<BlockId, Held> entries_;
  IndexList<BlockId, Held> exits_;
  Buffer<PlacedMove> moves_;
  Buffer<Store> stores_;
  IndexList<VirtualRegister, float> store_costs_;
};

}  // namespace

Allocation resolve(MachineFunction& function, const RegisterFile& registers, const CodeMap& map,
                   const Liveness& liveness, const Bundles& bundles,
                   const IndexList<SegmentId, Segment>& segments) {
  return Resolver{function, registers, map, liveness, bundles, segments}.run();
}

}  // namespace backstop::jit::regalloc
