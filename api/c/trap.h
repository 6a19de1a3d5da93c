// A wasm_trap_t is a Failure of any kind: a trap, an exception, an exit or an error.
//
// Where a function returns a trap, null means success. So making one must never fail.
#pragma once

#include <string>

#include "api/c/reference.h"

namespace backstop::c {

Failed make_failed(const Failure& failure);

// Where it can, this avoids the C++ throw that Failure::message makes.
std::string message_of(const Failure& failure);

// The trap for when there is no memory to make another. Deleting it does nothing.
wasm_trap_t* spare_trap() noexcept;

// For a call that has failed. These two also record the error.
wasm_trap_t* report_failure(const SharedStore& store, const Failure& failure) noexcept;
// Call it in a `catch` block.
wasm_trap_t* report_current_failure(const SharedStore& store) noexcept;

// The trap that `action` returns, which may be null, or else what it throws. `store` is a copy,
// since the action may run a callback that deletes the handle which it came from.
template <typename Action>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
wasm_trap_t* trapping(const SharedStore store, const Action& action) noexcept {
  try {
    return action(store);
  } catch (...) {
    return report_current_failure(store);
  }
}

// The store of a handle that has not been checked yet. Null if it has none, or is null.
SharedStore store_if_any(const wasm_store_t* store) noexcept;
SharedStore store_of_reference(const void* handle) noexcept;

// These two throw UsageError.
const Failure& failure_at(const wasm_trap_t* trap);
const Exception& exception_at(const wasm_trap_t* trap);

}  // namespace backstop::c
