// Running JavaScript: scripts, ES modules and the jobs of promises.

#include <algorithm>
#include <utility>
#include <vector>

#include "js/engine/bytecode.h"
#include "js/engine/packed.h"
#include "js/rewrite/loops.h"
#include "js/rewrite/rules.h"
#include "js/system/agent.h"

namespace backstop::js {
namespace {

// QuickJS's hooks call back into this.
struct Evaluator final : Native {
  explicit Evaluator(Realm& realm) : realm(realm) {}

  Realm& realm;
  /// Has `resolve` and `load` (js/lib/modules/esm.js), once it is called.
  JsValue get_loader;
  /// Gives the rules of js/lib/core/idioms.js.
  JsValue get_rules;
  /// Promises that were rejected with no handler, and their reasons.
  std::vector<std::pair<JsValue, JsValue>> rejections;
  bool is_running_jobs = false;
  /// Whether the job that is running has asked for a module.
  bool has_imported = false;
};

JsValue load_packed(Evaluator& evaluator, const Arguments& arguments) {
  const auto found = std::ranges::find(packed_modules, arguments.text(0), &PackedModule::name);
  if (found == packed_modules.end()) {
    return {};
  }
  const Realm& realm = evaluator.realm;
  const auto* bytes = reinterpret_cast<const uint8_t*>(found->bytecode.data());
  return run_code(realm, read_bytecode(realm, {bytes, found->bytecode.size()}));
}

std::vector<Rule> rules_in(const JsValue& list) {
  std::vector<Rule> rules;
  rules.reserve(list.length());
  for (uint32_t index = 0; index < list.length(); ++index) {
    rules.push_back({list.at(index).at(0).text(), list.at(index).at(1).text()});
  }
  return rules;
}

JsValue compile(Evaluator& evaluator, JSValueConst source, const std::string& name, Goal goal) {
  return compile_source(evaluator.realm, source, name, goal, [&](std::string_view text) {
    const auto has = [&](std::string_view word) {
      return text.find(word) != std::string_view::npos;
    };
    const bool may_have_idioms = has("WebAssembly") || has("MIN_SAFE_INTEGER");
    const std::optional<std::string> replaced =
        may_have_idioms ? rewrite(text, rules_in(evaluator.get_rules.call())) : std::nullopt;
    const std::optional<std::string> mended = mend_loops(replaced ? *replaced : text);
    return mended ? mended : replaced;
  });
}

template <Goal Kind>
JsValue run_source(Evaluator& evaluator, const Arguments& arguments) {
  return run_code(evaluator.realm,
                  compile(evaluator, arguments.string(0), arguments.text(1), Kind));
}

// The realm's list of modules keeps the result alive.
JSModuleDef* load_module(Evaluator& evaluator, const char* name) {
  const Realm& realm = evaluator.realm;
  const JsValue loader = evaluator.get_loader.call();
  const JsValue loaded = loader.get("load").call({realm.string(name)});
  JsValue code;
  try {
    code = compile(evaluator, loaded.get("source").raw(), name, Goal::module);
  } catch (const Thrown&) {
    const JsValue error = realm.own(JS_GetException(realm.context()));
    loaded.get("fail").call({error});
    JS_Throw(realm.context(), JsValue{error}.release());
    throw;
  }
  auto* const module = static_cast<JSModuleDef*>(JS_VALUE_GET_PTR(code.raw()));
  loaded.get("finish").call({realm.own(JS_GetImportMeta(realm.context(), module))});
  return module;
}

JSModuleDef* load_hook(JSContext* /*context*/, const char* name, void* opaque,
                       JSValueConst /*attributes*/) {
  auto& evaluator = *static_cast<Evaluator*>(opaque);
  JSModuleDef* module = nullptr;
  guarded(evaluator.realm, [&] {
    module = load_module(evaluator, name);
    return JS_UNDEFINED;
  });
  return module;
}

char* resolve_hook(JSContext* context, const char* importer, const char* specifier, void* opaque) {
  auto& evaluator = *static_cast<Evaluator*>(opaque);
  Realm& realm = evaluator.realm;
  char* name = nullptr;
  evaluator.has_imported = true;
  guarded(realm, [&] {
    const JsValue resolve = evaluator.get_loader.call().get("resolve");
    const JsValue resolved = resolve.call({realm.string(specifier), realm.string(importer)});
    name = js_strdup(context, resolved.text().c_str());
    return JS_UNDEFINED;
  });
  return name;
}

void track_rejection(JSContext* context, JSValueConst promise, JSValueConst reason,
                     JS_BOOL is_handled, void* opaque) {
  auto& evaluator = *static_cast<Evaluator*>(opaque);
  auto& rejections = evaluator.rejections;
  if (is_handled == 0) {
    rejections.emplace_back(evaluator.realm.share(promise), evaluator.realm.share(reason));
    return;
  }
  const auto found = std::find_if(rejections.rbegin(), rejections.rend(), [&](const auto& each) {
    return JS_VALUE_GET_PTR(each.first.raw()) == JS_VALUE_GET_PTR(promise);
  });
  if (found != rejections.rend()) {
    rejections.erase(std::next(found).base());
  }
  // A module that throws also rejects a promise of QuickJS's own, which nothing can handle.
  if (evaluator.has_imported) {
    std::erase_if(rejections, [&](const auto& each) {
      return JS_SameValue(context, each.second.raw(), reason) != 0;
    });
  }
}

// QuickJS cannot load a module in the middle of evaluating another, as a nested job might.
JsValue run_jobs(Evaluator& evaluator, const Arguments& /*arguments*/) {
  Realm& realm = evaluator.realm;
  if (evaluator.is_running_jobs) {
    return {};
  }
  const Override<bool> running{evaluator.is_running_jobs, true};
  do {
    evaluator.has_imported = false;
    if (realm.is_stopping()) {
      throw Thrown{};
    }
  } while (check(JS_ExecutePendingJob(realm.runtime(), nullptr)) != 0);
  return {};
}

JsValue take_rejections(Evaluator& evaluator, const Arguments& /*arguments*/) {
  if (evaluator.rejections.empty()) {
    return {};
  }
  JsValue list = evaluator.realm.array();
  uint32_t index = 0;
  for (const auto& [promise, reason] : std::exchange(evaluator.rejections, {})) {
    list.set(index++, evaluator.realm.array({promise, reason}));
  }
  return list;
}

JsValue inspect_promise(Evaluator& evaluator, const Arguments& arguments) {
  const Realm& realm = evaluator.realm;
  const int state = JS_PromiseState(realm.context(), arguments.raw(0));
  if (state < 0) {
    return {};
  }
  const char* const name = state == JS_PROMISE_PENDING     ? "pending"
                           : state == JS_PROMISE_FULFILLED ? "fulfilled"
                                                           : "rejected";
  return realm.array(
      {realm.string(name), realm.own(JS_PromiseResult(realm.context(), arguments.raw(0)))});
}

}  // namespace

void define_script_methods(Realm& realm, const JsValue& target) {
  auto owner = std::make_unique<Evaluator>(realm);
  Evaluator& evaluator = *owner;
  // Nothing ever lets go of this reference, so it lasts until the realm is closed.
  static_cast<void>(realm.wrap(std::move(owner)).release());
  JS_SetModuleLoaderFunc2(realm.runtime(), resolve_hook, load_hook, nullptr, &evaluator);
  JS_SetHostPromiseRejectionTracker(realm.runtime(), track_rejection, &evaluator);

  define_methods<Evaluator>(realm, target, evaluator,
                            {
                                {"loadPacked", load_packed},
                                {"runScript", run_source<Goal::script>},
                                {"runModule", run_source<Goal::module>},
                                {"setModuleLoader",
                                 [](Evaluator& evaluator, const Arguments& arguments) {
                                   evaluator.get_loader = arguments.function(0);
                                   return JsValue{};
                                 }},
                                {"setRewriteRules",
                                 [](Evaluator& evaluator, const Arguments& arguments) {
                                   evaluator.get_rules = arguments.function(0);
                                   return JsValue{};
                                 }},
                                {"runJobs", run_jobs},
                                {"takeRejections", take_rejections},
                                {"inspectPromise", inspect_promise},
                                {"backtrace",
                                 [](Evaluator& evaluator, const Arguments& /*arguments*/) {
                                   return evaluator.realm.string(evaluator.realm.backtrace());
                                 }},
                            });
}

}  // namespace backstop::js
