// Writes the binary form of one function body. It checks nothing: the module editor validates.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "runtime/module/binary_writer.h"
#include "runtime/module/indices.h"
#include "runtime/module/module.h"
#include "runtime/module/opcode.h"
#include "runtime/module/types.h"

namespace backstop::emscripten {

// A clause of `try_table`. Its label counts from outside the `try_table`.
struct CatchClause {
  enum class Kind : uint8_t { catch_ = 0, catch_ref = 1, catch_all_ref = 3 };

  Kind kind;
  rt::TagIndex tag{};  // Unless it catches all.
  rt::LabelDepth label{};
};

// Memory instructions use memory 0. A *word* is an integer as wide as its addresses, and is all
// that is loaded and stored. Offsets count words.
class Assembler {
 public:
  using Block = std::function<void()>;

  Assembler(const rt::Module& module, const rt::DefinedType& type);

  const rt::DefinedType& type() const { return type_; }
  static rt::LocalIndex param(uint32_t position) { return rt::LocalIndex{position}; }
  rt::LocalIndex add_local(rt::Representation number);
  rt::LocalIndex add_i32_local() { return add_local(rt::Representation::i32); }
  rt::LocalIndex add_word_local();

  // An instruction whose immediates, if any, are indices.
  template <typename... Indices>
  requires(std::is_enum_v<Indices>&&...) Assembler& op(rt::Opcode opcode, Indices... indices) {
    rt::write_opcode(code_, opcode);
    (rt::write_unsigned(code_, rt::raw(indices)), ...);
    return *this;
  }

  Assembler& get(rt::LocalIndex local) { return op(rt::Opcode::local_get, local); }
  Assembler& set(rt::LocalIndex local) { return op(rt::Opcode::local_set, local); }
  Assembler& get(rt::GlobalIndex global) { return op(rt::Opcode::global_get, global); }
  Assembler& set(rt::GlobalIndex global) { return op(rt::Opcode::global_set, global); }
  Assembler& call(rt::FunctionIndex function) { return op(rt::Opcode::call, function); }
  Assembler& constant(int32_t value);
  Assembler& constant_64(int64_t value);
  Assembler& add(int32_t value) { return constant(value).op(rt::Opcode::i32_add); }
  // The zero of a number or vector type.
  Assembler& zero(rt::ValueType type);

  Assembler& word(int32_t value) { return is_wide_ ? constant_64(value) : constant(value); }
  // The form of an i32 instruction that works on words.
  Assembler& on_words(rt::Opcode narrow);
  Assembler& add_to_word(int32_t value) { return word(value).on_words(rt::Opcode::i32_add); }
  // Moves an address by so many words.
  Assembler& advance(int32_t words) { return add_to_word(words * word_size()); }
  // These two turn a word into an i32.
  Assembler& is_nonzero();
  Assembler& low_half() { return is_wide_ ? op(rt::Opcode::i32_wrap_i64) : *this; }

  Assembler& load(uint32_t offset) { return access(rt::Opcode::i32_load, offset); }
  Assembler& load_byte() { return access(rt::Opcode::i32_load8_u, 0); }
  Assembler& store(uint32_t offset) { return access(rt::Opcode::i32_store, offset); }
  // Pops an address and an amount, adds that to the word there, and gives the old one.
  Assembler& fetch_and_add(uint32_t offset) {
    return access(rt::Opcode::i32_atomic_rmw_add, offset);
  }

  Assembler& null(rt::AbstractType type);
  // Pushes the parameters from that position on.
  Assembler& get_params(uint32_t first);
  // Leaves the block at `label` with the funcref on the stack, unless that is a function of `type`.
  Assembler& require_function_type(rt::TypeIndex type, rt::LabelDepth label);
  // The same, but it traps.
  Assembler& cast_function(rt::TypeIndex type);

  // Each of these encloses what `body` writes.
  Assembler& block(const Block& body);
  Assembler& block(rt::TypeIndex type, const Block& body);
  Assembler& if_true(const Block& body);
  Assembler& try_table(std::span<const CatchClause> clauses, const Block& body);

  // The local declarations, the code and the closing `end`.
  std::vector<uint8_t> finish() const;

 private:
  int32_t word_size() const { return is_wide_ ? sizeof(uint64_t) : sizeof(uint32_t); }
  rt::Opcode for_words(rt::Opcode narrow) const;
  Assembler& access(rt::Opcode narrow, uint32_t offset);
  Assembler& enclose(const Block& body);

  const rt::DefinedType& type_;
  bool is_wide_;
  std::vector<rt::Representation> locals_;
  std::vector<uint8_t> code_;
};

}  // namespace backstop::emscripten
