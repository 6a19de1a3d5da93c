// invoke_* and longjmp, the imports of Wasm-exception builds, and helpers too small for a host
// call.

#include <backstop/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "emscripten/control/bodies.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

using rt::LabelDepth;
using rt::LocalIndex;
using rt::Opcode;

rt::FunctionIndex set_threw(Scaffold& scaffold) {
  return scaffold.required_function({"setThrew"}, "vpi");
}

// Returns the results of the table entry that the first parameter names, called with the others.
// C programs call through pointers of the wrong type, and JavaScript lets that pass.
void call_table_entry(Assembler& code, Scaffold& scaffold) {
  try_call_table_entry(code, scaffold);
  code.get_params(0);
  code.call(scaffold.import_like(code, private_import::module, private_import::call_leniently));
  code.op(Opcode::return_);
}

// Where the table's functions have another type than their callers think, the module exports a
// dynCall_* to call them: with 64-bit integers in halves, or -sEMULATE_FUNCTION_POINTER_CASTS.
void call_invoked(Assembler& code, Scaffold& scaffold, std::string_view letters) {
  const std::string name = fmt::format("dynCall_{}", letters);
  if (const auto caller = find_function(scaffold.original(), {name}, signature_of(code.type()))) {
    code.get_params(0).call(*caller).op(Opcode::return_);
  } else if (is_wasm32(scaffold.original()) && letters.find('j') != std::string_view::npos &&
             in_halves(fmt::format("{}i{}", letters.front(), letters.substr(1))) ==
                 signature_of(code.type())) {
    call_entry_in_halves(code, scaffold, letters);
  } else {
    call_table_entry(code, scaffold);
  }
}

// Returns the callee's results, or else leaves the enclosing block by one of `clauses`.
void guarded_call(Assembler& code, Scaffold& scaffold, std::string_view letters,
                  std::span<const CatchClause> clauses) {
  code.try_table(clauses, [&] { call_invoked(code, scaffold, letters); });
  code.op(Opcode::unreachable);
}

// Returns the callee's results, or falls through once it has thrown or longjmped. Only a C++
// exception is boxed.
void call_until_unwound(Assembler& code, Scaffold& scaffold, std::string_view letters) {
  using enum CatchClause::Kind;
  if (!scaffold.throws_cpp()) {
    const std::array clauses{CatchClause{catch_, scaffold.longjmp_tag(), LabelDepth{0}}};
    code.block([&] { guarded_call(code, scaffold, letters, clauses); });
    return;
  }
  const ExceptionState& state = scaffold.exceptions();
  const std::array clauses{CatchClause{catch_ref, state.tag, LabelDepth{0}},
                           CatchClause{catch_, scaffold.longjmp_tag(), LabelDepth{1}}};
  const rt::TypeIndex gives_exception =
      scaffold.editor().add_type({}, std::array{scaffold.word_type(), rt::exnref_type});
  code.block([&] {
    code.block(gives_exception, [&] { guarded_call(code, scaffold, letters, clauses); });
    code.set(state.in_flight.front().box).set(state.in_flight.front().object);
  });
}

// After an unwind the caller reads what setThrew recorded, and ignores the results. A longjmp has
// recorded its target there already, and setThrew keeps the first value that it is given.
void write_invoke(Assembler& code, Scaffold& scaffold, std::string_view letters) {
  const std::optional<rt::GlobalIndex> stack_pointer = scaffold.stack_pointer();
  const LocalIndex saved = code.add_word_local();
  if (stack_pointer) {
    code.get(*stack_pointer).set(saved);
  }
  call_until_unwound(code, scaffold, letters);
  if (stack_pointer) {
    code.get(saved).set(*stack_pointer);
  }
  code.word(1).constant(0).call(set_threw(scaffold));
  for (const rt::ValueType result : code.type().results) {
    code.zero(result);
  }
}

void write_throw_longjmp(Assembler& code, Scaffold& scaffold) {
  code.op(Opcode::throw_, scaffold.longjmp_tag());
}

// Replaces a zero in `value` by one, as longjmp must.
void make_nonzero(Assembler& code, LocalIndex value) {
  code.get(value).get(value).op(Opcode::i32_eqz).op(Opcode::i32_or);
}

void write_emscripten_longjmp(Assembler& code, Scaffold& scaffold) {
  code.get(Assembler::param(0));
  make_nonzero(code, Assembler::param(1));
  code.call(set_threw(scaffold));
  write_throw_longjmp(code, scaffold);
}

// The tag that LLVM calls `name`. A linker leaves it nameless by default, which will do if no
// other could be meant.
rt::TagIndex llvm_tag(const rt::Module& module, std::string_view name, std::string_view other) {
  const std::optional<rt::TagIndex> named = find_tag(module, name);
  const std::optional<rt::TagIndex> excluded = find_tag(module, other);
  std::vector<rt::TagIndex> candidates;
  for (const rt::TagIndex tag : module.tags.indices()) {
    if (named.value_or(tag) == tag && tag != excluded &&
        signature_of(*module.tags[tag].type) == with_pointers(module, "vp")) {
      candidates.push_back(tag);
    }
  }
  if (candidates.size() != 1) {
    throw LinkError{fmt::format(
        "the module asks the host to throw its tag {0}, but does not say which tag that is; link "
        "with -Wl,--export={0}",
        name)};
  }
  return candidates.front();
}

// The JavaScript version adds a stack trace, which every exception has here.
void write_throw_with_stack_trace(Assembler& code, Scaffold& scaffold) {
  code.get(Assembler::param(0));
  code.op(Opcode::throw_, llvm_tag(scaffold.original(), cpp_tag_name, longjmp_tag_name));
}

void write_wasm_setjmp(Assembler& code, Scaffold& /*scaffold*/) {
  const LocalIndex buffer = Assembler::param(0);
  code.get(buffer).get(Assembler::param(1)).store(jump_buffer::label);
  code.get(buffer).get(Assembler::param(2)).store(jump_buffer::owner);
}

// Gives the label in the jmp_buf if the word at `owner_offset` names the asking activation, else 0.
void test_owner(Assembler& code, uint32_t owner_offset) {
  const LocalIndex buffer = Assembler::param(0);
  code.get(buffer).load(jump_buffer::label).constant(0);
  code.get(buffer).load(owner_offset).get(Assembler::param(1)).op(Opcode::i32_eq);
  code.op(Opcode::select);
}

void write_wasm_setjmp_test(Assembler& code, Scaffold& /*scaffold*/) {
  test_owner(code, jump_buffer::owner);
}

void write_wasm_longjmp(Assembler& code, Scaffold& scaffold) {
  const rt::Module& module = scaffold.original();
  if (module.tags.empty()) {  // Nothing calls setjmp.
    write_throw_longjmp(code, scaffold);
    return;
  }
  const LocalIndex buffer = Assembler::param(0);
  code.get(buffer).get(buffer).store(jump_buffer::target);
  code.get(buffer);
  make_nonzero(code, Assembler::param(1));
  code.store(jump_buffer::value);
  code.get(buffer).advance(jump_buffer::target);
  code.op(Opcode::throw_, llvm_tag(module, longjmp_tag_name, cpp_tag_name));
}

// Before version 19, clang gives each activation that calls setjmp a table from malloc, and passes
// testSetjmp only the first word of the jmp_buf. So that word points to the jmp_buf itself, the
// table's address names the activation, and the table never needs to grow.
constexpr uint32_t table_owner_offset = 4;

void write_save_setjmp(Assembler& code, Scaffold& scaffold) {
  const LocalIndex buffer = Assembler::param(0);
  const LocalIndex table = Assembler::param(2);
  const LocalIndex table_size = Assembler::param(3);
  code.get(buffer).get(buffer).store(0);
  code.get(buffer).get(Assembler::param(1)).store(jump_buffer::label);
  code.get(buffer).get(table).store(table_owner_offset);
  scaffold.set_second_result(code.get(table_size));
  code.get(table);
}

void write_test_setjmp(Assembler& code, Scaffold& /*scaffold*/) {
  test_owner(code, table_owner_offset);
}

void write_get_second_result(Assembler& code, Scaffold& scaffold) {
  code.get(scaffold.second_result());
}

void write_set_second_result(Assembler& code, Scaffold& scaffold) {
  code.get(Assembler::param(0)).set(scaffold.second_result());
}

// Some releases expect the destination back.
void write_memcpy(Assembler& code, Scaffold& /*scaffold*/) {
  const LocalIndex destination = Assembler::param(0);
  code.get(destination).get(Assembler::param(1)).get(Assembler::param(2));
  code.op(Opcode::memory_copy, rt::MemoryIndex{0}, rt::MemoryIndex{0});
  if (!code.type().results.empty()) {
    code.get(destination);
  }
}

void write_call_signal_handler(Assembler& code, Scaffold& scaffold) {
  if (!has_function_table(scaffold.original())) {
    code.op(Opcode::unreachable);
  } else {
    call_table_entry(code, scaffold);
  }
}

constexpr auto control_table = std::to_array<Substitute>({
    {"_emscripten_throw_longjmp", "v", write_throw_longjmp},
    {"emscripten_longjmp", "vpi", write_emscripten_longjmp},
    {"__throw_exception_with_stack_trace", "vp", write_throw_with_stack_trace},
    {"__wasm_setjmp", "viii", write_wasm_setjmp},
    {"__wasm_setjmp_test", "iii", write_wasm_setjmp_test},
    {"__wasm_longjmp", "vii", write_wasm_longjmp},
    {"saveSetjmp", "iiiii", write_save_setjmp},
    {"testSetjmp", "iiii", write_test_setjmp},
    {"getTempRet0", "i", write_get_second_result},
    {"setTempRet0", "vi", write_set_second_result},
    {"emscripten_memcpy_big", "iiii", write_memcpy},
    {"emscripten_memcpy_big", "viii", write_memcpy},
    {"emscripten_memcpy_js", "viii", write_memcpy},
    {"_emscripten_memcpy_js", "vppp", write_memcpy},
    {"__call_sighandler", "vpi", write_call_signal_handler},
});

}  // namespace

void try_call_table_entry(Assembler& code, Scaffold& scaffold) {
  const LocalIndex index = Assembler::param(0);
  const rt::Table& table = scaffold.original().tables[function_table];
  const auto leave_if_past_end = [&](LabelDepth label) {
    code.null(rt::AbstractType::func).get(index).op(Opcode::table_size, function_table);
    code.on_words(Opcode::i32_ge_u).op(Opcode::br_if, label).op(Opcode::drop);
  };
  try_call_reference(code, scaffold, 1, [&] {
    if (table.is_imported) {
      leave_if_past_end(LabelDepth{0});
    } else {
      // The interpreter is slow to ask for the size, and most tables of a program never grow.
      code.get(index).word(static_cast<int32_t>(table.type.size.minimum));
      code.on_words(Opcode::i32_ge_u).if_true([&] { leave_if_past_end(LabelDepth{1}); });
    }
    code.get(index).op(Opcode::table_get, function_table);
  });
}

bool has_type_of_invoke(const rt::Module& module, const rt::DefinedType& type) {
  return signature_of(type).substr(1).starts_with(with_pointers(module, "p")) &&
         std::ranges::none_of(type.results, &rt::ValueType::is_reference);
}

BodyWriter invoke_writer(std::string_view name) {
  const std::string_view letters = name.substr(name.find('_') + 1);
  return [letters](Assembler& code, Scaffold& scaffold) { write_invoke(code, scaffold, letters); };
}

std::span<const Substitute> control_substitutes() {
  return control_table;
}

}  // namespace backstop::emscripten
