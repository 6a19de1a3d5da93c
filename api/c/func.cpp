// Calls from the host.
#include <fmt/core.h>

#include <algorithm>

#include "api/c/trap.h"
#include "api/c/types.h"
#include "api/c/values.h"

namespace backstop::c {
namespace {

// The type is asked for only where a reference needs it, since that allocates.
std::vector<Value> import_args(const SharedStore& store, const Func& func,
                               std::span<const wasm_val_t> args) {
  const bool needs_type = std::ranges::any_of(args, reference_in);
  return import_values(store, args, needs_type ? func.type().params : std::vector<ValueType>{});
}

void export_results(const SharedStore& store, const Func& func, std::span<const Value> values,
                    std::span<wasm_val_t> room) {
  // Not before the call: a host that expects a trap need not make room.
  if (room.size() < values.size()) {
    throw UsageError{
        fmt::format("the function returned, but there is room for {} of its {} results",
                    room.size(), values.size())};
  }
  const auto is_number = [](const Value& value) { return value.kind() < ValueKind::v128; };
  if (std::ranges::all_of(values, is_number)) {
    std::ranges::transform(values, room.begin(),
                           [&](const Value& value) { return export_value(store, value, {}); });
    return;
  }
  // Either all of them reach the host or none does.
  const ValueList exported = export_values(store, values, func.type().results);
  std::ranges::transform(exported.elements(), room.begin(),
                         [](wasm_val_t& value) { return std::exchange(value, {}); });
}

}  // namespace

extern "C" {

wasm_trap_t* wasm_func_call(const wasm_func_t* func, const wasm_val_vec_t* args,
                            wasm_val_vec_t* results) {
  return trapping(store_of_reference(func), [&](const SharedStore& store) -> wasm_trap_t* {
    const Func callee = object_at<Func>(func);
    const std::span<wasm_val_t> room = elements_of(results);
    auto result = callee.try_call(import_args(store, callee, elements_of(args)));
    if (!result) {
      return report_failure(store, result.failure());
    }
    export_results(store, callee, std::move(result).value(), room);
    return nullptr;
  });
}

wasm_functype_t* wasm_func_type(const wasm_func_t* func) {
  return guarded([&] { return publish_type<wasm_functype_t>(object_at<Func>(func).type()); });
}

size_t wasm_func_param_arity(const wasm_func_t* func) {
  return guarded([&] { return object_at<Func>(func).type().params.size(); });
}

size_t wasm_func_result_arity(const wasm_func_t* func) {
  return guarded([&] { return object_at<Func>(func).type().results.size(); });
}

}  // extern "C"

}  // namespace backstop::c
