#include "js/wasm/objects.h"

#include <backstop/inline_invokes.h>
#include <algorithm>
#include <any>
#include <bit>
#include <cmath>
#include <string>

namespace backstop::js {
namespace {

constexpr size_t kept_exception_count = 1024;
constexpr int32_t i31_bound = 1 << 30;

std::optional<int32_t> as_i31(JSValueConst value) {
  double number = NAN;
  if (JS_VALUE_GET_TAG(value) == JS_TAG_INT) {
    number = JS_VALUE_GET_INT(value);
  } else if (JS_IsNumber(value) != 0) {
    number = JS_VALUE_GET_FLOAT64(value);
  }
  const bool is_negative_zero = number == 0 && std::signbit(number);
  const bool fits = number >= -i31_bound && number < i31_bound && number == std::trunc(number);
  return fits && !is_negative_zero ? std::optional{static_cast<int32_t>(number)} : std::nullopt;
}

// The memory outlives every buffer. QuickJS calls this without testing for null.
void leave_bytes(JSRuntime* /*runtime*/, void* /*opaque*/, void* /*bytes*/) {}

}  // namespace

JsValue Objects::wrap(std::unique_ptr<Native> native, const char* class_name) {
  return realm_.wrap(std::move(native), class_named(class_name).get("prototype"));
}

void Objects::throw_as(const char* class_name, std::string_view message) const {
  JS_Throw(realm_.context(), realm_.error(message, class_named(class_name)).release());
  throw Thrown{};
}

const Module& CountedModule::with_inline_invokes(std::span<const size_t> positions) const {
  std::call_once(is_derived_, [&] { derived_ = backstop::with_inline_invokes(module, positions); });
  return *derived_;
}

JsValue Objects::object_of(std::shared_ptr<const CountedModule> code) {
  return wrap(std::make_unique<ModuleObject>(std::move(code)), "Module");
}

JsValue Objects::object_of(const Extern& entity) {
  const Identity identity = identity_of(entity);
  if (const auto known = entities_.find(identity); known != entities_.end()) {
    return known->second;
  }
  return entities_.emplace(identity, make_object(entity)).first->second;
}

JsValue Objects::make_object(const Extern& entity) {
  if (const auto* func = std::get_if<Func>(&entity)) {
    auto owner = std::make_unique<ExportedFunction>(calls_, *func);
    ExportedFunction& function = *owner;
    JsValue object = realm_.wrap_function(std::move(owner));
    function.self = object.raw();
    const auto length = static_cast<double>(function.type.params.size());
    object.set("length", realm_.number(length), JS_PROP_CONFIGURABLE);
    object.set("name", realm_.string(std::to_string(index_of(*func))), JS_PROP_CONFIGURABLE);
    return object;
  }
  if (const auto* memory = std::get_if<Memory>(&entity)) {
    auto object = std::make_unique<MemoryObject>(*memory);
    if (memory->type().is_shared) {
      object->block = std::make_shared<SharedBlock>();
      object->block->memory.emplace(*memory);
    }
    MemoryObject* const kept = object.get();
    JsValue wrapped = wrap(std::move(object), "Memory");
    memories_.push_back(kept);
    return wrapped;
  }
  if (const auto* table = std::get_if<Table>(&entity)) {
    return wrap(std::make_unique<TableObject>(*table), "Table");
  }
  if (const auto* global = std::get_if<Global>(&entity)) {
    return wrap(std::make_unique<GlobalObject>(*global), "Global");
  }
  return wrap(std::make_unique<TagObject>(std::get<AnyTag>(entity)), "Tag");
}

std::optional<Extern> Objects::entity_of(JSValueConst value) {
  if (const auto* object = Realm::unwrap<ExportedFunction>(value)) {
    return object->func;
  }
  if (const auto* object = Realm::unwrap<GlobalObject>(value)) {
    return object->global;
  }
  if (const auto* object = Realm::unwrap<MemoryObject>(value)) {
    return object->memory;
  }
  if (const auto* object = Realm::unwrap<TableObject>(value)) {
    return object->table;
  }
  if (const auto* object = Realm::unwrap<TagObject>(value)) {
    return object->tag;
  }
  return std::nullopt;
}

void Objects::require_convertible(ValueType type) const {
  const bool is_exception = type.heap == HeapType::exception || type.heap == HeapType::no_exception;
  if (type.kind == ValueKind::v128 || is_exception) [[unlikely]] {
    throw_type_error(realm_.context(), "JavaScript has no values of the type " + to_string(type));
  }
}

JsValue Objects::to_js(const Value& value) {
  JSContext* const context = realm_.context();
  switch (value.kind()) {
    case ValueKind::i32:
      return realm_.own(JS_NewInt32(context, value.i32()));
    case ValueKind::i64:
      return realm_.own(JS_NewBigInt64(context, value.i64()));
    case ValueKind::f32:
      return realm_.number(value.f32());
    case ValueKind::f64:
      return realm_.number(value.f64());
    case ValueKind::v128:
      require_convertible(ValueType::v128);
      break;
    case ValueKind::ref:
      break;
  }
  return to_js(value.ref());
}

JsValue Objects::to_js(const Ref& ref) {
  switch (ref.kind()) {
    case RefKind::null:
      return realm_.own(JS_NULL);
    case RefKind::func:
      return object_of(ref.as_func());
    case RefKind::host:
      return std::any_cast<const JsValue&>(ref.as_host());
    case RefKind::i31:
      return realm_.number(ref.as_i31());
    default:
      return heap_object_of(ref);
  }
}

JsValue Objects::heap_object_of(const Ref& ref) {
  if (const auto known = heap_objects_.find(identity_of(ref)); known != heap_objects_.end()) {
    return realm_.share(known->second);
  }
  auto native = std::make_unique<HeapObject>(ref, heap_objects_);
  JsValue object = ref.kind() == RefKind::exception
                       ? wrap(std::move(native), "Exception")
                       : realm_.wrap(std::move(native), {}, Exposure::opaque);
  heap_objects_.emplace(identity_of(ref), object.raw());
  return object;
}

Value Objects::to_wasm(JSValueConst value, ValueType type) {
  JSContext* const context = realm_.context();
  const auto bits = [&] { return number_to_bits(context, value, type.kind); };
  switch (type.kind) {
    case ValueKind::i32:
      return static_cast<uint32_t>(bits());
    case ValueKind::i64:
      return bits();
    case ValueKind::f32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits()));
    case ValueKind::f64:
      return std::bit_cast<double>(bits());
    default:
      break;
  }
  require_convertible(type);
  if (JS_IsNull(value) != 0 && !type.nullable) {
    throw_type_error(context, "null is not a value of the type " + to_string(type));
  }
  return to_ref(value, type.heap);
}

// Whoever is given the reference checks that it has the right type.
Ref Objects::to_ref(JSValueConst value, HeapType heap) {
  if (JS_IsNull(value) != 0) {
    return {};
  }
  if (heap == HeapType::func || heap == HeapType::concrete) {
    if (const auto* function = Realm::unwrap<ExportedFunction>(value)) {
      return function->func;
    }
    if (heap == HeapType::func) {
      throw_type_error(realm_.context(), "expected null or a function that WebAssembly exports");
    }
  }
  if (const std::optional<int32_t> integer = as_i31(value)) {
    return Ref::i31(*integer);
  }
  const auto* object = Realm::unwrap<HeapObject>(value);
  if (object != nullptr && object->ref().kind() != RefKind::exception) {
    return object->ref();
  }
  return Ref::host(realm_.store(), realm_.share(value));
}

void Objects::keep_for_a_while(JsValue exception) {
  recent_exceptions_.push_back(std::move(exception));
  if (recent_exceptions_.size() > kept_exception_count) {
    recent_exceptions_.pop_front();
  }
}

JsValue Objects::buffer_of(MemoryObject& object) {
  const std::span<uint8_t> bytes = object.memory.bytes();
  if (bytes.size() != object.buffer_size) {
    drop_buffer(object);
  }
  if (object.buffer.is_undefined()) {
    const size_t size = std::min(bytes.size(), largest_buffer);
    has_cut_a_buffer_ |= bytes.size() - size > page_size;
    if (object.block) {
      object.buffer = shared_buffers_.buffer_of(object.block, size);
      check(JS_PreventExtensions(realm_.context(), object.buffer.raw()));
    } else {
      object.buffer = realm_.own(
          JS_NewArrayBuffer(realm_.context(), bytes.data(), size, leave_bytes, nullptr, 0));
    }
    object.buffer_size = bytes.size();
  }
  return object.buffer;
}

bool Objects::is_memory_buffer(JSValueConst value) const {
  return std::ranges::any_of(memories_, [&](const MemoryObject* object) {
    return object->buffer.is_object() &&
           JS_StrictEq(realm_.context(), object->buffer.raw(), value) != 0;
  });
}

void Objects::drop_buffer(MemoryObject& object) {
  JS_DetachArrayBuffer(realm_.context(), object.buffer.raw());
  object.buffer = {};
  object.buffer_size = object.memory.bytes().size();
}

void Objects::watch(MemoryObject& object) {
  const MemoryType type = object.memory.type();
  if (!type.is_shared && type.max != type.min && !std::exchange(object.is_watched, true)) {
    watched_.push_back(&object);
  }
}

}  // namespace backstop::js
