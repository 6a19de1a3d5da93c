// Compiling, describing and instantiating modules.

#include <backstop/inline_invokes.h>
#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "js/wasm/bridge.h"

namespace backstop::js {
namespace {

// In the order of ExternType and Extern.
constexpr std::array kind_names{"function", "table", "memory", "global", "tag"};

const Module& module_in(const Arguments& arguments) {
  return arguments.native<ModuleObject>(0).code->module;
}

JsValue compile(Bridge& bridge, const Arguments& arguments) try {
  return bridge.objects.object_of(
      std::make_shared<CountedModule>(bridge.realm.store(), arguments.bytes(0)));
} catch (const InvalidModule& invalid) {
  bridge.objects.throw_as("CompileError", invalid.what());
}

// Of imports or of exports.
template <typename Entry>
JsValue describe_all(const Realm& realm, const std::vector<Entry>& entries) {
  JsValue list = realm.array();
  uint32_t position = 0;
  for (const Entry& entry : entries) {
    const JsValue description = realm.object();
    if constexpr (std::is_same_v<Entry, Import>) {
      description.set("module", realm.string(entry.module));
    }
    description.set("name", realm.string(entry.name));
    description.set("kind", realm.string(kind_names.at(entry.type.index())));
    list.set(position++, description);
  }
  return list;
}

JsValue list_imports(Bridge& bridge, const Arguments& arguments) {
  return describe_all(bridge.realm, module_in(arguments).imports());
}

JsValue list_exports(Bridge& bridge, const Arguments& arguments) {
  return describe_all(bridge.realm, module_in(arguments).exports());
}

JsValue list_sections(Bridge& bridge, const Arguments& arguments) {
  JsValue list = bridge.realm.array();
  uint32_t position = 0;
  for (const auto section : custom_sections(module_in(arguments), arguments.text(1))) {
    list.set(position++, bridge.realm.buffer(as_text(section)));
  }
  return list;
}

JsValue names_of(const Realm& realm, const std::vector<ValueType>& types) {
  JsValue list = realm.array();
  for (uint32_t index = 0; index < types.size(); ++index) {
    list.set(index, realm.string(to_string(types[index])));
  }
  return list;
}

JsValue import_type(Bridge& bridge, const Arguments& arguments) {
  const Realm& realm = bridge.realm;
  const Import& import = module_in(arguments).imports().at(arguments.integer(1));
  JsValue type = realm.object();
  if (const auto* function = std::get_if<FuncType>(&import.type)) {
    type.set("params", names_of(realm, function->params));
    type.set("results", names_of(realm, function->results));
  } else if (const auto* global = std::get_if<GlobalType>(&import.type)) {
    type.set("value", realm.string(to_string(global->value)));
    type.set("mutable", realm.boolean(global->is_mutable));
  }
  return type;
}

// A plain value stands for a new global that holds it.
std::optional<Extern> global_holding(Bridge& bridge, const GlobalType& type, const JsValue& value) {
  JSContext* const context = bridge.realm.context();
  const ValueKind kind = type.value.kind;
  const bool is_number = kind == ValueKind::i64 ? JS_IsBigInt(context, value.raw()) != 0
                                                : JS_IsNumber(value.raw()) != 0;
  if (type.is_mutable || kind == ValueKind::v128 || (kind != ValueKind::ref && !is_number)) {
    return std::nullopt;
  }
  try {
    return Global{bridge.realm.store(), type, bridge.objects.to_wasm(value.raw(), type.value)};
  } catch (const Thrown&) {
    JS_FreeValue(context, JS_GetException(context));
    return std::nullopt;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

Extern definition_of(Bridge& bridge, const Module& module, size_t position, const JsValue& value) {
  const Import& import = module.imports()[position];
  std::optional<Extern> entity = Objects::entity_of(value.raw());
  if (entity && entity->index() == import.type.index()) {
    return *entity;
  }
  entity.reset();
  if (const auto* global = std::get_if<GlobalType>(&import.type)) {
    entity = global_holding(bridge, *global, value);
  } else if (std::holds_alternative<FuncType>(import.type)) {
    if (const auto* suspending = Realm::unwrap<SuspendingObject>(value.raw())) {
      entity = bridge.tasks.make_import(module, position, suspending->callable);
    } else if (const auto* clock = Realm::unwrap<ClockImport>(value.raw())) {
      entity = bridge.calls.make_import(module, position, *clock);
    } else if (JS_IsFunction(bridge.realm.context(), value.raw()) != 0) {
      entity = bridge.calls.make_import(module, position, value);
    }
  }
  if (!entity) {
    throw LinkError{fmt::format("the import {}.{} must be {}, but is {}", printable(import.module),
                                printable(import.name), to_string(import.type),
                                value.is_undefined() ? "missing" : "something else")};
  }
  return *entity;
}

JsValue expose(Bridge& bridge, const Extern& entity) {
  JsValue object = bridge.objects.object_of(entity);
  if (std::holds_alternative<Memory>(entity)) {
    bridge.objects.watch(*Realm::unwrap<MemoryObject>(object.raw()));
  }
  return object;
}

JsValue exports_of(Bridge& bridge, const Module& module, const Instance& instance) {
  JSContext* const context = bridge.realm.context();
  JsValue exports = bridge.realm.own(JS_NewObjectProto(context, JS_NULL));
  for (const Export& offer : module.exports()) {
    JsValue object = expose(bridge, *instance.find(offer.name));
    const JSAtom name = JS_NewAtomLen(context, offer.name.data(), offer.name.size());
    check(name == JS_ATOM_NULL ? -1 : 0);
    const int status =
        JS_DefinePropertyValue(context, exports.raw(), name, object.release(), JS_PROP_ENUMERABLE);
    JS_FreeAtom(context, name);
    check(status);
  }
  check(JS_PreventExtensions(context, exports.raw()));
  return exports;
}

std::vector<size_t> positions_of(Realm& realm, const JsValue& wrappers) {
  std::vector<size_t> positions(wrappers.length());
  for (uint32_t index = 0; index < positions.size(); ++index) {
    uint32_t position = 0;
    check(JS_ToUint32(realm.context(), &position, wrappers.at(index).get("position").raw()));
    positions[index] = position;
  }
  return positions;
}

void describe_inline(Bridge& bridge, const InlineInvoke& parts, const JsValue& wrapper) {
  const JsValue description = bridge.realm.object();
  description.set("table", bridge.objects.object_of(parts.table));
  description.set("stackPointer", bridge.objects.object_of(parts.stack_pointer));
  description.set("recovery", bridge.objects.object_of(parts.recovery));
  wrapper.set("inline", description);
}

// Imports are given by position, since two of one name may have different types.
JsValue instantiate(Bridge& bridge, const Arguments& arguments) try {
  const CountedModule& code = *arguments.native<ModuleObject>(0).code;
  const JsValue wrappers = arguments.value(2);
  const std::vector<size_t> positions = positions_of(bridge.realm, wrappers);
  const Module& module = positions.empty() ? code.module : code.with_inline_invokes(positions);
  const JsValue values = arguments.value(1);
  std::vector<Extern> definitions;
  for (uint32_t position = 0; position < module.imports().size(); ++position) {
    definitions.push_back(definition_of(bridge, module, position, values.at(position)));
    if (std::holds_alternative<Memory>(definitions.back())) {
      expose(bridge, definitions.back());
    }
  }
  Linker linker{bridge.realm.store()};
  linker.add_resolver([&](const Module& asking, const Import& import) {
    return std::optional{definitions.at(&import - asking.imports().data())};
  });
  const Result<Instance> result = linker.try_instantiate(module);
  bridge.objects.notice_growth();
  if (!result) {
    return bridge.realm.own(bridge.calls.raise(result.failure()));
  }
  bridge.failures.add_instance(result.value());
  for (uint32_t index = 0; index < positions.size(); ++index) {
    if (const auto parts = find_inline_invoke(result.value(), positions[index])) {
      describe_inline(bridge, *parts, wrappers.at(index));
    }
  }
  return exports_of(bridge, code.module, result.value());
} catch (const LinkError& refusal) {
  bridge.objects.throw_as("LinkError", refusal.what());
}

JsValue redirect(Bridge& /*bridge*/, const Arguments& arguments) {
  redirect_imports(arguments.native<ExportedFunction>(0).func,
                   arguments.native<ExportedFunction>(1).func);
  return {};
}

JsValue explain_thrown(Bridge& bridge, const Arguments& arguments) {
  std::optional<std::string> text;
  if (const auto* object = Realm::unwrap<HeapObject>(arguments.raw(0))) {
    text = bridge.failures.explain(object->ref().as_exception());
  } else {
    text = bridge.failures.explain(arguments.integer(0));
  }
  return text ? bridge.realm.string(*text) : JsValue{};
}

}  // namespace

void define_module_methods(Bridge& bridge, const JsValue& target) {
  define_methods<Bridge>(
      bridge.realm, target, bridge,
      {
          {"setClasses",
           [](Bridge& bridge, const Arguments& arguments) {
             bridge.objects.set_classes(arguments.value(0));
             return bridge.objects.object_of(bridge.failures.script_tag());
           }},
          {"compile", compile},
          {"isModule",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.realm.boolean(Realm::unwrap<ModuleObject>(arguments.raw(0)) != nullptr);
           }},
          {"kindOf",
           [](Bridge& bridge, const Arguments& arguments) {
             const std::optional<Extern> entity = Objects::entity_of(arguments.raw(0));
             return entity ? bridge.realm.string(kind_names.at(entity->index())) : JsValue{};
           }},
          {"imports", list_imports},
          {"exports", list_exports},
          {"customSections", list_sections},
          {"importType", import_type},
          {"instantiate", instantiate},
          {"makeClockImport",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.realm.wrap(
                 std::make_unique<ClockImport>(arguments.function(0), arguments.function(1)));
           }},
          {"redirectImports", redirect},
          {"rehearse",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.calls.rehearse(arguments.function(0), arguments.function(1));
           }},
          {"trap",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.realm.own(bridge.calls.raise(Trap{arguments.text(0)}));
           }},
          {"liveRuns",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.traces.live_runs(bridge.calls.innermost_import(), arguments.number(0));
           }},
          {"explainThrown", explain_thrown},
          {"backtraceOf",
           [](Bridge& bridge, const Arguments& arguments) {
             return bridge.realm.string(bridge.failures.backtrace_of(arguments.raw(0)));
           }},
      });
}

}  // namespace backstop::js
