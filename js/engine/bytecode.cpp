#include "js/engine/bytecode.h"

#include <backstop/binding.h>

#include <memory>

namespace backstop::js {
namespace {

// A smaller one is parsed in about the time that the cache takes.
constexpr size_t smallest_cached_source = size_t{32} << 10U;

// Only that of the text called `name`. A module whose import has failed must not be compiled again,
// since its other imports may have been linked to the first attempt.
bool drop_syntax_error(const Realm& realm, const std::string& name) {
  JsValue error = realm.own(JS_GetException(realm.context()));
  const JsValue place = error.own_value("fileName");
  if (place.is_string() && place.text() == name) {
    return true;
  }
  JS_Throw(realm.context(), error.release());
  return false;
}

JsValue parse(const Realm& realm, std::string_view source, const std::string& name, Goal goal,
              const Rewriter& rewrite) {
  const auto try_parse = [&](std::string_view text) {
    const int type = goal == Goal::module ? JS_EVAL_TYPE_MODULE : JS_EVAL_TYPE_GLOBAL;
    return JS_Eval(realm.context(), text.data(), text.size(), name.c_str(),
                   type | JS_EVAL_FLAG_COMPILE_ONLY);
  };
  if (const std::optional<std::string> rewritten = rewrite(source)) {
    const JSValue code = try_parse(*rewritten);
    // A rewriter has no parser, and may have misread the source.
    if (JS_IsException(code) == 0 || realm.is_stopping() || !drop_syntax_error(realm, name)) {
      return realm.own(code);
    }
  }
  return realm.own(try_parse(source));
}

void keep(const Realm& realm, std::string_view kind, std::string_view text, const JsValue& code) {
  JSContext* const context = realm.context();
  const auto release = [context](uint8_t* bytes) { js_free(context, bytes); };
  size_t size = 0;
  const std::unique_ptr<uint8_t, decltype(release)> bytecode{
      JS_WriteObject(context, &size, code.raw(), JS_WRITE_OBJ_BYTECODE), release};
  if (bytecode) {
    keep_in_cache(realm.store().engine(), kind, text, {bytecode.get(), size});
  } else {
    JS_FreeValue(context, JS_GetException(context));
  }
}

}  // namespace

JsValue compile_source(const Realm& realm, JSValueConst source, const std::string& name, Goal goal,
                       const Rewriter& rewrite) {
  const Utf8View view{realm.context(), source};
  const std::string_view text = view.text();
  if (text.size() < smallest_cached_source) {
    return parse(realm, text, name, goal, rewrite);
  }
  // The bytecode has the name in it.
  const std::string kind = (goal == Goal::module ? "module " : "script ") + name;
  if (const auto bytecode = find_in_cache(realm.store().engine(), kind, text)) {
    JsValue code = read_bytecode(realm, *bytecode);
    check(JS_ResolveModule(realm.context(), code.raw()));
    return code;
  }
  JsValue code = parse(realm, text, name, goal, rewrite);
  keep(realm, kind, text, code);
  return code;
}

JsValue read_bytecode(const Realm& realm, std::span<const uint8_t> bytecode) {
  return realm.own(
      JS_ReadObject(realm.context(), bytecode.data(), bytecode.size(), JS_READ_OBJ_BYTECODE));
}

JsValue run_code(const Realm& realm, JsValue code) {
  return realm.own(JS_EvalFunction(realm.context(), code.release()));
}

}  // namespace backstop::js
