// Emscripten's import `() => Date.now()`, by which C asks for the time of day. A database does that
// for each statement, and the way through QuickJS takes several times as long as the clock does.
//
// A script may replace `Date.now`, as fake timers do. That is looked for whenever it has run. Its
// `Date` may also be a variable of its own, so the import is called until it has told the true
// time.
#pragma once

#include <backstop/binding.h>

#include <utility>

#include "js/wasm/objects.h"

namespace backstop::js {

/// Stands for such an import. js/lib/wasm/forwarders.js finds them.
struct ClockImport final : Native {
  ClockImport(JsValue callable, JsValue original_now)
      : callable(std::move(callable)), original_now(std::move(original_now)) {}

  JsValue callable;
  JsValue original_now;
};

/// Reads the clock itself while `Date.now` is the original, and otherwise calls `general`.
NumberCallable read_clock_or(Realm& realm, const Objects& objects, const ClockImport& import,
                             NumberCallable general);

}  // namespace backstop::js
