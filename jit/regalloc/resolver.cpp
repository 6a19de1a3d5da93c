#include "jit/regalloc/resolver.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace backstop::jit::regalloc {
namespace {

// The moves before an instruction are up to three parallel groups: those of its first two
// positions, and before a jump those of its edge, which borrow the third.
constexpr Position edge_position(InstructionId jump) {
  return write_position(jump);
}

// Reuses a slot once the last range of its bundle has passed. Classes and sizes are kept apart.
class SlotPool {
 public:
  explicit SlotPool(uint32_t reserved) : size_(reserved) {}

  Location take(ir::Type type, Position from, Position to) {
    const bool is_wide = type == ir::Type::v128;
    Queue& floating = is_wide ? vectors_ : floats_;
    Queue& queue = is_integer(type) ? integers_ : floating;
    uint32_t offset = size_;
    if (!queue.empty() && queue.top().first <= from) {
      offset = queue.top().second;
      queue.pop();
    } else {
      size_ += is_wide ? sizeof(ir::VectorBits) : sizeof(uint64_t);
    }
    // To the end of the instruction, since a store may come before one that still reads a slot.
    queue.emplace(end_position(instruction_at(to - 1)), offset);
    return Location::slot(offset);
  }

  uint32_t size() const { return size_; }

 private:
  using Lease = std::pair<Position, uint32_t>;
  using Queue = std::priority_queue<Lease, List<Lease>, std::greater<>>;

  Queue integers_;
  Queue floats_;
  Queue vectors_;
  uint32_t size_;
};

class Resolver {
 public:
  Resolver(MachineFunction& function, const RegisterFile& registers, const Liveness& liveness,
           const Bundles& bundles, const IndexList<SegmentId, Segment>& segments)
      : function_(function),
        registers_(registers),
        liveness_(liveness),
        bundles_(bundles),
        segments_(segments),
        homes_(bundles.all.size()),
        exits_(function.blocks.size()),
        store_costs_(function.types.size()) {}

  Allocation run() && {
    gather_segments();
    assign_slots();
    for (const BundleId bundle : bundles_.all.indices()) {
      join_parts(bundle);
    }
    for (const BlockId block : function_.blocks.indices()) {
      join_phis(block);
    }
    place_stores();
    sequence();
    return std::move(result_);
  }

 private:
  struct Piece {
    Range range;
    Location location;
  };

  struct Change {
    Position from;
    Location location;
  };

  struct Home {
    Location slot;
    Location whole;  // Unless it was split; then it has changes.
    uint32_t first_change = 0;
    uint32_t change_count = 0;
  };

  struct PlacedMove {
    Position position;
    Move move;
  };

  struct Store {
    VirtualRegister value;
    PlacedMove placed;
  };

  void gather_segments() {
    for (const SegmentId id : segments_.indices()) {
      const Segment& segment = segments_[id];
      if (segment.state == Segment::State::in_register) {
        result_.used_registers |= bit(segment.reg);
      } else if (segment.state == Segment::State::spilled) {
        spilled_.push_back(segment.bundle);
      }
      if (segment.state != Segment::State::split) {
        parts_.add(segment.bundle, id);
      }
    }
    parts_.seal(bundles_.all.size());
  }

  void assign_slots() {
    std::ranges::sort(spilled_, {}, [&](BundleId id) {
      return std::pair{bundles_.all[id].ranges.front().from, id};
    });
    SlotPool pool{function_.graph.frame_bytes};
    for (const BundleId id : spilled_) {
      const Bundle& bundle = bundles_.all[id];
      if (!homes_[id].slot.is_slot()) {
        homes_[id].slot =
            pool.take(bundle.type, bundle.ranges.front().from, bundle.ranges.back().to);
      }
    }
    result_.spill_bytes = pool.size();
    for (const Segment& segment : segments_) {
      if (segment.state == Segment::State::spilled) {
        for (const Use& use : segment.uses) {
          function_.operands[use.operand].location = location_of(segment);
        }
      }
    }
  }

  Location location_of(const Segment& segment) const {
    return segment.state == Segment::State::spilled ? homes_[segment.bundle].slot : segment.reg;
  }

  void join_parts(BundleId bundle) {
    Home& home = homes_[bundle];
    const std::span<const SegmentId> parts = parts_[bundle];
    if (parts.size() == 1) {
      home.whole = location_of(segments_[parts.front()]);
      return;
    }
    const auto add = [&](SegmentId id, List<Piece>& pieces) {
      for (const Range& range : segments_[id].ranges) {
        pieces.push_back({range, location_of(segments_[id])});
      }
    };
    // One part often has most of the ranges, and they are sorted already.
    const SegmentId largest =
        std::ranges::max(parts, {}, [&](SegmentId id) { return segments_[id].ranges.size(); });
    sorted_.clear();
    unsorted_.clear();
    for (const SegmentId id : parts) {
      add(id, id == largest ? sorted_ : unsorted_);
    }
    const auto start = [](const Piece& piece) { return piece.range.from; };
    std::ranges::sort(unsorted_, {}, start);
    pieces_.resize(sorted_.size() + unsorted_.size());
    std::ranges::merge(sorted_, unsorted_, pieces_.begin(), {}, start, start);
    join_pieces(pieces_);

    // Later lookups need only the places where the location changes.
    home.first_change = static_cast<uint32_t>(changes_.size());
    for (const Piece& piece : pieces_) {
      if (&piece == pieces_.data() || changes_.back().location != piece.location) {
        changes_.push_back({piece.range.from, piece.location});
      }
    }
    home.change_count = static_cast<uint32_t>(changes_.size()) - home.first_change;
  }

  Location location_at(VirtualRegister value, Position position) const {
    const Home& home = homes_[bundles_.of_value[value]];
    if (home.change_count == 0) {
      return home.whole;
    }
    const auto changes = std::span{changes_}.subspan(home.first_change, home.change_count);
    return std::prev(std::ranges::upper_bound(changes, position, {}, &Change::from))->location;
  }

  void join_pieces(std::span<const Piece> pieces) {
    for (const Piece& piece : pieces) {
      if (piece.range.to == end_of(function_.blocks[piece.range.block])) {
        exits_[piece.range.block] = piece.location;
      }
    }
    bool is_stored = false;  // Known from earlier in the same block.
    for (size_t next = 0; next < pieces.size(); ++next) {
      const auto& [range, location] = pieces[next];
      if (range.from == liveness_.lifetimes[range.value].defined_at) {
        is_stored = false;
      } else if (range.from == start_of(function_.blocks[range.block])) {
        is_stored = false;
        for (const BlockId predecessor : function_.predecessors[range.block]) {
          if (exits_[predecessor] != location) {
            add_edge_move(predecessor, range.block, range.value, exits_[predecessor], location);
          }
        }
      } else if (!(is_stored && location.is_slot())) {
        add_move(range.from, range.block, range.value, pieces[next - 1].location, location);
      }
      is_stored |= location.is_slot();
    }
  }

  void join_phis(BlockId block) {
    const List<BlockId>& predecessors = function_.graph.blocks[block].predecessors;
    for (const Phi& phi : function_.phis_of(block)) {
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
    if (function_.graph.blocks[target].predecessors.size() == 1) {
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
      stores_.push_back({value, placed});
      store_costs_[value] += function_.frequency(block);
    } else {
      moves_.push_back(placed);
    }
  }

  void place_stores() {
    constexpr float already_stored = -1;
    for (const auto& [value, placed] : stores_) {
      if (store_costs_[value] == already_stored) {
        continue;
      }
      const Lifetime& lifetime = liveness_.lifetimes[value];
      const Location defined_in = location_at(value, lifetime.defined_at);
      if (defined_in.is_register() &&
          store_costs_[value] < function_.frequency(lifetime.defining_block)) {
        moves_.push_back(placed);
        continue;
      }
      store_costs_[value] = already_stored;
      const bool is_phi = lifetime.defined_at % positions_per_instruction == 0;
      const Position after =
          is_phi ? lifetime.defined_at : end_position(instruction_at(lifetime.defined_at));
      moves_.push_back({after, {defined_in, placed.move.to, placed.move.type}});
    }
  }

  void sequence() {
    std::ranges::sort(moves_, {}, [](const PlacedMove& placed) {
      return std::pair{placed.position, placed.move.to};
    });
    result_.moves.reserve(moves_.size());
    result_.first_move.reserve(function_.instructions.size() + 1);
    List<Move> parallel;
    auto next = moves_.begin();
    for (const InstructionId id : function_.instructions.indices()) {
      result_.first_move.push_back(static_cast<uint32_t>(result_.moves.size()));
      while (next != moves_.end() && instruction_at(next->position) == id) {
        parallel.clear();
        for (const Position position = next->position;
             next != moves_.end() && next->position == position; ++next) {
          parallel.push_back(next->move);
        }
        sequence_moves(parallel, registers_, result_.moves);
      }
    }
    result_.first_move.push_back(static_cast<uint32_t>(result_.moves.size()));
  }

  MachineFunction& function_;
  const RegisterFile& registers_;
  const Liveness& liveness_;
  const Bundles& bundles_;
  const IndexList<SegmentId, Segment>& segments_;
  Allocation result_;
  Buckets<BundleId, SegmentId> parts_;
  List<BundleId> spilled_;
  IndexList<BundleId, Home> homes_;
  List<Piece> sorted_;
  List<Piece> unsorted_;
  List<Piece> pieces_;
  List<Change> changes_;
  // Where the bundle being joined is at the end of each block in which it is live.
  IndexList<BlockId, Location> exits_;
  List<PlacedMove> moves_;
  List<Store> stores_;
  IndexList<VirtualRegister, float> store_costs_;
};

}  // namespace

Allocation resolve(MachineFunction& function, const RegisterFile& registers,
                   const Liveness& liveness, const Bundles& bundles,
                   const IndexList<SegmentId, Segment>& segments) {
  return Resolver{function, registers, liveness, bundles, segments}.run();
}

}  // namespace backstop::jit::regalloc
