// The native functions that js/lib/ is written on. js/lib/native.d.ts declares them all.
//
// A script could get hold of one, so each checks its arguments. None converts an argument, since
// that would run the script's code, which might detach a buffer that another argument has given.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "js/engine/realm.h"

namespace backstop::js {

/// Each accessor throws a TypeError unless the argument is of that type.
class Arguments {
 public:
  Arguments(Realm& realm, std::span<JSValueConst> values) : realm_(realm), values_(values) {}

  [[nodiscard]] Realm& realm() const { return realm_; }

  /// One that is missing is undefined.
  [[nodiscard]] JSValueConst raw(size_t index) const {
    return index < values_.size() ? values_[index] : JS_UNDEFINED;
  }
  [[nodiscard]] JsValue value(size_t index) const { return realm_.share(raw(index)); }
  [[nodiscard]] bool has(size_t index) const { return JS_IsUndefined(raw(index)) == 0; }

  /// Those that follow the one at `index`, which must exist.
  [[nodiscard]] std::span<JSValueConst> after(size_t index) const {
    return values_.subspan(index + 1);
  }

  [[nodiscard]] bool flag(size_t index) const;
  [[nodiscard]] double number(size_t index) const;
  /// A number or a BigInt, modulo 2^64.
  [[nodiscard]] int64_t integer(size_t index) const;
  [[nodiscard]] JSValueConst string(size_t index) const;
  [[nodiscard]] std::string text(size_t index) const;
  /// Of a typed array. They are valid until JavaScript next runs.
  [[nodiscard]] std::span<uint8_t> bytes(size_t index) const;
  [[nodiscard]] JsValue function(size_t index) const;

  /// A `Kind` has a `name` for the message.
  template <typename Kind>
  [[nodiscard]] Kind& native(size_t index) const {
    Kind* const native = Realm::unwrap<Kind>(raw(index));
    require(native != nullptr, Kind::name);
    return *native;
  }

 private:
  void require(bool condition, const char* expected) const;

  Realm& realm_;
  std::span<JSValueConst> values_;
};

template <typename Owner>
struct Method {
  const char* name;
  JsValue (*body)(Owner& owner, const Arguments& arguments);
};

/// Makes each of `methods` a property of `target`. `owner` must last until the realm is closed.
/// If it has a member `run`, that is given each method to call.
template <typename Owner>
void define_methods(Realm& realm, const JsValue& target, Owner& owner,
                    std::initializer_list<Method<Owner>> methods) {
  struct Bound final : NativeFunction {
    Bound(Realm& realm, Owner& owner, Method<Owner> method)
        : realm(realm), owner(owner), method(method) {}

    JSValue call(std::span<JSValueConst> values) override {
      const Arguments arguments{realm, values};
      if constexpr (requires { owner.run(method, arguments); }) {
        return owner.run(method, arguments).release();
      } else {
        return method.body(owner, arguments).release();
      }
    }

    Realm& realm;
    Owner& owner;
    Method<Owner> method;
  };
  for (const Method<Owner>& method : methods) {
    target.set(method.name, realm.wrap_function(std::make_unique<Bound>(realm, owner, method)));
  }
}

}  // namespace backstop::js
