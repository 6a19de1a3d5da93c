// Both directions of the boundary between host and guest.
//
// Going out, whatever ends a host function becomes an Outcome, so that no C++ exception crosses a
// Wasm frame. Coming back, an Outcome becomes a Failure with the same cause.
#pragma once

#include <backstop/func.h>

#include <memory>

#include "api/store_state.h"
#include "runtime/module/type_registry.h"

namespace backstop::detail {

rt::FunctionInstance& add_host_function(StoreState& state, rt::TypeHandle type,
                                        std::unique_ptr<HostFunction> body);

// Must follow any run of guest code that did not return, before take_failure. May free `state`.
void note_failure(StoreState& state, rt::Outcome outcome);

// Makes `exception`, which belongs to the store, the pending one.
void make_pending(StoreState& state, const Exception& exception);

// What a call that was interrupted ends in. For the outermost call the request is withdrawn, and
// the failure of another thread, if that was its cause, takes the place of `trap`.
Failure conclude_interruption(StoreState& state, const Trap& trap);

}  // namespace backstop::detail
