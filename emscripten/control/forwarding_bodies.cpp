// Bodies that only pass a call on: with its 64-bit integers joined, or to a library.

#include <array>
#include <utility>
#include <vector>

#include "emscripten/control/bodies.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

using rt::Opcode;

constexpr int64_t half_bits = 32;

// Pushes the parameters from `position` on, and returns the type of a function that takes them.
rt::TypeIndex join_arguments(Assembler& code, Scaffold& scaffold, std::string_view whole,
                             uint32_t position) {
  std::vector<rt::ValueType> types;
  for (const char letter : whole.substr(1)) {
    types.push_back(letter == 'j' ? rt::i64_type : code.type().params[position]);
    code.get(Assembler::param(position++));
    if (letter == 'j') {
      code.op(Opcode::i64_extend_i32_u)
          .get(Assembler::param(position++))
          .op(Opcode::i64_extend_i32_u);
      code.constant_64(half_bits).op(Opcode::i64_shl).op(Opcode::i64_or);
    }
  }
  if (whole.starts_with('j')) {
    return scaffold.editor().add_type(types, std::array{rt::i64_type});
  }
  return scaffold.editor().add_type(types, code.type().results);
}

void split_result(Assembler& code, Scaffold& scaffold, std::string_view whole) {
  if (!whole.starts_with('j')) {
    return;
  }
  const rt::LocalIndex result = code.add_local(rt::Representation::i64);
  code.op(Opcode::local_tee, result).constant_64(half_bits).op(Opcode::i64_shr_u);
  scaffold.set_second_result(code.op(Opcode::i32_wrap_i64));
  code.get(result).op(Opcode::i32_wrap_i64);
}

}  // namespace

std::string in_halves(std::string_view whole) {
  std::string signature{whole.starts_with('j') ? "i" : whole.substr(0, 1)};
  for (const char letter : whole.substr(1)) {
    signature += letter == 'j' ? "ii" : std::string{letter};
  }
  return signature;
}

BodyWriter halves_writer(const rt::Import& import, std::string whole) {
  return [import, whole = std::move(whole)](Assembler& code, Scaffold& scaffold) {
    const rt::TypeIndex type = join_arguments(code, scaffold, whole, 0);
    code.call(scaffold.editor().add_function_import(std::string{import.module},
                                                    std::string{import.name}, type));
    split_result(code, scaffold, whole);
  };
}

void call_entry_in_halves(Assembler& code, Scaffold& scaffold, std::string_view whole) {
  const rt::TypeIndex type = join_arguments(code, scaffold, whole, 1);
  code.get(Assembler::param(0)).op(Opcode::call_indirect, type, rt::TableIndex{0});
  split_result(code, scaffold, whole);
  code.op(Opcode::return_);
}

BodyWriter late_call_writer(const rt::Import& import) {
  return [import](Assembler& code, Scaffold& scaffold) {
    const rt::GlobalIndex callee = scaffold.editor().add_global_import(
        std::string{private_import::late_module}, std::string{import.name}, rt::funcref_type);
    try_call_reference(code, scaffold, 0, [&] { code.get(callee); });
    code.get_params(0).call(scaffold.import_like(code, import.module, import.name));
  };
}

void try_call_reference(Assembler& code, Scaffold& scaffold, uint32_t first_argument,
                        const Assembler::Block& push_reference) {
  const std::span params = code.type().params;
  const rt::TypeIndex callee =
      scaffold.editor().add_type(params.subspan(first_argument), code.type().results);
  code.block(scaffold.editor().add_type({}, std::array{rt::funcref_type}), [&] {
    code.get_params(first_argument);
    push_reference();
    code.require_function_type(callee, rt::LabelDepth{0});
    code.op(Opcode::call_ref, callee).op(Opcode::return_);
  });
  code.op(Opcode::drop);
}

}  // namespace backstop::emscripten
