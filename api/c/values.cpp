#include "api/c/values.h"

#include <any>
#include <string>

#include "api/c/trap.h"
#include "api/c/types.h"

namespace backstop::c {
namespace {

// The C++ API reports a wrong number of values, so any type will do past the end.
ValueType type_or_any(std::span<const ValueType> types, size_t index) {
  return index < types.size() ? types[index] : ValueType::anyref;
}

[[noreturn]] void refuse_vector() {
  throw UsageError{"a wasm_val_t has no room for a v128"};
}

}  // namespace

Ref import_ref(const SharedStore& store, const wasm_ref_t* reference, ValueType type) {
  if (reference == nullptr) {
    return {};
  }
  const Object& object = reference->object;
  if (const auto* foreign = std::get_if<Foreign>(&object)) {
    return foreign->ref;
  }
  if (const auto* ref = std::get_if<Ref>(&object)) {
    return *ref;
  }
  if (type.heap == HeapType::external || type.heap == HeapType::any) {
    return Ref::host(store->store(), *reference);
  }
  if (const auto* func = std::get_if<Func>(&object)) {
    return *func;
  }
  if (const auto* failed = std::get_if<Failed>(&object); failed && !failed->box.is_null()) {
    return failed->box;
  }
  refuse_kind(to_string(type), describe_kind(object));
}

Value import_value(const SharedStore& store, const wasm_val_t& value, ValueType type) {
  switch (value.kind) {
    case WASM_I32:
      return value.of.i32;
    case WASM_I64:
      return value.of.i64;
    case WASM_F32:
      return value.of.f32;
    case WASM_F64:
      return value.of.f64;
    case BACKSTOP_V128:
      refuse_vector();
    // These are all one, since WASM_REF_VAL calls everything an externref.
    case WASM_EXTERNREF:
    case WASM_FUNCREF:
    case BACKSTOP_EXNREF:
    case BACKSTOP_ANYREF:
      return import_ref(store, value.of.ref, type);
    default:
      refuse_number("kind of value", value.kind);
  }
}

std::vector<Value> import_values(const SharedStore& store, std::span<const wasm_val_t> values,
                                 std::span<const ValueType> types) {
  std::vector<Value> imported;
  imported.reserve(values.size());
  for (const wasm_val_t& value : values) {
    imported.push_back(import_value(store, value, type_or_any(types, imported.size())));
  }
  return imported;
}

wasm_ref_t* export_ref(const SharedStore& store, const Ref& ref) {
  switch (ref.kind()) {
    case RefKind::null:
      return nullptr;
    case RefKind::func:
      return new_reference(store, ref.as_func());
    case RefKind::exception:
      return new_reference(store, make_failed(ref.as_exception()));
    case RefKind::host:
      if (const auto* wrapped = std::any_cast<wasm_ref_t>(&ref.as_host())) {
        return new wasm_ref_t{*wrapped};
      }
      return new_reference(store, Foreign{ref});
    default:
      return new_reference(store, ref);
  }
}

wasm_val_t export_value(const SharedStore& store, const Value& value, ValueType type) {
  switch (value.kind()) {
    case ValueKind::i32:
      return WASM_I32_VAL(value.i32());
    case ValueKind::i64:
      return WASM_I64_VAL(value.i64());
    case ValueKind::f32:
      return WASM_F32_VAL(value.f32());
    case ValueKind::f64:
      return WASM_F64_VAL(value.f64());
    case ValueKind::v128:
      refuse_vector();
    case ValueKind::ref:
      break;
  }
  return {kind_of(type), {.ref = export_ref(store, value.ref())}};
}

ValueList export_values(const SharedStore& store, std::span<const Value> values,
                        std::span<const ValueType> types) {
  size_t index = 0;
  return vector_from<wasm_val_vec_t>(values, [&](const Value& value) {
    return export_value(store, value, type_or_any(types, index++));
  });
}

wasm_val_t copy_value(const wasm_val_t& value) {
  wasm_val_t copy = value;
  if (const wasm_ref_t* reference = reference_in(value)) {
    copy.of.ref = new wasm_ref_t{*reference};
  }
  return copy;
}

extern "C" {

void wasm_val_copy(wasm_val_t* out, const wasm_val_t* value) {
  const wasm_val_t copy = guarded([&] { return copy_value(required(value, "value")); });
  if (!succeeds([&] { required(out, "value to be filled") = copy; })) {
    wasm_ref_delete(reference_in(copy));
  }
}

void wasm_val_delete(wasm_val_t* value) {
  if (value != nullptr && reference_in(*value) != nullptr) {
    wasm_ref_delete(std::exchange(value->of.ref, nullptr));
  }
}

}  // extern "C"

}  // namespace backstop::c
