// The life of a thrown object, in JavaScript-style C++ exceptions.
//
// Since the middle of the 3.1 releases the module allocates, counts and frees it. Before that the
// host did, and the module never looked at its header. So here that header is the later one too.

#include <array>

#include "emscripten/control/bodies.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

using rt::LocalIndex;
using rt::Opcode;

constexpr LocalIndex argument{0};

void write_allocate(Assembler& code, Scaffold& scaffold) {
  code.get(Assembler::param(0)).advance(thrown_header::size);
  code.call(scaffold.required_function({"malloc"}, "pp")).advance(thrown_header::size);
}

// A program that never catches does not export the means.
void write_free(Assembler& code, Scaffold& scaffold) {
  if (const auto free_exception = scaffold.find_function({"__cxa_free_exception"}, "vp")) {
    code.get(argument).call(*free_exception);
  } else if (const auto free = scaffold.find_function({"free"}, "vp")) {
    header(code.get(argument)).call(*free);
  }
}

// Gives the new count. A std::exception_ptr may have taken the object to other threads.
void add_references(Assembler& code, const Scaffold& scaffold, LocalIndex object, int32_t amount) {
  if (scaffold.original().has_shared_memory()) {
    header(code.get(object)).word(amount).fetch_and_add(thrown_header::reference_count);
    code.add_to_word(amount);
    return;
  }
  const LocalIndex count = code.add_word_local();
  header(code.get(object));
  header(code.get(object)).load(thrown_header::reference_count).add_to_word(amount);
  code.op(Opcode::local_tee, count).store(thrown_header::reference_count).get(count);
}

void write_increment(Assembler& code, Scaffold& scaffold) {
  code.get(argument).is_nonzero().if_true([&] { take_reference(code, scaffold, argument); });
}

void destroy(Assembler& code, Scaffold& scaffold) {
  if (!has_function_table(scaffold.original())) {
    return;
  }
  const std::array pointer{scaffold.word_type()};
  const rt::TypeIndex destructor_type = scaffold.editor().add_type(pointer, pointer);
  header(code.get(argument)).load(thrown_header::destructor).is_nonzero().if_true([&] {
    header(code.get(argument).get(argument)).load(thrown_header::destructor);
    code.op(Opcode::call_indirect, destructor_type, rt::TableIndex{0}).op(Opcode::drop);
  });
}

void write_decrement(Assembler& code, Scaffold& scaffold) {
  code.get(argument).is_nonzero().if_true([&] {
    add_references(code, scaffold, argument, -1);
    code.on_words(Opcode::i32_eqz).if_true([&] {
      destroy(code, scaffold);
      write_free(code, scaffold);
    });
  });
}

constexpr std::string_view decrement_name = "__cxa_decrement_exception_refcount";

constexpr auto thrown_object_table = std::to_array<Substitute>({
    {"__cxa_allocate_exception", "pp", write_allocate},
    {"__cxa_free_exception", "vp", write_free},
    {"__cxa_increment_exception_refcount", "vp", write_increment},
    {decrement_name, "vp", write_decrement},
});

}  // namespace

Assembler& header(Assembler& code) {
  return code.advance(-static_cast<int32_t>(thrown_header::size));
}

void take_reference(Assembler& code, const Scaffold& scaffold, LocalIndex object) {
  add_references(code, scaffold, object, 1);
  code.op(Opcode::drop);
}

std::optional<rt::FunctionIndex> find_drop_reference(Scaffold& scaffold) {
  if (const auto own = scaffold.find_function({decrement_name}, "vp")) {
    return own;
  }
  if (!scaffold.find_function({"__cxa_free_exception", "free"}, "vp")) {
    return std::nullopt;
  }
  return scaffold.helper(decrement_name, "vp",
                         [&](Assembler& code) { write_decrement(code, scaffold); });
}

std::span<const Substitute> thrown_object_substitutes() {
  return thrown_object_table;
}

}  // namespace backstop::emscripten
