// For a host that runs the script which emcc wrote. Without Wasm exceptions, each call in a `try`
// or after a `setjmp` goes through an import such as `invoke_vi`, which takes a table index and
// that function's arguments. A module can be made to do the usual part of such a call itself:
//
//   if there is a recovery function, and the table's entry has the right type:
//     saved = the stack pointer
//     try { return entry(arguments) }
//     catch (the tag of longjmp) { recovery(null, saved) }
//     catch (exception) { recovery(exception, saved) }
//     return 0
//   return the import(index, arguments)
//
// The table and the stack pointer are guesses. The host gives a recovery function only once it
// knows that the import would use the same ones.
#pragma once

#include <backstop/global.h>
#include <backstop/instance.h>
#include <backstop/module.h>
#include <backstop/table.h>

#include <cstddef>
#include <optional>
#include <span>

namespace backstop {

/// A module with the imports and exports of `module`, which does this for the imports at
/// `positions`. It has further exports, and one more import at the end: the tag of `longjmp`, which
/// has no payload. An import that cannot be such a call is left as it is. With no table or no stack
/// pointer, the result is `module` itself, without those additions.
Module with_inline_invokes(const Module& module, std::span<const std::size_t> positions);

struct InlineInvoke {
  Table table;
  Global stack_pointer;
  /// A mutable `funcref`, null at first, for a function with `(param exnref i32)` and no result.
  /// That throws the exception again unless it is to stop here.
  Global recovery;
};

/// Nothing unless `instance` is of such a module, and does this for the import at `position`.
std::optional<InlineInvoke> find_inline_invoke(const Instance& instance, std::size_t position);

}  // namespace backstop
