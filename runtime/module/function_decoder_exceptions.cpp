// Both encodings of exception handling.
#include "runtime/module/function_decoder.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"

namespace backstop::rt {
namespace {

bool label_takes(std::span<const ValueType> label, std::span<const ValueType> payload,
                 bool gives_reference) {
  if (!gives_reference) {
    return are_subtypes(payload, label);
  }
  return !label.empty() && are_subtypes(payload, label.first(label.size() - 1)) &&
         is_subtype(ValueType::reference(AbstractType::exn, false), label.back());
}

}  // namespace

const DefinedType& FunctionDecoder::tag_type(uint32_t index) const {
  return *checked_entry(module_.tags, index, "tag").type;
}

void FunctionDecoder::decode_try() {
  facts_.has_handlers = true;
  open_block(ControlKind::try_);
}

void FunctionDecoder::decode_catch(ControlKind kind) {
  const ControlKind previous = control_.innermost().kind;
  if (previous != ControlKind::try_ && previous != ControlKind::catch_) {
    reject_malformed("`{}` does not follow a `try` or `catch`", info(instruction_.opcode).name);
  }
  std::span<const ValueType> payload;
  if (kind == ControlKind::catch_) {
    payload = tag_type(read_first()).params;
  }
  begin_arm(kind, payload);
  instruction_.clause = control_.innermost().clause;
  instruction_.exception_slot = control_.rethrow_slot(LabelDepth{0});
}

void FunctionDecoder::decode_delegate() {
  if (control_.innermost().kind != ControlKind::try_) {
    reject_malformed("`delegate` does not follow a `try`");
  }
  close_block();
  label(read_first());
}

void FunctionDecoder::decode_try_table() {
  facts_.has_handlers = true;
  instruction_.block = read_block_type(reader_, module_);
  labels_.clear();
  catches_.clear();
  for (uint32_t left = reader_.read_count(); left > 0; --left) {
    read_catch_clause();
  }
  instruction_.labels = labels_;
  instruction_.catches = catches_;
  enter_block(ControlKind::try_table);
}

void FunctionDecoder::read_catch_clause() {
  constexpr uint8_t reference_flag = 0x01;
  constexpr uint8_t all_flag = 0x02;
  const uint8_t flags = reader_.read_byte();
  if (flags > (reference_flag | all_flag)) {
    reject_malformed("malformed catch clause {:#04x}", flags);
  }

  Catch& clause = catches_.emplace_back();
  clause.gives_reference = (flags & reference_flag) != 0;
  std::span<const ValueType> payload;
  if ((flags & all_flag) == 0) {
    const uint32_t tag = reader_.read_u32();
    clause.tag = TagIndex{tag};
    payload = tag_type(tag).params;
  }

  const uint32_t depth = reader_.read_u32();
  labels_.push_back(LabelDepth{depth});
  if (!label_takes(label(depth).label_types(), payload, clause.gives_reference)) {
    reject_invalid("type mismatch: label {} does not take what its catch clause gives", depth);
  }
}

void FunctionDecoder::decode_throw() {
  operands_.pop(tag_type(read_first()).params);
  facts_.raises = true;
  stop_flow();
}

void FunctionDecoder::decode_rethrow() {
  facts_.has_rethrows = true;
  if (!label(read_first()).is_catch_arm()) {
    reject_invalid("invalid rethrow label: {} is not a catch arm", instruction_.first_index);
  }
  instruction_.exception_slot = control_.rethrow_slot(instruction_.first<LabelDepth>());
  facts_.raises = true;
  stop_flow();
}

void FunctionDecoder::decode_throw_ref() {
  operands_.pop(exnref_type);
  facts_.raises = true;
  stop_flow();
}

}  // namespace backstop::rt
