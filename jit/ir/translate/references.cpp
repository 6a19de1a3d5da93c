// Null checks, i31 and casts, on the representation in runtime/store/objects.h.

#include <cstddef>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {

using enum rt::Opcode;

Value Translator::non_null(Value reference, rt::TrapKind kind) {
  builder_.trap_if(builder_.is_zero(reference), kind);
  return reference;
}

Value Translator::type_address(const rt::DefinedType& type) {
  return builder_.function().add(
      {.op = Op::type_address, .type = Type::i64, .immediate = reinterpret_cast<uintptr_t>(&type)});
}

// Fills `block` with a trap, and goes on after the current code.
void Translator::trap_at(BlockId block, rt::TrapKind kind) {
  const BlockId next = builder_.add_block();
  builder_.jump(next);
  builder_.start(block);
  builder_.trap(kind);
  builder_.start(next);
}

void Translator::test_object_type(Value object, const rt::DefinedType& type, BlockId mismatch) {
  const Value actual = builder_.load_word(object, offsetof(rt::Object, type));
  const Value is_same = builder_.integer(i32_eq, actual, type_address(type));
  if (type.is_final) {
    return builder_.jump_unless(is_same, mismatch);
  }
  const BlockId match = builder_.add_block();
  builder_.jump_if(is_same, match);
  const Value depth = builder_.load(Type::i32, {actual, offsetof(rt::DefinedType, depth)});
  builder_.jump_if(builder_.integer(i32_le_u, depth, type.depth), mismatch);
  const Value ancestry = builder_.load_word(actual, offsetof(rt::DefinedType, ancestry));
  const Value ancestor = builder_.load_word(ancestry, type.depth * sizeof(void*));
  builder_.branch(builder_.integer(i32_ne, ancestor, type_address(type)), mismatch, match);
  builder_.start(match);
}

// Continues if the reference has the type.
void Translator::test_type(Value reference, rt::ValueType type, BlockId mismatch) {
  const BlockId match = builder_.add_block();
  const rt::HeapType heap = type.heap_type();
  const auto is = [&](rt::AbstractType abstract) { return heap == rt::HeapType{abstract}; };
  const rt::AbstractType top = rt::top_type(heap);

  builder_.jump_if(builder_.is_zero(reference), type.is_nullable() ? match : mismatch);
  if (top == rt::AbstractType::any && !is(top)) {
    const Value is_object = builder_.is_zero(builder_.integer(i32_and, reference, rt::i31_tag));
    const bool has_i31 = is(rt::AbstractType::i31) || is(rt::AbstractType::eq);
    builder_.jump_unless(is_object, has_i31 ? match : mismatch);
  }

  if (!heap.is_abstract()) {
    test_object_type(reference, heap.defined(), mismatch);
    builder_.jump(match);
  } else if (is(top)) {
    builder_.jump(match);
  } else {
    for (const auto& [abstract, kind] :
         {std::pair{rt::AbstractType::struct_, rt::TypeKind::struct_},
          std::pair{rt::AbstractType::array, rt::TypeKind::array}}) {
      if (rt::is_subtype(abstract, heap)) {
        const Value actual = builder_.load_word(reference, offsetof(rt::Object, type));
        const Value actual_kind =
            builder_.load(i32_load8_u, {actual, offsetof(rt::DefinedType, kind)});
        builder_.jump_if(builder_.integer(i32_eq, actual_kind, raw(kind)), match);
      }
    }
    builder_.jump(mismatch);
  }
  builder_.start(match);
}

void Translator::cast(const Instruction& instruction) {
  const Value reference = peek(0);
  if (instruction.opcode == br_on_cast_fail) {
    const BlockId failed = carry_to(label(instruction.first<rt::LabelDepth>()));
    // The host's own bodies cast only to find the rare call of a wrong type.
    builder_.function().blocks[failed].is_cold |= function_.is_substitute;
    test_type(reference, instruction.type, failed);
    return;
  }

  const BlockId mismatch = builder_.add_block();
  if (instruction.opcode == br_on_cast) {
    test_type(reference, instruction.type, mismatch);
    builder_.jump(carry_to(label(instruction.first<rt::LabelDepth>())));
    builder_.start(mismatch);
  } else if (instruction.opcode == ref_cast || instruction.opcode == ref_cast_null) {
    test_type(reference, instruction.type, mismatch);
    trap_at(mismatch, rt::TrapKind::cast_failure);
  } else {
    const Variable matches = builder_.add_variable(Type::i32);
    builder_.set(matches, builder_.i32(0));
    test_type(pop(), instruction.type, mismatch);
    builder_.set(matches, builder_.i32(1));
    builder_.jump(mismatch);
    builder_.start(mismatch);
    push(builder_.get(matches));
  }
}

bool Translator::visit_reference(const Instruction& instruction) {
  switch (instruction.opcode) {
    case ref_null:
      push(builder_.i64(raw(rt::null_reference)));
      break;
    case ref_func:
      push(instance_word(unit_.layout.function(instruction.first<rt::FunctionIndex>())));
      break;
    case ref_is_null:
      push(builder_.is_zero(pop()));
      break;
    case ref_eq: {
      const Value right = pop();
      push(builder_.integer(i32_eq, pop(), right));
      break;
    }
    case ref_as_non_null:
      non_null(peek(0), rt::TrapKind::null_reference);
      break;
    case br_on_null: {
      const Value reference = pop();
      const BlockId target = carry_to(label(instruction.first<rt::LabelDepth>()));
      builder_.jump_if(builder_.is_zero(reference), target);
      push(reference);
      break;
    }
    case br_on_non_null: {
      const BlockId target = carry_to(label(instruction.first<rt::LabelDepth>()));
      builder_.jump_unless(builder_.is_zero(pop()), target);
      break;
    }
    case any_convert_extern:
    case extern_convert_any:
      break;
    case ref_i31: {
      const Value shifted = builder_.integer(i32_shl, pop(), 1);
      push(builder_.widen(builder_.integer(i32_add, shifted, rt::i31_tag)));
      break;
    }
    case i31_get_s:
    case i31_get_u: {
      const Value reference = non_null(pop(), rt::TrapKind::null_i31_reference);
      push(builder_.integer(instruction.opcode == i31_get_s ? i32_shr_s : i32_shr_u,
                            builder_.numeric(i32_wrap_i64, {reference}), 1));
      break;
    }
    case ref_test:
    case ref_test_null:
    case ref_cast:
    case ref_cast_null:
    case br_on_cast:
    case br_on_cast_fail:
      cast(instruction);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace backstop::jit::ir
