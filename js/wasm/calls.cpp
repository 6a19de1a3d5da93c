#include "js/wasm/calls.h"

#include <fmt/core.h>

namespace backstop::js {
namespace {

// Arguments for QuickJS, which it only borrows.
class ScriptArguments : public CallValues<JSValue> {
 public:
  ScriptArguments(JSContext* context, size_t count) : CallValues(count), context_(context) {}
  ScriptArguments(const ScriptArguments&) = delete;
  ScriptArguments& operator=(const ScriptArguments&) = delete;
  ~ScriptArguments() {
    for (const JSValue value : all()) {
      JS_FreeValue(context_, value);
    }
  }

 private:
  JSContext* context_;
};

}  // namespace

JSValue ExportedFunction::call(std::span<JSValueConst> arguments) {
  return calls_.call_export(*this, arguments);
}

void Calls::require_convertible(const FuncType& type) const {
  for (const ValueType param : type.params) {
    objects_.require_convertible(param);
  }
  for (const ValueType result : type.results) {
    objects_.require_convertible(result);
  }
}

void Calls::convert_arguments(const FuncType& type, std::span<JSValueConst> arguments,
                              CallValues<Value>& converted) {
  require_convertible(type);
  for (size_t index = 0; index < type.params.size(); ++index) {
    const JSValueConst argument = index < arguments.size() ? arguments[index] : JS_UNDEFINED;
    converted.add(objects_.to_wasm(argument, type.params[index]));
  }
}

JsValue Calls::convert_results(std::span<const Value> results) {
  if (results.size() <= 1) {
    return results.empty() ? JsValue{} : objects_.to_js(results.front());
  }
  JsValue array = realm_.array();
  for (uint32_t index = 0; index < results.size(); ++index) {
    array.set(index, objects_.to_js(results[index]));
  }
  return array;
}

JSValue Calls::call_export(const ExportedFunction& function, std::span<JSValueConst> arguments) {
  if (stand_in_ != nullptr) [[unlikely]] {
    return call_stand_in(function, arguments);
  }
  if (function.has_only_numbers) [[likely]] {
    return call_with_numbers(function, arguments);
  }
  CallValues<Value> converted{function.type.params.size()};
  convert_arguments(function.type, arguments, converted);
  Result<std::vector<Value>> result = function.func.try_call(converted.all());
  objects_.notice_growth();
  if (!result) {
    return raise(result.failure());
  }
  return convert_results(std::move(result).value()).release();
}

JSValue Calls::call_with_numbers(const ExportedFunction& function,
                                 std::span<JSValueConst> arguments) {
  JSContext* const context = realm_.context();
  const auto& [params, results] = function.type;
  std::array<uint64_t, most_number_arguments> bits;
  for (size_t index = 0; index < params.size(); ++index) {
    const JSValueConst argument = index < arguments.size() ? arguments[index] : JS_UNDEFINED;
    bits[index] = number_to_bits(context, argument, params[index].kind);
  }
  const Result<uint64_t> result =
      backstop::call_with_numbers(function.func, std::span{bits}.first(params.size()));
  objects_.notice_growth();
  if (!result) {
    return raise(result.failure());
  }
  return results.empty() ? JS_UNDEFINED
                         : number_from_bits(context, result.value(), results.front().kind);
}

NumberCallable Calls::number_import(const JsValue& callable, const FuncType& type) {
  return
      [this, callable, type](Caller& caller, std::span<const uint64_t> bits) -> Result<uint64_t> {
        JSContext* const context = realm_.context();
        std::array<JSValue, most_number_arguments> arguments;
        for (size_t index = 0; index < bits.size(); ++index) {
          arguments[index] = number_from_bits(context, bits[index], type.params[index].kind);
        }
        uint64_t result = 0;
        const Result<> outcome = serve(caller, [&] {
          objects_.notice_growth();
          const JSValue returned = JS_Call(context, callable.raw(), JS_UNDEFINED,
                                           static_cast<int>(bits.size()), arguments.data());
          if (JS_IsException(returned) != 0) {
            return returned;
          }
          const JsValue owned = realm_.own(returned);
          if (!type.results.empty()) {
            result = number_to_bits(context, owned.raw(), type.results.front().kind);
          }
          return JS_UNDEFINED;
        });
        return outcome ? Result<uint64_t>{result} : Result<uint64_t>{outcome.failure()};
      };
}

JSValue Calls::call_script(const JsValue& callable, const FuncType& type,
                           std::span<const Value> arguments) {
  objects_.notice_growth();
  require_convertible(type);
  ScriptArguments converted{realm_.context(), arguments.size()};
  for (const Value& argument : arguments) {
    converted.add(objects_.to_js(argument).release());
  }
  return JS_Call(realm_.context(), callable.raw(), JS_UNDEFINED, static_cast<int>(arguments.size()),
                 converted.all().data());
}

void Calls::convert_returned(const JsValue& returned, const FuncType& type,
                             std::span<Value> results) {
  if (results.size() == 1) {
    results.front() = objects_.to_wasm(returned.raw(), type.results.front());
  } else if (!results.empty()) {
    const JsValue list = objects_.class_named("listOf").call({returned});
    if (list.length() != results.size()) {
      throw_type_error(realm_.context(), fmt::format("the import must return {} values, not {}",
                                                     results.size(), list.length()));
    }
    for (uint32_t index = 0; index < results.size(); ++index) {
      results[index] = objects_.to_wasm(list.at(index).raw(), type.results[index]);
    }
  }
}

Func Calls::make_import(const Module& module, size_t position, const JsValue& callable) {
  const auto& type = std::get<FuncType>(module.imports()[position].type);
  if (passes_as_numbers(type)) {
    return make_number_import(realm_.store(), module, position, number_import(callable, type));
  }
  const auto body = [this, callable, type](Caller& caller, std::span<const Value> arguments,
                                           std::span<Value> results) -> Result<> {
    return serve(caller, [&] {
      const JSValue returned = call_script(callable, type, arguments);
      if (JS_IsException(returned) != 0) {
        return returned;
      }
      convert_returned(realm_.own(returned), type, results);
      return JS_UNDEFINED;
    });
  };
  return backstop::make_import(realm_.store(), module, position, body);
}

Func Calls::make_import(const Module& module, size_t position, const ClockImport& clock) {
  const auto& type = std::get<FuncType>(module.imports()[position].type);
  if (!type.params.empty() || type.results != std::vector{ValueType::f64}) {
    return make_import(module, position, clock.callable);
  }
  return make_number_import(
      realm_.store(), module, position,
      read_clock_or(realm_, objects_, clock, number_import(clock.callable, type)));
}

JsValue Calls::rehearse(const JsValue& action, const JsValue& stand_in) {
  const Override<const JsValue*> rehearsing{stand_in_, &stand_in};
  return action.call();
}

JSValue Calls::call_stand_in(const ExportedFunction& function, std::span<JSValueConst> arguments) {
  const JsValue list = realm_.array();
  for (uint32_t index = 0; index < arguments.size(); ++index) {
    list.set(index, realm_.share(arguments[index]));
  }
  const JsValue& stand_in = *stand_in_;
  const Override<const JsValue*> in_earnest{stand_in_, nullptr};
  return stand_in.call({realm_.share(function.self), list}).release();
}

}  // namespace backstop::js
