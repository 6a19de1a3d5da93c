// Names, signatures and layouts that the parts of this host share, and lookups by them.
//
// A signature is spelt as Emscripten does: the result, then the parameters, with v for none, i for
// i32, j for i64, f for f32 and d for f64. Modules are untrusted, so nothing is taken by name
// alone.
#pragma once

#include <backstop/error.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/module/module.h"

namespace backstop::emscripten {

inline constexpr std::string_view env_module = "env";
inline constexpr std::string_view wasi_module = "wasi_snapshot_preview1";

inline constexpr uint64_t stack_alignment = 16;

// The message of a trap begins with this when the guest has ended itself abnormally.
inline constexpr std::string_view abort_prefix = "aborted";
Trap aborted(std::string_view cause);

// The tags of Wasm exceptions, as LLVM names them.
inline constexpr std::string_view cpp_tag_name = "__cpp_exception";
inline constexpr std::string_view longjmp_tag_name = "__c_longjmp";

// What substitute bodies add to a module's imports.
namespace private_import {
inline constexpr std::string_view module = "backstop";
// (depth, object): keeps an enclosing handler's exception, and returns the one kept there before.
inline constexpr std::string_view exchange_caught = "exchange_caught";
inline constexpr std::string_view rethrow_nothing = "rethrow_nothing";
// (index, arguments...): calls a table entry of any type, as JavaScript would.
inline constexpr std::string_view call_leniently = "call_leniently";
// The module of the funcref globals through which calls reach a library that is loaded later.
inline constexpr std::string_view late_module = "backstop.late";
}  // namespace private_import

// What they add to its exports.
namespace private_export {
inline constexpr std::string_view cpp_tag = "backstop.cpp_exception";
inline constexpr std::string_view longjmp_tag = "backstop.longjmp";
inline constexpr std::string_view caught = "backstop.caught";
inline constexpr std::string_view release = "backstop.release";
// Forgets all exceptions, for an instance whose thread has ended in the middle of one.
inline constexpr std::string_view reset = "backstop.reset";
// Those of <backstop/inline_invokes.h>. The last is followed by the position of an import.
inline constexpr std::string_view table = "backstop.table";
inline constexpr std::string_view stack_pointer = "backstop.stack_pointer";
inline constexpr std::string_view recovery = "backstop.recovery";
}  // namespace private_export

// With -fexceptions, this precedes a thrown object. It is counted in words, which are as wide as
// the guest's pointers.
namespace thrown_header {
inline constexpr uint32_t reference_count = 0;
inline constexpr uint32_t type_info = 1;
inline constexpr uint32_t destructor = 2;
// Its first two bytes are flags. In the rest, this host counts how often it has been thrown again.
inline constexpr uint32_t rethrows = 3;
inline constexpr int32_t one_rethrow = 1 << 16;
inline constexpr uint32_t adjusted_pointer = 4;
inline constexpr uint32_t size = 6;
}  // namespace thrown_header

// The word of a std::type_info that points to its mangled name.
inline constexpr uint32_t type_name_word = 1;

// With Wasm exceptions, a jmp_buf holds the payload of its own longjmp. In words, too.
namespace jump_buffer {
inline constexpr uint32_t owner = 0;
inline constexpr uint32_t label = 1;
inline constexpr uint32_t target = 2;
inline constexpr uint32_t value = 3;
}  // namespace jump_buffer

// Anything that has no letter is spelt '?'.
std::string signature_of(const rt::DefinedType& type);

// Empty unless `import` is a function.
std::string signature_of(const rt::Module& module, const rt::Import& import);

// `signature` with each p, for a pointer, replaced by the module's i or j.
std::string with_pointers(const rt::Module& module, std::string_view signature);

// The first of `names` that is exported as a function with that signature, which may use p.
std::optional<rt::FunctionIndex> find_function(const rt::Module& module,
                                               std::initializer_list<std::string_view> names,
                                               std::string_view signature);

// `main`, with no parameters, with argc and argv, or with those and envp.
std::optional<rt::FunctionIndex> find_main(const rt::Module& module);
// With -sPROXY_TO_PTHREAD, what starts a thread that runs `main`. It takes argc and argv.
std::optional<rt::FunctionIndex> find_proxy_main(const rt::Module& module);
// Whether it has either.
bool has_main(const rt::Module& module);

// The tag that an export, an import or the name section calls `name`.
std::optional<rt::TagIndex> find_tag(const rt::Module& module, std::string_view name);

// `patterns` are separated by spaces. Each is a name or, with a final *, the beginning of one.
bool matches(std::string_view patterns, std::string_view name);
// Whether the name of any import from `env` matches.
bool imports_any(const rt::Module& module, std::string_view patterns);

// The section of a module that takes part in dynamic linking, or null.
const rt::CustomSection* find_dylink_section(const rt::Module& module);

// Whether table 0 exists, and holds functions under indices as wide as its pointers.
bool has_function_table(const rt::Module& module);

// Whether memory 0 exists and has addresses of that width.
bool is_wasm32(const rt::Module& module);
bool is_wasm64(const rt::Module& module);

}  // namespace backstop::emscripten
