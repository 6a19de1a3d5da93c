// The native half of JSPI, by which Wasm waits for a promise: js/lib/wasm/promises.js has the rest.
//
// Each call of a `WebAssembly.promising` function is a Task. QuickJS keeps one list of its frames,
// so a task is suspended only while its stack has none, which is also the specification's rule.
#pragma once

#include <backstop/backstop.h>
#include <backstop/task.h>

#include <memory>
#include <vector>

#include "js/engine/methods.h"
#include "js/wasm/calls.h"

namespace backstop::js {

struct SuspendingObject final : Native {
  explicit SuspendingObject(JsValue callable) : callable(std::move(callable)) {}
  JsValue callable;
};

struct PromisedCall;

class Tasks {
 public:
  Tasks(Realm& realm, Objects& objects, Calls& calls)
      : realm_(realm), objects_(objects), calls_(calls) {}

  /// Like Calls::make_import, but the task then waits for what `callable` has returned.
  Func make_import(const Module& module, size_t position, const JsValue& callable);

  /// `makeSuspending`, `makeTask` and `runTask`.
  void define_methods_in(const JsValue& target);

 private:
  class TaskObject;

  JsValue make_task(const Arguments& arguments);
  JsValue run_task(const Arguments& arguments);
  void enter(PromisedCall& call);
  Result<> wait(PromisedCall& call);

  Realm& realm_;
  Objects& objects_;
  Calls& calls_;
  PromisedCall* running_ = nullptr;
  /// The innermost import that is not on the stack of `running_`.
  const RunningImport* beneath_running_ = nullptr;
  /// Ending a task is a call into the store, which a finalizer must not make.
  std::vector<std::shared_ptr<PromisedCall>> abandoned_;
};

}  // namespace backstop::js
