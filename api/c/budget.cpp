// Fuel, deadlines and interruption.
#include <backstop/budget.h>

#include <algorithm>
#include <chrono>

#include "api/c/store.h"

struct backstop_deadline_t {
  backstop::Deadline deadline;
};

struct backstop_interrupter_t {
  backstop::Interrupter interrupter;
};

namespace backstop::c {

extern "C" {

bool backstop_store_set_fuel(wasm_store_t* store, uint64_t fuel) {
  return succeeds([&] { set_fuel(store_at(store), fuel); });
}

uint64_t backstop_store_fuel_left(const wasm_store_t* store) {
  return guarded([&] { return fuel_left(store_at(store)); });
}

backstop_deadline_t* backstop_deadline_new(wasm_store_t* store, uint64_t nanoseconds) {
  const std::chrono::nanoseconds duration{std::min<uint64_t>(nanoseconds, INT64_MAX)};
  return guarded([&] { return new backstop_deadline_t{{store_at(store), duration}}; });
}

bool backstop_deadline_has_passed(const backstop_deadline_t* deadline) {
  return guarded([&] { return required(deadline, "deadline").deadline.has_passed(); });
}

void backstop_deadline_delete(backstop_deadline_t* deadline) {
  delete deadline;
}

backstop_interrupter_t* backstop_interrupter_new(wasm_store_t* store) {
  return guarded([&] { return new backstop_interrupter_t{store_at(store).interrupter()}; });
}

bool backstop_interrupter_interrupt(const backstop_interrupter_t* interrupter) {
  return succeeds([&] { required(interrupter, "interrupter").interrupter.interrupt(); });
}

bool backstop_interrupter_cancel(const backstop_interrupter_t* interrupter) {
  return succeeds([&] { required(interrupter, "interrupter").interrupter.cancel(); });
}

void backstop_interrupter_delete(backstop_interrupter_t* interrupter) {
  delete interrupter;
}

bool backstop_store_interrupted(const wasm_store_t* store) {
  return guarded([&] { return store_at(store).interrupted(); });
}

}  // extern "C"

}  // namespace backstop::c
