// The registry of imports: how this host provides each one, or why it cannot.
//
// The tables lie with what they name: Wasm bodies in control/, and host functions in system/,
// dylink/ and threads/. Only this registry consults them, and it tries the kinds in the order in
// which they are declared here.
#pragma once

#include <backstop/backstop.h>

#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "emscripten/control/bodies.h"
#include "emscripten/program/release.h"
#include "wasi/guest/binding.h"

namespace backstop::emscripten {

// The module gets a function of its own in place of the import.
struct WasmBody {
  BodyWriter write;
};

// A tag, a memory, or a function that needs no process. Each instance gets a new one.
struct Fresh {
  std::optional<Extern> (*make)(Store& store, const Import& import);
  bool is_for_any_toolchain;
  // The modules of a dynamically linked guest get the same one.
  bool is_shared = false;
};

// One of these bindings has its name, and perhaps its type.
struct HostFunction {
  std::span<const wasi::Binding> bindings;
};

// The same, for one that needs the dynamic linker.
struct LoaderFunction {
  std::span<const wasi::Binding> bindings;
};

struct Refusal {
  // Empty for an import that has nothing to do with Emscripten.
  std::string_view remedy;
  // A program that imports it calls it before `main`, so there is no point in starting.
  bool is_certain = false;
};

using Provision = std::variant<WasmBody, Fresh, HostFunction, LoaderFunction, Refusal>;

Provision provision_of(const rt::Module& module, const Release& release, const rt::Import& import);

}  // namespace backstop::emscripten
