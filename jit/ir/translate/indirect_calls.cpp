// Calls through a table or a reference.
//
// Where one callee is usual, it is tested for first. That one comparison stands for the checks of
// null, of the type and of the instance, and the call can then be direct, or be inlined.

#include <algorithm>
#include <array>
#include <cstddef>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {

void Translator::call_unknown(const Instruction& instruction, bool is_tail) {
  using enum rt::Opcode;
  const rt::DefinedType& type = *module_.types[instruction.first<rt::TypeIndex>()];
  const bool is_reference = instruction.opcode == call_ref || instruction.opcode == return_call_ref;
  Value callee = pop();
  if (!is_reference) {
    const auto table = instruction.second<rt::TableIndex>();
    callee =
        builder_.load(Type::i64, element_address(table, callee, rt::TrapKind::undefined_element));
  }
  const auto check_and_call = [&] {
    if (is_reference) {
      non_null(callee, rt::TrapKind::null_function_reference);
    } else {
      check_element(callee, type);
    }
    call_function(type, {.op = is_tail ? Op::tail_call_reference : Op::call_reference}, callee,
                  /*may_throw=*/true);
  };

  const std::optional<rt::FunctionIndex> usual = is_tail ? std::nullopt : usual_callee(type);
  if (!usual) {
    return check_and_call();
  }

  const Values arguments = pop(type.params.size());
  const uint32_t runs = flow_.runs();
  Label joined{.opcode = block,
               .height = stack_.size(),
               .first_carried = add_variables(type.results),
               .carried_count = static_cast<uint32_t>(type.results.size()),
               .runs = runs};
  const auto add_path = [&](auto make_call) {
    for (const Value argument : arguments) {
      push(argument);
    }
    make_call();
    builder_.jump(carry_to(joined));
    stack_.resize(joined.height);
  };

  // Of the calls beyond its lead, it may have had half.
  const rt::Profile::Callee* seen = invoked_ ? nullptr : flow_.profile().callee_at(offset_);
  const uint32_t misses = seen != nullptr ? (runs - std::min(runs, seen->lead)) / 2 : 0;
  const BlockId other = builder_.add_block();
  builder_.count(std::array{runs - misses, misses});
  builder_.jump_unless(
      builder_.integer(i32_eq, callee, instance_word(unit_.layout.function(*usual))), other);
  add_path([&] { call_directly(*usual, /*is_tail=*/false); });
  restore_position();
  builder_.start(other);
  add_path(check_and_call);
  start_label(joined);
}

void Translator::check_element(Value callee, const rt::DefinedType& expected) {
  constexpr rt::TrapKind wrong_type = rt::TrapKind::indirect_call_type_mismatch;
  non_null(callee, rt::TrapKind::uninitialized_element);
  if (expected.is_final) {
    const Value actual = builder_.load_word(callee, offsetof(rt::Object, type));
    builder_.trap_if(builder_.integer(rt::Opcode::i32_ne, actual, type_address(expected)),
                     wrong_type, callee);
    return;
  }
  const BlockId mismatch = builder_.add_cold_block();
  const BlockId match = builder_.add_block();
  test_object_type(callee, expected, mismatch);
  builder_.jump(match);
  builder_.start(mismatch);
  builder_.trap_if(builder_.i32(1), wrong_type, callee);
  builder_.trap(rt::TrapKind::unreachable);
  builder_.start(match);
}

// Any function that this gives can be called with the expected type.
std::optional<rt::FunctionIndex> Translator::usual_callee(const rt::DefinedType& expected) const {
  if (!unit_.source.may_inline || call_site(/*callee_size=*/0) != CallSite::hot) {
    return std::nullopt;
  }
  std::optional<rt::FunctionIndex> usual = invoked_;
  // A substitute's profile mixes all the calls of a signature. A lead of half is three in four.
  if (const rt::Profile::Callee* seen = flow_.profile().callee_at(offset_);
      seen != nullptr && !function_.is_substitute && seen->lead >= flow_.runs() / 2) {
    usual = seen->function;
  }
  const bool fits = usual && module_.functions.contains(*usual) &&
                    !module_.functions[*usual].is_imported() &&
                    rt::is_subtype(*module_.functions[*usual].type, expected);
  return fits ? usual : std::nullopt;
}

// What the first element segment puts at a constant index, as a linker's one segment does.
std::optional<rt::FunctionIndex> Translator::function_in_table(Value index) const {
  const std::optional<uint64_t> position = builder_.function().constant_bits(index);
  if (!position || module_.elements.empty()) {
    return std::nullopt;
  }
  const rt::ElementSegment& segment = module_.elements[rt::ElementIndex{0}];
  if (segment.offset.size() != 1) {
    return std::nullopt;
  }
  const uint64_t within = *position - segment.offset.front().bits[0];
  return within < segment.functions.size() ? std::optional{segment.functions[within]}
                                           : std::nullopt;
}

}  // namespace backstop::jit::ir
