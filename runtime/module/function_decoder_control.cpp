// Blocks, branches and calls.
#include "runtime/module/function_decoder.h"
#include "runtime/module/limits.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"

namespace backstop::rt {

void FunctionDecoder::open_block(ControlKind kind) {
  instruction_.block = read_block_type(reader_, module_);
  if (kind == ControlKind::if_) {
    operands_.pop(i32_type);
  }
  enter_block(kind);
}

void FunctionDecoder::enter_block(ControlKind kind) {
  check_limit(control_.size(), limits::block_nesting, "nested blocks");
  operands_.pop(instruction_.block.params);
  ControlEntry& block = control_.open(kind, instruction_.block, instruction_.offset);
  block.operand_height = operands_.height();
  block.set_locals = locals_.set_count();
  instruction_.clause = block.clause;
  operands_.set_floor(block.operand_height, false);
  operands_.push(block.type.params);
}

void FunctionDecoder::finish_arm() {
  const ControlEntry& block = control_.innermost();
  instruction_.block = block.type;
  instruction_.clause = block.clause;
  operands_.pop_results(block.type.results);
  locals_.forget_sets_after(block.set_locals);
}

void FunctionDecoder::begin_arm(ControlKind kind, std::span<const ValueType> operands) {
  finish_arm();
  control_.begin_arm(kind, instruction_.offset);
  operands_.set_floor(control_.innermost().operand_height, false);
  operands_.push(operands);
}

void FunctionDecoder::close_block() {
  finish_arm();
  control_.close();
  if (!control_.empty()) {
    const ControlEntry& outer = control_.innermost();
    operands_.set_floor(outer.operand_height, outer.is_unreachable);
  }
  operands_.push(instruction_.block.results);
}

void FunctionDecoder::stop_flow() {
  control_.innermost().is_unreachable = true;
  operands_.make_bottomless();
}

const ControlEntry& FunctionDecoder::label(uint32_t depth) const {
  if (!control_.contains(LabelDepth{depth})) {
    reject_invalid("unknown label {}", depth);
  }
  return control_[LabelDepth{depth}];
}

void FunctionDecoder::decode_else() {
  if (control_.innermost().kind != ControlKind::if_) {
    reject_malformed("`else` does not follow an `if`");
  }
  begin_arm(ControlKind::else_, control_.innermost().type.params);
}

void FunctionDecoder::decode_end() {
  const ControlEntry& block = control_.innermost();
  if (block.kind == ControlKind::if_ && !are_subtypes(block.type.params, block.type.results)) {
    reject_invalid("type mismatch: an `if` with no `else` must give back its parameters");
  }
  close_block();
}

void FunctionDecoder::decode_br() {
  operands_.pop(label(read_first()).label_types());
  stop_flow();
}

void FunctionDecoder::decode_br_if() {
  const std::span<const ValueType> types = label(read_first()).label_types();
  operands_.pop(i32_type);
  operands_.pop(types);
  operands_.push(types);
}

void FunctionDecoder::decode_br_table() {
  labels_.resize(reader_.read_count());
  for (LabelDepth& depth : labels_) {
    depth = LabelDepth{reader_.read_u32()};
  }
  instruction_.labels = labels_;
  const std::span<const ValueType> default_types = label(read_first()).label_types();

  operands_.pop(i32_type);
  for (const LabelDepth depth : labels_) {
    const std::span<const ValueType> types = label(raw(depth)).label_types();
    if (types.size() != default_types.size()) {
      reject_invalid("type mismatch: the labels of a br_table take different numbers of values");
    }
    if (types.data() != default_types.data()) {
      operands_.peek(types);
    }
  }
  operands_.pop(default_types);
  stop_flow();
}

void FunctionDecoder::decode_return() {
  operands_.pop(control_.entries().front().type.results);
  stop_flow();
}

void FunctionDecoder::decode_direct_call(CallKind kind) {
  const Function& callee = checked_entry(module_.functions, read_first(), "function");
  if (callees_ != nullptr) {
    callees_->push_back(instruction_.first<FunctionIndex>());
  }
  finish_call(*callee.type, kind);
}

void FunctionDecoder::decode_indirect_call(CallKind kind) {
  const DefinedType& callee = checked_type(module_, read_first(), TypeKind::function);
  const TableType& table = table_type(read_second());
  if (!is_subtype(table.element_type, funcref_type)) {
    reject_invalid("type mismatch: table {} does not hold functions", instruction_.second_index);
  }
  operands_.pop(table.address_type);
  facts_.raises = true;
  finish_call(callee, kind);
}

void FunctionDecoder::decode_reference_call(CallKind kind) {
  const DefinedType& callee = checked_type(module_, read_first(), TypeKind::function);
  operands_.pop(ValueType::reference(callee, true));
  facts_.raises = true;
  finish_call(callee, kind);
}

void FunctionDecoder::finish_call(const DefinedType& callee, CallKind kind) {
  facts_.calls_or_loops = true;
  operands_.pop(callee.params);
  if (kind == CallKind::returning) {
    operands_.push(callee.results);
    return;
  }
  if (!are_subtypes(callee.results, control_.entries().front().type.results)) {
    reject_invalid("type mismatch: a tail call of {} does not give the caller's results",
                   to_string(callee));
  }
  // The frame and its handlers are gone before the callee starts.
  instruction_.region = no_region;
  facts_.has_tail_calls = true;
  stop_flow();
}

}  // namespace backstop::rt
