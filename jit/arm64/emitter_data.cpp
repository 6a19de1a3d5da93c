// Constants, the addresses of types, and jump tables. They follow the code, unless that is too long
// for a load to reach them; then each use has its own copy in line.

#include <bit>

#include "jit/arm64/emitter.h"

namespace backstop::jit::arm64 {

template <typename Embed>
void Emitter::load_from_line(const Operand& result, Embed embed) {
  const Label data = a_.newLabel();
  const Label after = a_.newLabel();
  a_.emit(result.as<asmjit::BaseReg>().isGp() ? Inst::kIdLdr : Inst::kIdLdr_v, result,
          a64::ptr(data));
  jump(after);
  a_.bind(data);
  embed();
  a_.bind(after);
}

void Emitter::emit_literal(const Placed& placed) {
  const uint64_t position = placed.instruction->immediate;
  if (span_ == Span::large) {
    load_from_line(placed.result, [&] { a_.embed(&selection_.constants[position], vector_bytes); });
    return;
  }
  a_.emit(Inst::kIdLdr_v, placed.result,
          a64::ptr(on_demand(constants_), static_cast<int32_t>(position * vector_bytes)));
}

void Emitter::emit_type_address(const Placed& placed) {
  const uint64_t address = placed.instruction->immediate;
  if (span_ == Span::large) {
    load_from_line(placed.result, [&] { embed_type(address); });
    return;
  }
  Label& label = type_labels_[address];
  if (!label.isValid()) {
    types_.push_back(address);
  }
  a_.emit(Inst::kIdLdr, placed.result, a64::ptr(on_demand(label)));
}

void Emitter::emit_table_jump(const Placed& placed) {
  const Label table = on_demand(jump_tables_[block_]);
  if (span_ == Span::large) {
    load_from_line(scratch, [&] { embed_address(table); });
  } else {
    a_.adr(scratch, table);
  }
  a_.ldr(scratch, a64::ptr(scratch, placed.operands[0].as<a64::Gp>(),
                           a64::lsl(std::countr_zero(word_size))));
  a_.br(scratch);
}

void Emitter::embed_type(uint64_t address) {
  code_.relocations.push_back({Relocation::Kind::type, offset(), address});
  a_.embedUInt64(0);
}

void Emitter::embed_address(const Label& label) {
  addresses_.emplace_back(offset(), label);
  a_.embedUInt64(0);
}

void Emitter::emit_data() {
  if (constants_.isValid()) {
    a_.align(asmjit::AlignMode::kData, vector_bytes);
    a_.bind(constants_);
    a_.embed(selection_.constants.data(), selection_.constants.size() * vector_bytes);
  }
  if (!types_.empty() || !jump_tables_.empty()) {
    a_.align(asmjit::AlignMode::kData, word_size);
  }
  for (const uint64_t address : types_) {
    a_.bind(type_labels_[address]);
    embed_type(address);
  }
  for (const auto& [id, table] : jump_tables_) {
    a_.bind(table);
    for_each_case(id, [this](ir::BlockId block) { embed_address(label_of(block)); });
  }
  for (const auto& [position, label] : addresses_) {
    code_.relocations.push_back({Relocation::Kind::own_code, position, assembly_.offset_of(label)});
  }
}

}  // namespace backstop::jit::arm64
