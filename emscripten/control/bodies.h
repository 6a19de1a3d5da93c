// The substitute bodies, by family. A writer may assume the signature that it is listed with.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emscripten/control/assembler.h"
#include "emscripten/control/scaffold.h"

namespace backstop::emscripten {

using BodyWriter = std::function<void(Assembler& code, Scaffold& scaffold)>;

struct Substitute {
  std::string_view name;
  // A body that suits only a 32-bit memory spells its pointers i.
  std::string_view signature;
  void (*write)(Assembler& code, Scaffold& scaffold);
};

inline constexpr rt::TableIndex function_table{0};

// invoke_*, which takes a table index and then that function's arguments.
BodyWriter invoke_writer(std::string_view name);
bool has_type_of_invoke(const rt::Module& module, const rt::DefinedType& type);

// Returns the results of the table entry that the first parameter names, called with the others.
// Falls through if there is none, or it has another type.
void try_call_table_entry(Assembler& code, Scaffold& scaffold);

// An import whose 64-bit integers are passed in halves, as they were before JavaScript had BigInt.
// It calls an import of the same name with the `whole` signature.
BodyWriter halves_writer(const rt::Import& import, std::string whole);
// The signature that `whole` has then. The high half of a result is the second result.
std::string in_halves(std::string_view whole);

// Returns the results of the table entry that the first parameter names, which has that signature.
void call_entry_in_halves(Assembler& code, Scaffold& scaffold, std::string_view whole);

// An import that a library may define later. Until one does, it calls an import of the same name.
BodyWriter late_call_writer(const rt::Import& import);

// Returns the results of the funcref that `push_reference` gives, called with the parameters from
// `first_argument` on. Falls through if that is null or has another type, or if `push_reference`
// branches to its label with one.
void try_call_reference(Assembler& code, Scaffold& scaffold, uint32_t first_argument,
                        const Assembler::Block& push_reference);

// __cxa_find_matching_catch_N, which takes the type of each catch clause.
void write_find_matching_catch(Assembler& code, Scaffold& scaffold);

// Throwing and longjmp in the other forms that have imports, and small helpers.
std::span<const Substitute> control_substitutes();

// The rest of __cxa_*.
std::span<const Substitute> exception_substitutes();

// Allocating, counting and freeing thrown objects, which early releases leave to the host.
std::span<const Substitute> thrown_object_substitutes();

// Adds a reference to a thrown object.
void take_reference(Assembler& code, const Scaffold& scaffold, rt::LocalIndex object);
// The function that drops one, if there is a way to free the object.
std::optional<rt::FunctionIndex> find_drop_reference(Scaffold& scaffold);
// Turns the address of a thrown object, on the stack, into that of its header.
Assembler& header(Assembler& code);

// Exports private_export::release, if the module has the means to free a thrown object.
void add_release_function(Scaffold& scaffold);
// Exports private_export::reset.
void add_reset_function(Scaffold& scaffold);

}  // namespace backstop::emscripten
