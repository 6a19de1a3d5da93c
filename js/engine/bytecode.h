// Compiling JavaScript. QuickJS parses a large script in more than linear time, so its bytecode is
// kept in the code cache.
//
// QuickJS does not check bytecode. None may come from anywhere but here and the program itself.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "js/engine/realm.h"

namespace backstop::js {

enum class Goal : bool { script, module };

/// Gives what is to be parsed in place of a source, if anything. It must depend on nothing else.
using Rewriter = std::function<std::optional<std::string>(std::string_view source)>;

/// Code for `run_code`. A module's imports have been loaded.
JsValue compile_source(const Realm& realm, JSValueConst source, const std::string& name, Goal goal,
                       const Rewriter& rewrite);
JsValue read_bytecode(const Realm& realm, std::span<const uint8_t> bytecode);

/// Returns the script's value, or the promise of the module's end.
JsValue run_code(const Realm& realm, JsValue code);

}  // namespace backstop::js
