// Throwing and catching: the steps of runtime/unwind/propagation.h, in line.
//
// Each region of the handler table has one dispatch block, which tests its clauses in order and
// then goes on to its parent's. A throw, and the exceptional edge of a call, jump to it.

#include <cstddef>

#include "jit/ir/translate/translator.h"
#include "runtime/store/scratch_records.h"
#include "runtime/unwind/propagation.h"

namespace backstop::jit::ir {
namespace {

constexpr uint32_t pending_offset = offsetof(rt::Context, pending);
constexpr uint32_t scratch_offset = offsetof(rt::Context, scratch);
constexpr uint32_t tag_offset = offsetof(rt::Exception, tag);
constexpr uint32_t stop_site_offset = offsetof(rt::Exception, stop) + offsetof(rt::Stop, site);
constexpr uint32_t trail_room_offset = offsetof(rt::Exception, trail) + offsetof(rt::Trail, room);
constexpr uint32_t payload_offset = sizeof(rt::Exception);

}  // namespace

// Only a function that rethrows needs its table beforehand, at the price of being decoded twice.
void Translator::record_handlers(const Instruction& instruction) {
  if (!function_.has_rethrows) {
    handlers_.record(instruction, decoder_.control());
  }
  dispatch_blocks_.resize(handlers_.regions().size(), no_block);
}

BlockId Translator::dispatch(rt::RegionIndex region) {
  if (dispatch_blocks_[region] == no_block) {
    dispatch_blocks_[region] = builder_.add_cold_block();
  }
  return dispatch_blocks_[region];
}

void Translator::open_try(const Instruction& instruction) {
  Label& label = open_label(instruction, instruction.block.results);
  label.region = instruction.clause.region;
  label.alternative = dispatch(label.region);
  if (instruction.opcode == rt::Opcode::try_table) {
    label.clause_labels.assign(instruction.labels.begin(), instruction.labels.end());
  }
}

void Translator::start_catch(const Instruction& instruction) {
  finish_arm(instruction);
  Label& label = labels_.back();
  builder_.start(label.alternative);
  label.alternative = enter_clause(instruction.clause);
}

void Translator::close_try(Label& label) {
  const rt::Region& region = handlers_.regions()[label.region];
  for (uint32_t position = 0; position < label.clause_labels.size(); ++position) {
    builder_.start(label.alternative);
    label.alternative = enter_clause({label.region, position});
    const rt::LabelDepth from_inside{raw(label.clause_labels[position]) + 1};
    jump_to(this->label(from_inside));
    stack_.resize(label.height);
  }
  builder_.start(label.alternative);
  unwind_from(region.parent, builder_.get(raised_at_));
}

// Continues where the clause has matched, with its values on the stack. Returns the block that is
// reached if it does not match.
BlockId Translator::enter_clause(rt::ClauseId id) {
  const rt::Clause& clause = handlers_.clause(id);
  flow_.continue_with(flow_.profile().runs_of(id));
  const BlockId mismatch = builder_.add_block();
  if (clause.tag) {
    const Value pending = builder_.load_word(context(), pending_offset);
    const Value thrown = builder_.load_word(pending, tag_offset);
    const Value expected = instance_word(unit_.layout.tag(*clause.tag));
    builder_.jump_if(builder_.integer(rt::Opcode::i32_ne, thrown, expected), mismatch);
    uint32_t offset = payload_offset;
    for (const rt::ValueType param : module_.tags[*clause.tag].type->params) {
      push(builder_.load(type_of(param), {pending, offset}));
      offset += slot_bytes(type_of(param));
    }
  }
  if (module_.has_source_lines()) {
    builder_.call_operation(Operation::record_stop, Type::none, {offset_of_stop()});
  }
  if (clause.needs_box()) {
    const Value box = builder_.call_operation(Operation::box_exception, Type::i64, {});
    if (clause.kept_in) {
      builder_.set(exception_slot(*clause.kept_in), box);
    }
    if (clause.gives_reference) {
      push(box);
    }
  }
  return mismatch;
}

Value Translator::offset_of_stop() {
  if (!function_.is_substitute) {
    return builder_.get(raised_at_);
  }
  const bool knows_caller = caller_ != nullptr && !caller_->function_.is_substitute;
  return builder_.i32(raw(knows_caller ? caller_->offset_ : rt::unknown_caller));
}

void Translator::throw_new(const Instruction& instruction) {
  const auto tag = instruction.first<rt::TagIndex>();
  const Value context = this->context();
  Value exception = no_value;
  if (rt::ScratchRecords::takes_ring(*module_.tags[tag].type)) {
    const Value latest = builder_.load_word(context, scratch_offset);
    exception = builder_.load_word(latest, offsetof(rt::Exception, next));
    builder_.store({context, scratch_offset}, exception);
  } else {
    exception = builder_.load_word(context, offsetof(rt::Context, wide_scratch));
  }
  builder_.store({exception, tag_offset}, instance_word(unit_.layout.tag(tag)));
  builder_.store({exception, stop_site_offset}, builder_.i64(raw(rt::Stop::nowhere)));
  builder_.store({exception, trail_room_offset}, builder_.i64(rt::Trail::capacity));
  uint32_t offset = payload_offset;
  for (const Value value : pop(module_.tags[tag].type->params.size())) {
    store_slot({exception, offset}, value);
    offset += slot_bytes(builder_.type(value));
  }
  builder_.store({context, pending_offset}, exception);
  if (unit_.source.options.observes_throws) {
    builder_.call_operation(Operation::observe_throw, Type::none, {});
  }
  raise();
}

void Translator::throw_box(Value box) {
  builder_.store({context(), pending_offset}, box);
  raise();
}

// Whether any compiled code, inlined or not, looks at an exception raised here.
bool Translator::has_handler() const {
  return region_ != rt::no_region || (caller_ != nullptr && caller_->has_handler());
}

// The pending exception has arrived at the current instruction.
void Translator::raise() {
  const Value offset = builder_.i32(raw(offset_));
  if (unit_.source.options.trace_unwind) {
    builder_.call_operation(Operation::trace_exception, Type::none, {offset});
  }
  unwind_from(region_, offset);
}

void Translator::unwind_from(rt::RegionIndex region, Value offset) {
  if (region != rt::no_region) {
    builder_.set(raised_at_, offset);
    builder_.jump(dispatch(region));
    return;
  }
  const std::span<const Value> site{&offset, function_.is_substitute ? 0U : 1U};
  if (caller_ == nullptr) {
    builder_.terminate({.op = Op::unwind}, site);
    return;
  }
  if (!site.empty()) {
    builder_.append({.op = Op::leave_frame}, site);
  }
  caller_->raise();
}

}  // namespace backstop::jit::ir
