#include "js/wasm/clock_import.h"

#include <bit>
#include <chrono>
#include <optional>

namespace backstop::js {
namespace {

bool is_date_now(const Realm& realm, const JsValue& function) try {
  const JsValue global = realm.own(JS_GetGlobalObject(realm.context()));
  const JsValue date = global.own_value("Date");
  // Only an ordinary function is sure to run no code when it is asked for a property.
  return JS_GetClassID(date.raw()) == JS_GetClassID(function.raw()) &&
         JS_StrictEq(realm.context(), date.own_value("now").raw(), function.raw()) != 0;
} catch (const Thrown&) {
  JS_FreeValue(realm.context(), JS_GetException(realm.context()));
  return false;
}

double milliseconds_since_1970() {
  using namespace std::chrono;
  return static_cast<double>(floor<milliseconds>(system_clock::now().time_since_epoch()).count());
}

bool has_come_since(double start, double time) {
  return start <= time && time <= milliseconds_since_1970();
}

}  // namespace

NumberCallable read_clock_or(Realm& realm, const Objects& objects, const ClockImport& import,
                             NumberCallable general) {
  return [&realm, &objects, original = import.original_now, general = std::move(general),
          has_told_time = false,
          checked_turn = std::optional<uint64_t>{}](Caller& caller, auto arguments) mutable {
    if (!has_told_time) {
      const double start = milliseconds_since_1970();
      Result<uint64_t> time = general(caller, arguments);
      has_told_time = time && has_come_since(start, std::bit_cast<double>(time.value()));
      return time;
    }
    if (checked_turn != objects.script_turns() && !is_date_now(realm, original)) {
      return general(caller, arguments);
    }
    checked_turn = objects.script_turns();
    return Result<uint64_t>{std::bit_cast<uint64_t>(milliseconds_since_1970())};
  };
}

}  // namespace backstop::js
