// The __cxa_* imports of JavaScript-style C++ exceptions (-fexceptions).
//
// Every throw and rethrow takes one reference to the object and counts as uncaught; the handler
// that takes it ends the count when it begins and drops the reference when it ends. The flags in
// the object's header, which Emscripten's glue needs for its other way of counting, stay clear.

#include <array>
#include <string>

#include "emscripten/control/bodies.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

using rt::GlobalIndex;
using rt::LocalIndex;
using rt::Opcode;

// The mangled name of a pointer type begins with this.
constexpr char pointer_mangling = 'P';

void add_to(Assembler& code, GlobalIndex counter, int32_t amount) {
  code.get(counter).add(amount).set(counter);
}

void copy(Assembler& code, ExceptionState::InFlight from, ExceptionState::InFlight to) {
  code.get(from.object).set(to.object).get(from.box).set(to.box);
  if (from.adjusted && to.adjusted) {
    code.get(*from.adjusted).set(*to.adjusted);
  }
}

// Begins a new backtrace. The invoke_* that stops the exception fills the innermost level.
void begin_flight(Assembler& code, const ExceptionState& state, LocalIndex object) {
  for (size_t level = state.in_flight.size() - 1; level > 0; --level) {
    copy(code, state.in_flight[level - 1], state.in_flight[level]);
  }
  add_to(code, state.uncaught_count, 1);
  code.get(object).op(Opcode::throw_, state.tag);
}

void end_flight(Assembler& code, const ExceptionState& state) {
  for (size_t level = 1; level < state.in_flight.size(); ++level) {
    copy(code, state.in_flight[level], state.in_flight[level - 1]);
  }
  add_to(code, state.uncaught_count, -1);
}

// Returns 0 from the function unless a handler is running, and otherwise gives its object.
LocalIndex caught_or_return_zero(Assembler& code, const ExceptionState& state) {
  const LocalIndex object = code.add_word_local();
  code.get(state.caught).op(Opcode::local_tee, object).on_words(Opcode::i32_eqz);
  code.if_true([&] { code.word(0).op(Opcode::return_); });
  return object;
}

void write_throw(Assembler& code, Scaffold& scaffold) {
  const LocalIndex object = Assembler::param(0);
  header(code.get(object)).word(1).store(thrown_header::reference_count);
  header(code.get(object)).get(Assembler::param(1)).store(thrown_header::type_info);
  header(code.get(object)).get(Assembler::param(2)).store(thrown_header::destructor);
  header(code.get(object)).word(0).store(thrown_header::rethrows);
  begin_flight(code, scaffold.exceptions(), object);
}

// Only reports read the count, so it may miss what two threads do at once.
void throw_again(Assembler& code, Scaffold& scaffold, LocalIndex object) {
  take_reference(code, scaffold, object);
  header(code.get(object));
  header(code.get(object)).load(thrown_header::rethrows).add_to_word(thrown_header::one_rethrow);
  code.store(thrown_header::rethrows);
  begin_flight(code, scaffold.exceptions(), object);
}

void write_rethrow(Assembler& code, Scaffold& scaffold) {
  const ExceptionState& state = scaffold.exceptions();
  const LocalIndex object = code.add_word_local();
  code.get(state.caught).op(Opcode::local_tee, object).on_words(Opcode::i32_eqz);
  code.if_true([&] { code.call(scaffold.import(private_import::rethrow_nothing, "v")); });
  throw_again(code, scaffold, object);
}

void write_rethrow_primary(Assembler& code, Scaffold& scaffold) {
  const LocalIndex object = Assembler::param(0);
  code.get(object).is_nonzero().if_true([&] { throw_again(code, scaffold, object); });
}

void write_resume(Assembler& code, Scaffold& scaffold) {
  const ExceptionState& state = scaffold.exceptions();
  const ExceptionState::InFlight innermost = state.in_flight.front();
  const LocalIndex object = Assembler::param(0);
  code.get(object).get(innermost.object).on_words(Opcode::i32_eq);
  code.if_true([&] { code.get(innermost.box).op(Opcode::throw_ref); });
  code.get(object).op(Opcode::throw_, state.tag);
}

void write_get_exception_ptr(Assembler& code, Scaffold& scaffold) {
  const ExceptionState::InFlight innermost = scaffold.exceptions().in_flight.front();
  const LocalIndex object = Assembler::param(0);
  header(code.get(object)).load(thrown_header::adjusted_pointer);
  if (innermost.adjusted) {
    code.get(*innermost.adjusted).get(object).get(innermost.object).on_words(Opcode::i32_ne);
    code.op(Opcode::select);
  }
}

void write_begin_catch(Assembler& code, Scaffold& scaffold) {
  const ExceptionState& state = scaffold.exceptions();
  write_get_exception_ptr(code, scaffold);
  end_flight(code, state);
  code.get(state.caught_depth).if_true([&] {
    code.get(state.caught_depth).get(state.caught);
    code.call(scaffold.import(private_import::exchange_caught, "pip")).op(Opcode::drop);
  });
  add_to(code, state.caught_depth, 1);
  code.get(Assembler::param(0)).set(state.caught);
}

void write_end_catch(Assembler& code, Scaffold& scaffold) {
  const ExceptionState& state = scaffold.exceptions();
  const LocalIndex object = code.add_word_local();
  code.get(state.caught).set(object);
  code.word(0).set(state.caught);
  add_to(code, state.caught_depth, -1);
  code.get(state.caught_depth).if_true([&] {
    code.get(state.caught_depth).word(0);
    code.call(scaffold.import(private_import::exchange_caught, "pip")).set(state.caught);
  });
  // Last, because it may run a destructor that has handlers of its own.
  if (const auto drop_reference = find_drop_reference(scaffold)) {
    code.get(object).call(*drop_reference);
  }
}

void write_current_primary_exception(Assembler& code, Scaffold& scaffold) {
  const LocalIndex object = caught_or_return_zero(code, scaffold.exceptions());
  take_reference(code, scaffold, object);
  code.get(object);
}

void write_current_exception_type(Assembler& code, Scaffold& scaffold) {
  const LocalIndex object = caught_or_return_zero(code, scaffold.exceptions());
  header(code.get(object)).load(thrown_header::type_info);
}

void write_uncaught_exceptions(Assembler& code, Scaffold& scaffold) {
  code.get(scaffold.exceptions().uncaught_count);
}

// A type's selector is the address of its type_info, as far as that fits.
void write_typeid_for(Assembler& code, Scaffold& /*scaffold*/) {
  code.get(Assembler::param(0)).low_half();
}

// The locals of a search for a clause.
struct Search {
  LocalIndex object;
  LocalIndex selector;
  // The address of the pointer that the handler gets.
  LocalIndex adjusted;
};

// Stores that pointer when no conversion applies: a thrown pointer is passed by value, anything
// else by address.
void store_unconverted(Assembler& code, const Search& search) {
  code.get(search.selector).load(type_name_word).load_byte();
  code.constant(pointer_mangling).op(Opcode::i32_eq).if_true([&] {
    code.get(search.adjusted).get(search.object).load(0).store(0);
  });
}

// Leaves the enclosing block if `clause` takes the exception, with the selector set for it.
void try_clause(Assembler& code, Scaffold& scaffold, LocalIndex clause, const Search& search) {
  constexpr rt::LabelDepth found{1};
  code.get(clause).on_words(Opcode::i32_eqz);
  code.get(clause).get(search.selector).on_words(Opcode::i32_eq);
  code.op(Opcode::i32_or).if_true([&] {
    store_unconverted(code, search);
    code.op(Opcode::br, found);
  });
  code.get(clause).get(search.selector).get(search.adjusted);
  code.call(scaffold.required_function({"__cxa_can_catch"}, "ippp"));
  code.if_true([&] { code.get(clause).set(search.selector).op(Opcode::br, found); });
}

void try_clauses(Assembler& code, Scaffold& scaffold, const Search& search) {
  header(code.get(search.object)).load(thrown_header::type_info).set(search.selector);
  code.get(search.adjusted).get(search.object).store(0);
  code.block([&] {
    for (uint32_t position = 0; position < code.type().params.size(); ++position) {
      try_clause(code, scaffold, Assembler::param(position), search);
    }
  });
}

// With threads the pointer is worked out on the C stack. The header gets it too, for an exception
// that drops out of ExceptionState::in_flight.
void search_clauses(Assembler& code, Scaffold& scaffold, const Search& search) {
  const std::optional<GlobalIndex>& own = scaffold.exceptions().in_flight.front().adjusted;
  const auto search_and_keep = [&] {
    try_clauses(code, scaffold, search);
    if (own) {
      code.get(search.adjusted).load(0).set(*own);
      header(code.get(search.object)).get(*own).store(thrown_header::adjusted_pointer);
    }
  };
  if (!own || !scaffold.stack_pointer()) {
    header(code.get(search.object)).advance(thrown_header::adjusted_pointer).set(search.adjusted);
    search_and_keep();
    return;
  }
  constexpr auto room = static_cast<int32_t>(stack_alignment);
  const GlobalIndex stack = scaffold.stack_pointer().value();
  code.get(stack).add_to_word(-room).op(Opcode::local_tee, search.adjusted).set(stack);
  search_and_keep();
  code.get(stack).add_to_word(room).set(stack);
}

constexpr auto exception_table = std::to_array<Substitute>({
    {"__cxa_throw", "vppp", write_throw},
    {"__cxa_rethrow", "v", write_rethrow},
    {"__cxa_rethrow_primary_exception", "vp", write_rethrow_primary},
    {"__resumeException", "vp", write_resume},
    {"__cxa_get_exception_ptr", "pp", write_get_exception_ptr},
    {"__cxa_begin_catch", "pp", write_begin_catch},
    {"__cxa_end_catch", "v", write_end_catch},
    {"__cxa_current_primary_exception", "p", write_current_primary_exception},
    {"__cxa_current_exception_type", "p", write_current_exception_type},
    {"__cxa_uncaught_exceptions", "i", write_uncaught_exceptions},
    {"llvm_eh_typeid_for", "ip", write_typeid_for},
});

}  // namespace

// Returns the object, with the selector as second result. That is the thrown type unless a clause
// takes the exception by conversion, and 0 for a mere cleanup. A null clause is `catch (...)`.
void write_find_matching_catch(Assembler& code, Scaffold& scaffold) {
  const Search search{code.add_word_local(), code.add_word_local(), code.add_word_local()};
  code.get(scaffold.exceptions().in_flight.front().object).set(search.object);
  if (!code.type().params.empty()) {
    code.get(search.object).is_nonzero().if_true([&] { search_clauses(code, scaffold, search); });
  }
  scaffold.set_second_result(code.get(search.selector).low_half());
  code.get(search.object);
}

std::span<const Substitute> exception_substitutes() {
  return exception_table;
}

void add_release_function(Scaffold& scaffold) {
  const auto drop_reference = find_drop_reference(scaffold);
  if (!drop_reference) {
    return;
  }
  const rt::FunctionIndex release =
      scaffold.helper(private_export::release, "vp", [&](Assembler& code) {
        end_flight(code, scaffold.exceptions());
        code.get(Assembler::param(0)).call(*drop_reference);
      });
  scaffold.editor().add_export(std::string{private_export::release}, rt::ExternalKind::function,
                               rt::raw(release));
}

void add_reset_function(Scaffold& scaffold) {
  const ExceptionState& state = scaffold.exceptions();
  const rt::FunctionIndex reset = scaffold.helper(private_export::reset, "v", [&](Assembler& code) {
    code.constant(0).set(state.uncaught_count).constant(0).set(state.caught_depth);
    code.word(0).set(state.caught);
  });
  scaffold.editor().add_export(std::string{private_export::reset}, rt::ExternalKind::function,
                               rt::raw(reset));
}

}  // namespace backstop::emscripten
