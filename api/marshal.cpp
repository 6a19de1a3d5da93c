#include "api/marshal.h"

#include <fmt/format.h>

#include "api/type_conversion.h"

namespace backstop::detail {
namespace {

RefKind kind_of(const rt::Object& object) {
  switch (object.type->kind) {
    case rt::TypeKind::function:
      return RefKind::func;
    case rt::TypeKind::struct_:
      return RefKind::structure;
    case rt::TypeKind::array:
      return RefKind::array;
    case rt::TypeKind::exception:
      return RefKind::exception;
    case rt::TypeKind::host_value:
      break;
  }
  return RefKind::host;
}

// A reference converts between `any` and `extern` unchanged, so those two hold the same kinds.
bool is_in_hierarchy(RefKind kind, rt::AbstractType top) {
  return (kind == RefKind::func) == (top == rt::AbstractType::func) &&
         (kind == RefKind::exception) == (top == rt::AbstractType::exn);
}

bool fits(const Ref& ref, rt::ValueType type) {
  if (ref.is_null()) {
    return type.is_nullable();
  }
  return is_in_hierarchy(ref.kind(), rt::top_type(type.heap_type())) &&
         rt::has_type(rt::Reference{Access::word(ref)}, type);
}

[[noreturn]] void mismatch(rt::ValueType expected, std::string_view given) {
  throw UsageError{fmt::format("expected {}, but got {}", rt::to_string(expected), given)};
}

}  // namespace

Ref read_ref(StoreState& state, rt::Reference reference) {
  if (reference == rt::null_reference) {
    return {};
  }
  if (rt::is_i31(reference)) {
    return Ref::i31(rt::i31_signed(reference));
  }
  const Turn turn{state.id()};
  const RefKind kind = kind_of(*rt::pointer_from<rt::Object>(reference));
  rt::Root root = kind == RefKind::func ? nullptr : state.runtime().heap().root(reference);
  return Access::make_ref(kind, state.id(), raw(reference), std::move(root));
}

Value read_value(StoreState& state, rt::ValueType type, const Slot* slots) {
  switch (type.representation()) {
    case rt::Representation::i32:
      return Codec<int32_t>::read({}, slots);
    case rt::Representation::i64:
      return Codec<int64_t>::read({}, slots);
    case rt::Representation::f32:
      return Codec<float>::read({}, slots);
    case rt::Representation::f64:
      return Codec<double>::read({}, slots);
    case rt::Representation::v128:
      return Codec<V128>::read({}, slots);
    case rt::Representation::ref:
      break;
  }
  return read_ref(state, rt::Reference{*slots});
}

std::vector<Value> read_values(StoreState& state, std::span<const rt::ValueType> types,
                               const Slot* slots) {
  std::vector<Value> values;
  values.reserve(types.size());
  for (const rt::ValueType type : types) {
    values.push_back(read_value(state, type, slots));
    slots += rt::slot_count(type.representation());
  }
  return values;
}

rt::Reference checked_reference(const StoreState& state, rt::ValueType type, const Ref& ref) {
  if (!ref.is_null() && ref.kind() != RefKind::i31) {
    state.require_own(Access::store(ref), "reference");
  }
  if (!fits(ref, type)) {
    mismatch(type, name_of(ref.kind()));
  }
  return rt::Reference{Access::word(ref)};
}

void write_value(const StoreState& state, rt::ValueType type, const Value& value, Slot* slots) {
  if (value.kind() != static_cast<ValueKind>(type.representation())) {
    mismatch(type, name_of(value.kind()));
  }
  switch (value.kind()) {
    case ValueKind::i32:
      Codec<int32_t>::write({}, slots, value.i32());
      break;
    case ValueKind::i64:
      Codec<int64_t>::write({}, slots, value.i64());
      break;
    case ValueKind::f32:
      Codec<float>::write({}, slots, value.f32());
      break;
    case ValueKind::f64:
      Codec<double>::write({}, slots, value.f64());
      break;
    case ValueKind::v128:
      Codec<V128>::write({}, slots, value.v128());
      break;
    case ValueKind::ref:
      *slots = raw(checked_reference(state, type, value.ref()));
      break;
  }
}

void write_values(const StoreState& state, std::span<const rt::ValueType> types,
                  std::span<const Value> values, Slot* slots, std::string_view what) {
  if (values.size() != types.size()) {
    throw UsageError{fmt::format("expected {} {}{}, but got {}", types.size(), what,
                                 types.size() == 1 ? "" : "s", values.size())};
  }
  for (size_t i = 0; i < types.size(); ++i) {
    try {
      write_value(state, types[i], values[i], slots);
    } catch (const UsageError& error) {
      throw UsageError{fmt::format("{} {}: {}", what, i + 1, error.what())};
    }
    slots += rt::slot_count(types[i].representation());
  }
}

std::string_view name_of(RefKind kind) {
  switch (kind) {
    case RefKind::func:
      return "ref.func";
    case RefKind::host:
      return "ref.host";
    case RefKind::i31:
      return "ref.i31";
    case RefKind::structure:
      return "ref.struct";
    case RefKind::array:
      return "ref.array";
    case RefKind::exception:
      return "ref.exn";
    case RefKind::null:
      break;
  }
  return "null";
}

std::string name_of(ValueKind kind) {
  return kind == ValueKind::ref ? "a reference" : to_string(ValueType{kind});
}

Slot ref_to_slot(StoreId store, const Ref& ref, HeapType heap) {
  return raw(checked_reference(state_of(store), to_runtime(ValueType::ref(heap)), ref));
}

Ref ref_from_slot(StoreId store, Slot slot) {
  return read_ref(state_of(store), rt::Reference{slot});
}

}  // namespace backstop::detail
