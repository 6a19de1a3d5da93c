#include "js/engine/realm.h"

#include <backstop/error.h>
#include <pthread.h>

#include <algorithm>
#include <new>
#include <utility>

namespace backstop::js {
namespace {

// Below the deepest JavaScript frame, for native functions and the compiler.
constexpr uintptr_t native_headroom = uintptr_t{256} << 10U;
// Beyond --max-stack, for the frames of js/lib/ and for the parser.
constexpr uint64_t library_allowance = uint64_t{128} << 10U;
// QuickJS would otherwise look for cycles a dozen times while it loads one large script.
constexpr uint64_t first_collection = uint64_t{16} << 20U;
constexpr uint64_t least_collections_before_limit = 8;

struct Classes {
  JSClassID ordinary = 0;
  JSClassID opaque = 0;
  JSClassID function = 0;

  Classes() {
    for (JSClassID* id : {&ordinary, &opaque, &function}) {
      JS_NewClassID(id);
    }
  }
};

const Classes classes;

[[gnu::noinline]] uintptr_t stack_position() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

// Wasm measures --max-stack from its outermost call, and JavaScript from here.
uintptr_t first_stack_limit(uint64_t max_stack) {
  const uintptr_t position = stack_position();
  uint64_t room = std::min<uint64_t>(max_stack, position / 2) + library_allowance;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* bottom = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    const uintptr_t left = position - reinterpret_cast<uintptr_t>(bottom);
    room = std::min(room, left - std::min(native_headroom, left / 2));
  } else {
    room = std::min<uint64_t>(room, JS_DEFAULT_STACK_SIZE);
  }
  return position - room;
}

int refuse_change(JSContext* context) {
  JS_ThrowTypeError(context, "WebAssembly objects are opaque");
  return -1;
}

JSClassExoticMethods make_opaque_methods() {
  JSClassExoticMethods methods{};
  methods.delete_property = [](JSContext* context, auto...) { return refuse_change(context); };
  methods.define_own_property = [](JSContext* context, auto...) { return refuse_change(context); };
  methods.set_property = [](JSContext* context, auto...) { return refuse_change(context); };
  methods.set_prototype = [](JSContext* context, auto...) { return refuse_change(context); };
  methods.prevent_extensions = [](JSContext* context, auto...) { return refuse_change(context); };
  methods.is_extensible = [](JSContext* /*context*/, JSValueConst /*object*/) { return 0; };
  return methods;
}

JSValue call_native(JSContext* context, JSValueConst function, JSValueConst /*receiver*/, int count,
                    JSValueConst* arguments, int /*flags*/) {
  auto* const native = static_cast<Native*>(JS_GetOpaque(function, classes.function));
  return guarded(Realm::of(context), [&] {
    return static_cast<NativeFunction*>(native)->call({arguments, static_cast<size_t>(count)});
  });
}

}  // namespace

Realm::Realm(Store& store, const StoreLimits& limits)
    : store_(store),
      heap_(MemoryAccount{store}),
      runtime_(heap_.make_runtime()),
      context_(runtime_ == nullptr ? nullptr : JS_NewContext(runtime_)),
      max_stack_(limits.max_stack) {
  if (context_ == nullptr) {
    throw ResourceError{"there is no memory for the JavaScript engine"};
  }
  JS_SetRuntimeOpaque(runtime_, this);
  JS_SetContextOpaque(context_, this);
  JS_SetInterruptHandler(runtime_, poll, this);
  JS_SetGCThreshold(runtime_,
                    std::min(first_collection, limits.max_memory / least_collections_before_limit));
  set_stack_limit(first_stack_limit(limits.max_stack));
  define_classes();

  const JsValue global = own(JS_GetGlobalObject(context_));
  plain_error_class_ = global.get("Error");
  error_class_ = plain_error_class_;
  marker_ = own(JS_NewCFunction(context_, enter_marker, "<wasm>", 0));
  function_prototype_ = global.get("Function").get("prototype");
}

Realm::~Realm() {
  close();
}

void Realm::close() {
  is_closed_ = true;
  natives_.clear();
}

void Realm::define_classes() {
  static JSClassExoticMethods opaque_methods = make_opaque_methods();
  const JSClassDef ordinary{"Object", finalize, nullptr, nullptr, nullptr};
  const JSClassDef opaque{"Object", finalize, nullptr, nullptr, &opaque_methods};
  const JSClassDef function{"Function", finalize, nullptr, call_native, nullptr};
  check(JS_NewClass(runtime_, classes.ordinary, &ordinary));
  check(JS_NewClass(runtime_, classes.opaque, &opaque));
  check(JS_NewClass(runtime_, classes.function, &function));
}

Native* Realm::find_native(JSValueConst value) {
  JSClassID id = JS_GetClassID(value);
  const bool is_ours = id == classes.ordinary || id == classes.opaque || id == classes.function;
  return is_ours ? static_cast<Native*>(JS_GetAnyOpaque(value, &id)) : nullptr;
}

void Realm::finalize(JSRuntime* runtime, JSValue object) {
  Realm& realm = *static_cast<Realm*>(JS_GetRuntimeOpaque(runtime));
  if (Native* const native = realm.is_closed_ ? nullptr : find_native(object)) {
    // Its destructor may end others.
    const std::unique_ptr<Native> owner = std::move(*native->place_);
    realm.natives_.erase(native->place_);
  }
}

JsValue Realm::adopt(JsValue object, std::unique_ptr<Native> native) {
  Native& adopted = *natives_.emplace_front(std::move(native));
  adopted.place_ = natives_.begin();
  JS_SetOpaque(object.raw(), &adopted);
  return object;
}

JsValue Realm::wrap(std::unique_ptr<Native> native, const JsValue& prototype, Exposure exposure) {
  const JSClassID id = exposure == Exposure::opaque ? classes.opaque : classes.ordinary;
  return adopt(own(JS_NewObjectProtoClass(context_, prototype.raw(), id)), std::move(native));
}

JsValue Realm::wrap_function(std::unique_ptr<NativeFunction> function) {
  return adopt(own(JS_NewObjectProtoClass(context_, function_prototype_.raw(), classes.function)),
               std::move(function));
}

JsValue Realm::boolean(bool value) const {
  return own(JS_NewBool(context_, static_cast<int>(value)));
}

JsValue Realm::number(double value) const {
  return own(JS_NewFloat64(context_, value));
}

JsValue Realm::string(std::string_view utf8) const {
  return own(JS_NewStringLen(context_, utf8.empty() ? "" : utf8.data(), utf8.size()));
}

JsValue Realm::array(std::initializer_list<JsValue> elements) const {
  JsValue array = own(JS_NewArray(context_));
  uint32_t index = 0;
  for (const JsValue& element : elements) {
    array.set(index++, element);
  }
  return array;
}

JsValue Realm::buffer(std::string_view bytes) const {
  return own(JS_NewArrayBufferCopy(context_, reinterpret_cast<const uint8_t*>(bytes.data()),
                                   bytes.size()));
}

JsValue Realm::error(std::string_view message, const JsValue& constructor) const {
  const JsValue text = string(message);
  JSValue argument = text.raw();
  const JsValue& target = constructor.is_undefined() ? error_class_ : constructor;
  return own(JS_CallConstructor2(context_, error_class_.raw(), target.raw(), 1, &argument));
}

std::string Realm::backtrace() const try {
  const JsValue stack = plain_error_class_.call().get("stack");
  return stack.is_string() ? stack.text() : "";
} catch (const Thrown&) {
  JS_FreeValue(context_, JS_GetException(context_));
  return "";
}

JSValue Realm::enter_marker(JSContext* context, JSValueConst /*receiver*/, int /*count*/,
                            JSValueConst* /*arguments*/) {
  Realm& realm = of(context);
  return realm.run_marked_(realm);
}

// QuickJS takes the limit as a distance from where it is told that the top is.
void Realm::set_stack_limit(uintptr_t limit) {
  stack_limit_ = limit;
  JS_UpdateStackTop(runtime_);
  const uintptr_t position = stack_position();
  JS_SetMaxStackSize(runtime_, position > limit ? position - limit : 1);
}

void Realm::begin_stack(uint64_t size) {
  set_stack_limit(stack_position() - size - library_allowance);
}

int Realm::poll(JSRuntime* runtime, void* opaque) {
  Realm& realm = *static_cast<Realm*>(opaque);
  if (realm.store_.interrupted()) {
    realm.note_interruption();
  }
  if (realm.heap_.is_overdrawn() && !realm.is_stopping()) {
    JS_RunGC(runtime);
    if (!realm.heap_.settle()) {
      realm.is_out_of_memory_ = true;
      realm.exit(failed_status);
    }
  }
  return static_cast<int>(realm.is_stopping());
}

void Realm::exit(int status) {
  if (!is_stopping()) {
    exit_status_ = status;
  }
}

void Realm::note_interruption(const std::string& inner_frames) {
  if (!is_stopping()) {
    interrupted_at_ = inner_frames;
    *interrupted_at_ += backtrace();
    if (observer_) {
      observer_();
    }
  }
}

JSValue Realm::unwind() const {
  JS_Throw(context_, JS_NULL);
  JS_SetUncatchableException(context_, 1);
  return JS_EXCEPTION;
}

JSValue Realm::throw_current() noexcept {
  if (is_stopping()) {
    return unwind();
  }
  try {
    throw;
  } catch (const Thrown&) {
    return JS_EXCEPTION;
  } catch (const std::bad_alloc&) {
    return JS_ThrowOutOfMemory(context_);
  } catch (const ResourceError& refusal) {
    return JS_ThrowRangeError(context_, "%s", refusal.what());
  } catch (const UsageError& mistake) {
    return JS_ThrowTypeError(context_, "%s", mistake.what());
  } catch (const std::exception& other) {
    return JS_ThrowInternalError(context_, "%s", other.what());
  }
}

}  // namespace backstop::js
