#include "api/c/trap.h"

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "api/c/vectors.h"

namespace backstop::c {
namespace {

// Kinds are only ever added at the end.
static_assert(TrapKind{BACKSTOP_TRAP_UNREACHABLE} == TrapKind::unreachable &&
              TrapKind{BACKSTOP_TRAP_INTEGER_DIVIDE_BY_ZERO} == TrapKind::integer_divide_by_zero &&
              TrapKind{BACKSTOP_TRAP_HOST} == TrapKind::host &&
              TrapKind{BACKSTOP_TRAP_OUT_OF_FUEL} == TrapKind::out_of_fuel);

// It is made when the library is loaded, while there is memory, and is never destroyed.
alignas(wasm_ref_t) std::array<std::byte, sizeof(wasm_ref_t)> spare_storage;
wasm_ref_t* const spare =
    std::construct_at(reinterpret_cast<wasm_ref_t*>(&spare_storage),
                      wasm_ref_t{nullptr, make_failed(Trap{TrapKind::out_of_memory})});

// For a failure that the host has asked for, and that no guest has seen.
template <typename Make>
wasm_trap_t* new_failure(const wasm_store_t* store, const Make& make) {
  return trapping(store_if_any(store), [&](const SharedStore& record) {
    return publish<wasm_trap_t>(record, make_failed(make()));
  });
}

}  // namespace

Failed make_failed(const Failure& failure) {
  if (const Exception* exception = failure.exception()) {
    return {failure, Ref{*exception}, nullptr};
  }
  return {failure, {}, std::make_shared<HostInfo>()};
}

std::string message_of(const Failure& failure) {
  if (const Trap* trap = failure.trap()) {
    return trap->what();
  }
  if (const Exception* exception = failure.exception()) {
    return exception->what();
  }
  return failure.message();
}

wasm_trap_t* spare_trap() noexcept {
  return reinterpret_cast<wasm_trap_t*>(spare);
}

wasm_trap_t* report_failure(const SharedStore& store, const Failure& failure) noexcept {
  wasm_trap_t* const trap = guarded([&] {
    const std::string message = message_of(failure);
    record_error(message);
    Failed failed = make_failed(failure);
    if (store != nullptr && failed.box.is_null()) {
      if (std::shared_ptr<HostInfo> info = store->receive_trap(message)) {
        failed.info = std::move(info);
      }
    }
    return publish<wasm_trap_t>(store, failed);
  });
  return trap == nullptr ? spare_trap() : trap;
}

wasm_trap_t* report_current_failure(const SharedStore& store) noexcept {
  return report_failure(store, Failure::current());
}

SharedStore store_if_any(const wasm_store_t* store) noexcept {
  return store == nullptr ? nullptr : store->record;
}

SharedStore store_of_reference(const void* handle) noexcept {
  return handle == nullptr ? nullptr : static_cast<const wasm_ref_t*>(handle)->store;
}

const Failure& failure_at(const wasm_trap_t* trap) {
  return object_at<Failed>(trap).failure;
}

const Exception& exception_at(const wasm_trap_t* trap) {
  const Exception* exception = failure_at(trap).exception();
  if (exception == nullptr) {
    throw UsageError{"the trap is not an exception"};
  }
  return *exception;
}

extern "C" {

wasm_trap_t* wasm_trap_new(wasm_store_t* store, const wasm_message_t* message) {
  return new_failure(store, [&] {
    // Many hosts leave out the zero.
    const std::string_view text = text_of(message);
    return Trap{std::string{text.substr(0, text.find('\0'))}};
  });
}

wasm_trap_t* backstop_trap_new(wasm_store_t* store, backstop_trap_kind_t kind) {
  return new_failure(store, [&] {
    if (kind > BACKSTOP_TRAP_OUT_OF_FUEL) {
      refuse_number("kind of trap", kind);
    }
    return Trap{TrapKind{kind}};
  });
}

wasm_trap_t* backstop_exit_new(wasm_store_t* store, int status) {
  return new_failure(store, [&] { return Exit{status}; });
}

void wasm_trap_message(const wasm_trap_t* trap, wasm_message_t* out) {
  deliver(out, [&] { return make_message(message_of(failure_at(trap))); });
}

backstop_cause_t backstop_trap_cause(const wasm_trap_t* trap) {
  return guarded_kind([&] {
    const Failure& failure = failure_at(trap);
    if (failure.trap() != nullptr) {
      return BACKSTOP_CAUSE_TRAP;
    }
    if (failure.exception() != nullptr) {
      return BACKSTOP_CAUSE_EXCEPTION;
    }
    return failure.exit() != nullptr ? BACKSTOP_CAUSE_EXIT : BACKSTOP_CAUSE_ERROR;
  });
}

backstop_trap_kind_t backstop_trap_kind(const wasm_trap_t* trap) {
  return guarded_kind([&] {
    const Trap* cause = failure_at(trap).trap();
    return cause == nullptr ? TrapKind{BACKSTOP_NO_KIND} : cause->kind();
  });
}

bool backstop_trap_exit_status(const wasm_trap_t* trap, int* out) {
  return guarded([&] {
    const Exit* exit = failure_at(trap).exit();
    if (exit != nullptr) {
      required(out, "pointer to the status") = exit->status();
    }
    return exit != nullptr;
  });
}

}  // extern "C"

}  // namespace backstop::c
