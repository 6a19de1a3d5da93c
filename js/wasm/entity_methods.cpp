// Making and using memories, tables, globals, tags and exceptions. js/lib/wasm/entities.js has
// already converted each size and index, as the specification says.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "js/wasm/bridge.h"

namespace backstop::js {
namespace {

constexpr auto type_names = std::to_array<std::pair<std::string_view, ValueType>>({
    {"i32", ValueType::i32},
    {"i64", ValueType::i64},
    {"f32", ValueType::f32},
    {"f64", ValueType::f64},
    {"v128", ValueType::v128},
    {"externref", ValueType::externref},
    {"anyfunc", ValueType::funcref},
    {"anyref", ValueType::anyref},
});

ValueType type_named(const Realm& realm, const std::string& name) {
  for (const auto& [known, type] : type_names) {
    if (known == name) {
      return type;
    }
  }
  throw_type_error(realm.context(), "there is no value type \"" + printable(name) + '"');
}

// The arguments begin with whether addresses are i64, the initial size and the maximum.
template <typename Type>
Type limits_in(const Arguments& arguments) {
  Type type;
  type.address = arguments.flag(0) ? AddressType::i64 : AddressType::i32;
  type.min = arguments.integer(1);
  type.max = arguments.has(2) ? std::optional<uint64_t>{arguments.integer(2)} : std::nullopt;
  return type;
}

JsValue address_value(const Realm& realm, AddressType type, uint64_t value) {
  return type == AddressType::i64 ? realm.own(JS_NewBigUint64(realm.context(), value))
                                  : realm.number(static_cast<double>(value));
}

// The argument at `index` is a list of one value, or empty for the type's default.
Value optional_value(Bridge& bridge, const Arguments& arguments, size_t index, ValueType type) {
  bridge.objects.require_convertible(type);
  const JsValue list = arguments.value(index);
  if (list.length() != 0) {
    return bridge.objects.to_wasm(list.at(0).raw(), type);
  }
  if (type.kind == ValueKind::ref && !type.nullable) {
    throw_type_error(bridge.realm.context(), to_string(type) + " has no default value");
  }
  return type == ValueType::externref ? bridge.objects.to_wasm(JS_UNDEFINED, type)
                                      : Value::zero(type);
}

JsValue make_memory(Bridge& bridge, const Arguments& arguments) try {
  auto type = limits_in<MemoryType>(arguments);
  type.is_shared = arguments.flag(3);
  return bridge.objects.object_of(Memory{bridge.realm.store(), type});
} catch (const UsageError& impossible) {
  throw_range_error(bridge.realm.context(), impossible.what());
}

// The script could not see what lies past the largest buffer. If it is refused that, Emscripten's
// malloc fails cleanly.
JsValue grow_memory(Bridge& bridge, const Arguments& arguments) {
  auto& object = arguments.native<MemoryObject>(0);
  const uint64_t pages = arguments.integer(1);
  constexpr uint64_t most_pages = Objects::largest_buffer / page_size;
  if (pages > most_pages - std::min(most_pages, object.memory.pages())) {
    throw_range_error(bridge.realm.context(), "a script cannot grow a memory to 2 GiB or more");
  }
  const std::optional<uint64_t> before = object.memory.grow(pages);
  if (!before) {
    throw_range_error(bridge.realm.context(),
                      "the memory cannot grow past its maximum or --max-memory");
  }
  bridge.objects.drop_buffer(object);
  return address_value(bridge.realm, object.memory.type().address, *before);
}

JsValue make_table(Bridge& bridge, const Arguments& arguments) {
  auto type = limits_in<TableType>(arguments);
  type.element = type_named(bridge.realm, arguments.text(3));
  const Value initial = optional_value(bridge, arguments, 4, type.element);
  return bridge.objects.object_of(Table{bridge.realm.store(), type, initial.ref()});
}

uint64_t index_in(const TableObject& object, const Arguments& arguments) {
  const uint64_t index = arguments.integer(1);
  if (index >= object.table.size()) {
    throw_range_error(arguments.realm().context(), "the index is past the end of the table");
  }
  return index;
}

JsValue get_element(Bridge& bridge, const Arguments& arguments) {
  const auto& object = arguments.native<TableObject>(0);
  bridge.objects.require_convertible(object.type.element);
  return bridge.objects.to_js(Value{object.table.get(index_in(object, arguments))});
}

JsValue set_element(Bridge& bridge, const Arguments& arguments) {
  const auto& object = arguments.native<TableObject>(0);
  const Value element = optional_value(bridge, arguments, 2, object.type.element);
  object.table.set(index_in(object, arguments), element.ref());
  return {};
}

JsValue grow_table(Bridge& bridge, const Arguments& arguments) {
  const auto& object = arguments.native<TableObject>(0);
  const Value element = optional_value(bridge, arguments, 2, object.type.element);
  const std::optional<uint64_t> before = object.table.grow(arguments.integer(1), element.ref());
  if (!before) {
    throw_range_error(bridge.realm.context(),
                      "the table cannot grow past its maximum or --max-memory");
  }
  return address_value(bridge.realm, object.type.address, *before);
}

JsValue make_global(Bridge& bridge, const Arguments& arguments) {
  const GlobalType type{type_named(bridge.realm, arguments.text(0)), arguments.flag(1)};
  const Value initial = optional_value(bridge, arguments, 2, type.value);
  return bridge.objects.object_of(Global{bridge.realm.store(), type, initial});
}

JsValue get_global(Bridge& bridge, const Arguments& arguments) {
  const Global& global = arguments.native<GlobalObject>(0).global;
  bridge.objects.require_convertible(global.type().value);
  return bridge.objects.to_js(global.get());
}

JsValue set_global(Bridge& bridge, const Arguments& arguments) {
  const Global& global = arguments.native<GlobalObject>(0).global;
  if (!global.type().is_mutable) {
    throw_type_error(bridge.realm.context(), "the global is immutable");
  }
  global.set(bridge.objects.to_wasm(arguments.raw(1), global.type().value));
  return {};
}

JsValue make_tag(Bridge& bridge, const Arguments& arguments) {
  const JsValue names = arguments.value(0);
  TagType type;
  for (uint32_t index = 0; index < names.length(); ++index) {
    type.params.push_back(type_named(bridge.realm, names.at(index).text()));
  }
  return bridge.objects.object_of(AnyTag{bridge.realm.store(), type});
}

JsValue make_exception(Bridge& bridge, const Arguments& arguments) {
  JSContext* const context = bridge.realm.context();
  const AnyTag& tag = arguments.native<TagObject>(0).tag;
  if (tag == bridge.failures.script_tag()) {
    throw_type_error(context, "an exception cannot be made with WebAssembly.JSTag");
  }
  const JsValue given = arguments.value(1);
  const std::vector<ValueType> types = tag.type().params;
  if (given.length() != types.size()) {
    throw_type_error(context, "the payload does not fit " + to_string(tag.type()));
  }
  std::vector<Value> payload;
  payload.reserve(types.size());
  for (uint32_t index = 0; index < types.size(); ++index) {
    payload.push_back(bridge.objects.to_wasm(given.at(index).raw(), types[index]));
  }
  return bridge.objects.to_js(Value{Ref{tag.make_exception(payload)}});
}

JsValue has_tag(Bridge& bridge, const Arguments& arguments) {
  const Exception exception = arguments.native<HeapObject>(0).ref().as_exception();
  return bridge.realm.boolean(exception.tag() == arguments.native<TagObject>(1).tag);
}

JsValue get_payload(Bridge& bridge, const Arguments& arguments) {
  const Exception exception = arguments.native<HeapObject>(0).ref().as_exception();
  const uint64_t index = arguments.integer(1);
  const std::vector<ValueType> types = exception.tag().type().params;
  if (index >= types.size()) {
    throw_range_error(bridge.realm.context(), "the index is past the end of the payload");
  }
  bridge.objects.require_convertible(types[index]);
  return bridge.objects.to_js(exception.payload()[index]);
}

JsValue describe_payload(Bridge& bridge, const Arguments& arguments) {
  std::string text;
  for (const Value& value : arguments.native<HeapObject>(0).ref().as_exception().payload()) {
    text += (text.empty() ? "" : ", ") + to_string(value);
  }
  return bridge.realm.string(text);
}

JsValue has_wide_addresses(Bridge& bridge, const Arguments& arguments) {
  const auto* table = Realm::unwrap<TableObject>(arguments.raw(0));
  const AddressType type = table != nullptr
                               ? table->type.address
                               : arguments.native<MemoryObject>(0).memory.type().address;
  return bridge.realm.boolean(type == AddressType::i64);
}

}  // namespace

void define_entity_methods(Bridge& bridge, const JsValue& target) {
  define_methods<Bridge>(
      bridge.realm, target, bridge,
      {
          {"hasWideAddresses", has_wide_addresses},
          {"makeMemory", make_memory},
          {"growMemory", grow_memory},
          {"memoryBuffer",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.objects.buffer_of(arguments.native<MemoryObject>(0));
           }},
          {"isMemoryBuffer",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.realm.boolean(bridge.objects.is_memory_buffer(arguments.raw(0)));
           }},
          {"makeTable", make_table},
          {"growTable", grow_table},
          {"getElement", get_element},
          {"setElement", set_element},
          {"tableLength",
           [](Bridge& bridge, const Arguments& arguments) {
             const auto& object = arguments.native<TableObject>(0);
             return address_value(bridge.realm, object.type.address, object.table.size());
           }},
          {"makeGlobal", make_global},
          {"getGlobal", get_global},
          {"setGlobal", set_global},
          {"makeTag", make_tag},
          {"makeTagFor",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.objects.object_of(bridge.failures.make_tag_for(arguments.value(0)));
           }},
          {"makeException", make_exception},
          {"hasTag", has_tag},
          {"getPayload", get_payload},
          {"describePayload", describe_payload},
      });
}

}  // namespace backstop::js
