// Tags, and the traps that are exceptions.
#include "api/c/trap.h"
#include "api/c/types.h"
#include "api/c/values.h"

namespace backstop::c {

extern "C" {

wasm_extern_t* backstop_tag_new(wasm_store_t* store, const wasm_externtype_t* type) {
  return guarded([&] {
    const SharedStore record = record_of(store);
    return publish<wasm_extern_t>(record, AnyTag{record->store(), type_at<TagType>(type)});
  });
}

wasm_trap_t* backstop_exception_new(const wasm_extern_t* tag, const wasm_val_vec_t* payload) {
  return trapping(store_of_reference(tag), [&](const SharedStore& store) {
    const AnyTag thrown = object_at<AnyTag>(tag);
    const std::vector<Value> values =
        import_values(store, elements_of(payload), thrown.type().params);
    return publish<wasm_trap_t>(store, make_failed(thrown.make_exception(values)));
  });
}

bool backstop_exception_matches(const wasm_trap_t* trap, const wasm_extern_t* tag) {
  return guarded([&] {
    const auto& wanted = object_at<AnyTag>(tag);
    const Exception* exception = trap == nullptr ? nullptr : failure_at(trap).exception();
    return exception != nullptr && exception->tag() == wanted;
  });
}

wasm_extern_t* backstop_exception_tag(const wasm_trap_t* trap) {
  return guarded(
      [&] { return publish<wasm_extern_t>(store_of_reference(trap), exception_at(trap).tag()); });
}

bool backstop_exception_payload(const wasm_trap_t* trap, wasm_val_vec_t* out) {
  return deliver(out, [&] {
    const Exception& exception = exception_at(trap);
    return export_values(store_of_reference(trap), exception.payload(),
                         exception.tag().type().params);
  });
}

}  // extern "C"

}  // namespace backstop::c
