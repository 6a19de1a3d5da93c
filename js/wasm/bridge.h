// All that joins one realm to its store: the native half of the WebAssembly namespace, whose other
// half is js/lib/wasm/.
#pragma once

#include "js/engine/methods.h"
#include "js/wasm/calls.h"
#include "js/wasm/failures.h"
#include "js/wasm/objects.h"
#include "js/wasm/tasks.h"
#include "js/wasm/traces.h"

namespace backstop::js {

struct Bridge {
  Bridge(Realm& realm, SharedBuffers& shared_buffers)
      : realm(realm),
        objects(realm, shared_buffers, calls),
        traces(realm),
        failures(realm, objects, traces),
        calls(realm, objects, failures),
        tasks(realm, objects, calls) {
    realm.observe_interruption([this] { traces.note_interruption(calls.innermost_import()); });
  }

  Realm& realm;
  Objects objects;
  Traces traces;
  Failures failures;
  Calls calls;
  Tasks tasks;
};

/// Modules, instances and calls.
void define_module_methods(Bridge& bridge, const JsValue& target);
/// Memories, tables, globals, tags and exceptions.
void define_entity_methods(Bridge& bridge, const JsValue& target);

}  // namespace backstop::js
