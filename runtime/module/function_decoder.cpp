// The decoder's loop, and the instructions that make up most code. The other families have a file
// each.
#include "runtime/module/function_decoder.h"

#include <fmt/format.h>

#include <climits>

#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"
#include "runtime/module/unsupported.h"

namespace backstop::rt {
namespace {

bool ends_arm(Opcode opcode) {
  return opcode == Opcode::end || opcode == Opcode::else_ || opcode == Opcode::catch_ ||
         opcode == Opcode::catch_all || opcode == Opcode::delegate;
}

bool is_constant(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case i32_const:
    case i64_const:
    case f32_const:
    case f64_const:
    case v128_const:
    case i32_add:
    case i32_sub:
    case i32_mul:
    case i64_add:
    case i64_sub:
    case i64_mul:
    case global_get:
    case ref_null:
    case ref_func:
    case ref_i31:
    case struct_new:
    case struct_new_default:
    case array_new:
    case array_new_default:
    case array_new_fixed:
    case any_convert_extern:
    case extern_convert_any:
      return true;
    default:
      return false;
  }
}

}  // namespace

[[gnu::always_inline]] inline Opcode FunctionDecoder::read_opcode() {
  const uint8_t byte = reader_.read_byte();
  if (const std::optional<Opcode> opcode = find_opcode(no_prefix, byte)) [[likely]] {
    return *opcode;
  }
  if (!is_opcode_prefix(byte)) {
    reject_opcode(no_prefix, byte);
  }
  const uint32_t code = reader_.read_u32();
  const std::optional<Opcode> opcode = find_opcode(byte, code);
  if (!opcode) {
    reject_opcode(byte, code);
  }
  return *opcode;
}

[[gnu::always_inline]] inline void FunctionDecoder::decode_memory_access(const OpcodeInfo& opcode) {
  constexpr uint32_t has_memory_index = 0x40;
  uint32_t alignment = reader_.read_u32();
  instruction_.first_index = 0;
  if (alignment >= has_memory_index) [[unlikely]] {
    if (alignment >= 2 * has_memory_index) {
      reject_malformed("malformed memop flags {:#x}", alignment);
    }
    alignment -= has_memory_index;
    read_first();
  }
  const uint64_t offset = instruction_.bits[0] = reader_.read_u64();
  if (opcode.lane_count != 0) [[unlikely]] {
    instruction_.lane = read_lane(opcode.lane_count);
  }

  const ValueType address =
      checked_entry(module_.memories, instruction_.first_index, "memory").type.address_type;
  if ((uint64_t{1} << alignment) > opcode.access_size) {
    reject_invalid("alignment must not be larger than natural");
  }
  if (offset > UINT32_MAX && address == i32_type) {
    reject_invalid("offset out of range for a 32-bit memory");
  }
  if (opcode.effects == Effects::atomic) [[unlikely]] {
    begin_atomic_access(opcode, alignment);
  }
  if (opcode.param_count > 1) {
    operands_.pop(ValueType{opcode.params[1]});
  }
  operands_.pop(address);
}

[[gnu::always_inline]] inline void FunctionDecoder::decode_fixed_signature(
    const OpcodeInfo& opcode) {
  if (opcode.access_size != 0) {
    decode_memory_access(opcode);
  } else {
    if (opcode.immediates != Immediates::none) {
      read_literal_immediates(opcode);
    }
    for (uint32_t left = opcode.param_count; left > 0; --left) {
      operands_.pop(ValueType{opcode.params[left - 1]});
    }
  }
  if (opcode.result) {
    operands_.push(ValueType{*opcode.result});
  }
}

[[gnu::always_inline]] inline void FunctionDecoder::decode_instruction() {
  using enum Opcode;
  instruction_.offset = reader_.offset();
  const Opcode opcode = instruction_.opcode = read_opcode();
  switch (opcode) {
    case local_get:
      return operands_.push(locals_.get(read_first()));
    case local_set:
      operands_.pop(locals_.set(read_first()));
      return;
    case local_tee: {
      const ValueType type = locals_.set(read_first());
      operands_.pop(type);
      return operands_.push(type);
    }
    case global_get:
    case global_set:
      return decode_global_access();
    case i32_const:
      instruction_.bits = {static_cast<uint32_t>(reader_.read_s32()), 0};
      return operands_.push(i32_type);
    case drop:
      operands_.pop_any();
      return;
    case select:
      return decode_select();
    case unreachable:
      return stop_flow();
    case block:
      return open_block(ControlKind::block);
    case loop:
      facts_.calls_or_loops = true;
      return open_block(ControlKind::loop);
    case if_:
      return open_block(ControlKind::if_);
    case else_:
      return decode_else();
    case end:
      return decode_end();
    case br:
      return decode_br();
    case br_if:
      return decode_br_if();
    case call:
      return decode_direct_call(CallKind::returning);
    default:
      return info(opcode).has_fixed_signature ? decode_fixed_signature(info(opcode))
                                              : decode_uncommon();
  }
}

void FunctionDecoder::decode_uncommon() {
  using enum Opcode;
  switch (instruction_.opcode) {
    case select_typed:
      return decode_typed_select();
    case br_table:
      return decode_br_table();
    case return_:
      return decode_return();
    case return_call:
      return decode_direct_call(CallKind::tail);
    case call_indirect:
      return decode_indirect_call(CallKind::returning);
    case return_call_indirect:
      return decode_indirect_call(CallKind::tail);
    case call_ref:
      return decode_reference_call(CallKind::returning);
    case return_call_ref:
      return decode_reference_call(CallKind::tail);
    case try_:
      return decode_try();
    case catch_:
      return decode_catch(ControlKind::catch_);
    case catch_all:
      return decode_catch(ControlKind::catch_all);
    case delegate:
      return decode_delegate();
    case try_table:
      return decode_try_table();
    case throw_:
      return decode_throw();
    case rethrow:
      return decode_rethrow();
    case throw_ref:
      return decode_throw_ref();
    case memory_size:
    case memory_grow:
    case memory_fill:
    case memory_copy:
    case memory_init:
    case data_drop:
      return decode_memory_instruction();
    case table_get:
    case table_set:
    case table_size:
    case table_grow:
    case table_fill:
    case table_copy:
    case table_init:
    case elem_drop:
      return decode_table_instruction();
    case i64_add128:
    case i64_sub128:
      return decode_wide_arithmetic({i64_type, i64_type, i64_type, i64_type});
    case i64_mul_wide_s:
    case i64_mul_wide_u:
      return decode_wide_arithmetic({i64_type, i64_type});
    default:
      return decode_reference_instruction();
  }
}

FunctionDecoder::FunctionDecoder(const Module& module, FunctionIndex function) : module_(module) {
  try {
    begin(function);
  } catch (const Rejection& rejection) {
    fail(rejection);
  }
  locals_.list_all();
}

const Instruction* FunctionDecoder::next() {
  try {
    while (!control_.empty()) {
      const ControlEntry& block = control_.innermost();
      const bool is_block_dead = block.is_dead;
      instruction_.falls_through = block.can_run();
      instruction_.region = block.region;
      decode_instruction();
      if (instruction_.falls_through || (!is_block_dead && ends_arm(instruction_.opcode))) {
        return &instruction_;
      }
    }
    check_body_ends();
  } catch (const Rejection& rejection) {
    if (!function_) {
      throw;
    }
    fail(rejection);
  }
  return nullptr;
}

BodyFacts FunctionDecoder::validate(FunctionIndex function, std::vector<FunctionIndex>& callees) {
  callees_ = &callees;
  try {
    begin(function);
    while (!control_.empty()) {
      decode_instruction();
    }
    check_body_ends();
  } catch (const Rejection& rejection) {
    fail(rejection);
  }
  callees_ = nullptr;
  facts_.local_count = locals_.count();
  return facts_;
}

ConstantExpression FunctionDecoder::read_constant_expression(BinaryReader& reader, ValueType type) {
  function_.reset();
  reader_ = reader;
  locals_.reset({});
  operands_.clear();
  control_.begin_function(as_list(type), reader.offset());

  ConstantExpression expression;
  while (next()->opcode != Opcode::end) {
    reader = reader_;
    check_is_constant();
    if (instruction_.opcode == Opcode::array_new_fixed) {
      instruction_.bits = {instruction_.second_index, 0};
    }
    expression.push_back({instruction_.opcode, instruction_.first_index, instruction_.bits});
  }
  reader = reader_;
  return expression;
}

void FunctionDecoder::check_is_constant() const {
  if (!is_constant(instruction_.opcode)) {
    reject_invalid("constant expression required, but found {}", info(instruction_.opcode).name);
  }
  if (instruction_.opcode == Opcode::global_get &&
      module_.globals[instruction_.first<GlobalIndex>()].type.is_mutable) {
    reject_invalid("constant expression required, but global {} is mutable",
                   instruction_.first_index);
  }
}

void FunctionDecoder::begin(FunctionIndex function) {
  const Function& entry = module_.functions[function];
  function_ = function;
  facts_ = {};
  reader_ = {entry.body, entry.offset};
  instruction_.offset = entry.offset;
  operands_.clear();
  control_.begin_function(entry.type->results, entry.offset);
  locals_.reset(entry.type->params);
  locals_.read_declarations(reader_, module_);
}

void FunctionDecoder::check_body_ends() {
  if (!reader_.at_end()) {
    instruction_.offset = reader_.offset();
    reject_malformed("the body goes on after its last `end`");
  }
}

void FunctionDecoder::fail(const Rejection& rejection) const {
  const FunctionIndex function = function_.value_or(FunctionIndex{});
  std::string place = fmt::format("function {}", raw(function));
  if (const std::string_view name = module_.function_name(function); !name.empty()) {
    place += fmt::format(" {:?}", name);
  }
  throw rejection.at(instruction_.offset, place);
}

void FunctionDecoder::read_literal_immediates(const OpcodeInfo& opcode) {
  std::array<uint64_t, 2>& bits = instruction_.bits;
  bits = {};
  switch (opcode.immediates) {
    case Immediates::i64:
      bits[0] = reader_.read_s64();
      break;
    case Immediates::f32:
      bits[0] = reader_.read_fixed(sizeof(float));
      break;
    case Immediates::f64:
      bits[0] = reader_.read_fixed(sizeof(double));
      break;
    case Immediates::v128:
      for (uint64_t& half : bits) {
        half = reader_.read_fixed(sizeof(half));
      }
      break;
    case Immediates::shuffle:
      for (uint32_t lane = 0; lane < opcode.lane_count; ++lane) {
        const uint64_t source = read_lane(2 * opcode.lane_count);
        bits[lane / sizeof(uint64_t)] |= source << (lane % sizeof(uint64_t) * CHAR_BIT);
      }
      break;
    case Immediates::zero_byte:
      if (reader_.read_byte() != 0) {
        reject_malformed("zero byte expected");
      }
      break;
    case Immediates::lane:
      instruction_.lane = read_lane(opcode.lane_count);
      break;
    default:
      break;
  }
}

uint8_t FunctionDecoder::read_lane(uint32_t lane_count) {
  const uint8_t lane = reader_.read_byte();
  if (lane >= lane_count) {
    reject_invalid("invalid lane index {}", lane);
  }
  return lane;
}

void FunctionDecoder::decode_select() {
  operands_.pop(i32_type);
  const ValueType second = operands_.pop_any();
  const ValueType first = second.is_bottom() ? operands_.pop_any() : operands_.pop(second);
  instruction_.type = second.is_bottom() ? first : second;
  if (instruction_.type.is_reference()) {
    reject_invalid("type mismatch: a select of references must state its type");
  }
  operands_.push(instruction_.type);
}

void FunctionDecoder::decode_typed_select() {
  if (reader_.read_u32() != 1) {
    reject_invalid("invalid result arity: select has one result");
  }
  const ValueType type = instruction_.type = read_value_type(reader_, module_);
  pop({type, type, i32_type});
  operands_.push(type);
}

void FunctionDecoder::decode_global_access() {
  const GlobalType& global = checked_entry(module_.globals, read_first(), "global").type;
  if (instruction_.opcode == Opcode::global_get) {
    operands_.push(global.type);
    return;
  }
  if (!global.is_mutable) {
    reject_invalid("immutable global {}", instruction_.first_index);
  }
  operands_.pop(global.type);
}

void FunctionDecoder::decode_wide_arithmetic(std::initializer_list<ValueType> operands) {
  pop(operands);
  operands_.push(i64_type);
  operands_.push(i64_type);
}

const Instruction* FunctionDecoder::skip_to(CodeOffset offset) {
  const Instruction* instruction = next();
  while (instruction != nullptr && instruction->offset != offset) {
    instruction = next();
  }
  return instruction;
}

}  // namespace backstop::rt
