// The frames of a trap.
#include <algorithm>
#include <optional>

#include "api/c/trap.h"
#include "api/c/vectors.h"
#include "api/frame_sources.h"
#include "api/store_state.h"

struct wasm_frame_t {
  backstop::Frame frame;
  size_t func_offset = 0;
  // Mutable, since wasm.h lends it as such from a const frame.
  mutable std::optional<wasm_ref_t> instance = std::nullopt;
};

namespace backstop::c {
namespace {

// Nothing unless `store` owns it: a frame may be that of another store, or of a guest's thread.
std::optional<wasm_ref_t> instance_in(const SharedStore& store, const rt::Instance* instance) {
  if (store == nullptr || !store->is_open()) {
    return std::nullopt;
  }
  detail::StoreState& state = detail::state_of(store->store());
  const detail::Turn turn{state.id()};
  const std::span<rt::Instance* const> owned = state.runtime().instances();
  if (std::find(owned.rbegin(), owned.rend(), instance) == owned.rend()) {
    return std::nullopt;
  }
  return wasm_ref_t{store, state.wrap<Instance>(instance)};
}

wasm_frame_t* new_frame(const wasm_trap_t* trap, const Backtrace& backtrace, size_t position) {
  const Frame& frame = backtrace.frames[position];
  if (backtrace.sources == nullptr ||
      backtrace.sources->origins.size() != backtrace.frames.size()) {
    return new wasm_frame_t{frame};
  }
  const auto [instance, function_offset] = backtrace.sources->origins[position];
  return new wasm_frame_t{frame, frame.offset - function_offset,
                          instance_in(store_of_reference(trap), instance)};
}

Backtrace backtrace_at(const wasm_trap_t* trap) {
  const Failure& failure = failure_at(trap);
  if (const Exception* exception = failure.exception()) {
    return exception->backtrace();
  }
  return failure.trap() == nullptr ? Backtrace{} : failure.trap()->backtrace();
}

}  // namespace

extern "C" {

wasm_frame_t* wasm_trap_origin(const wasm_trap_t* trap) {
  return guarded([&] {
    const Backtrace backtrace = backtrace_at(trap);
    return backtrace.frames.empty() ? nullptr : new_frame(trap, backtrace, 0);
  });
}

void wasm_trap_trace(const wasm_trap_t* trap, wasm_frame_vec_t* out) {
  deliver(out, [&] {
    const Backtrace backtrace = backtrace_at(trap);
    size_t position = 0;
    return vector_from<wasm_frame_vec_t>(backtrace.frames, [&](const Frame& /*frame*/) {
      return new_frame(trap, backtrace, position++);
    });
  });
}

wasm_frame_t* wasm_frame_copy(const wasm_frame_t* frame) {
  return guarded([&] { return new wasm_frame_t{required(frame, "frame")}; });
}

void wasm_frame_delete(wasm_frame_t* frame) {
  delete frame;
}

wasm_instance_t* wasm_frame_instance(const wasm_frame_t* frame) {
  return guarded([&] {
    std::optional<wasm_ref_t>& instance = required(frame, "frame").instance;
    return instance ? wasm_ref_as_instance(&*instance) : nullptr;
  });
}

uint32_t wasm_frame_func_index(const wasm_frame_t* frame) {
  return guarded([&] { return required(frame, "frame").frame.function_index; });
}

size_t wasm_frame_func_offset(const wasm_frame_t* frame) {
  return guarded([&] { return required(frame, "frame").func_offset; });
}

size_t wasm_frame_module_offset(const wasm_frame_t* frame) {
  return guarded([&] { return required(frame, "frame").frame.offset; });
}

const char* backstop_frame_func_name(const wasm_frame_t* frame) {
  return guarded([&] { return required(frame, "frame").frame.function_name.c_str(); });
}

}  // extern "C"

}  // namespace backstop::c
