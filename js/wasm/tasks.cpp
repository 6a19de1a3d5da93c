#include "js/wasm/tasks.h"

#include <backstop/binding.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace backstop::js {
namespace {

// What a task counts against --max-memory: the pages of its stack that a shallow call touches.
constexpr uint64_t task_cost = uint64_t{64} << 10U;
constexpr uint64_t largest_task_stack = uint64_t{256} << 20U;

}  // namespace

struct PromisedCall {
  PromisedCall(const Realm& realm, const Func& func, std::span<const Value> arguments)
      : charge(realm.heap().account(), task_cost),
        func(func),
        arguments(arguments.begin(), arguments.end()) {}

  Charge charge;
  Func func;
  std::vector<Value> arguments;
  /// What it waits for, and then how that was settled.
  JsValue exchanged;
  bool is_rejected = false;
  /// Set while it waits.
  std::optional<Resumer<>> resumer;
  bool has_started = false;
  std::optional<Task<std::vector<Value>>> task;
};

class Tasks::TaskObject final : public Native {
 public:
  static constexpr const char* name = "a task";

  TaskObject(Tasks& tasks, std::shared_ptr<PromisedCall> call)
      : tasks_(tasks), call_(std::move(call)) {}
  ~TaskObject() override { tasks_.abandoned_.push_back(std::move(call_)); }

  [[nodiscard]] PromisedCall& call() const { return *call_; }

 private:
  Tasks& tasks_;
  std::shared_ptr<PromisedCall> call_;
};

Func Tasks::make_import(const Module& module, size_t position, const JsValue& callable) {
  const auto body = [this, callable, type = std::get<FuncType>(module.imports()[position].type)](
                        Caller& caller, std::span<const Value> arguments,
                        std::span<Value> results) -> Result<> {
    PromisedCall* const call = calls_.innermost_import() == beneath_running_ ? running_ : nullptr;
    Result<> step = calls_.serve(caller, [&] {
      if (call == nullptr) {
        objects_.notice_growth();
        objects_.throw_as("SuspendError",
                          "only Wasm frames that WebAssembly.promising began can be suspended");
      }
      call->exchanged = realm_.own(calls_.call_script(callable, type, arguments));
      return JS_UNDEFINED;
    });
    if (step) {
      step = wait(*call);
    }
    if (!step) {
      return step;
    }
    return calls_.serve(caller, [&] {
      JsValue answer = std::move(call->exchanged);
      if (call->is_rejected) {
        return JS_Throw(realm_.context(), answer.release());
      }
      calls_.convert_returned(answer, type, results);
      return JS_UNDEFINED;
    });
  };
  return backstop::make_import(realm_.store(), module, position, body);
}

Result<> Tasks::wait(PromisedCall& call) {
  const uintptr_t stack_limit = realm_.stack_limit();
  Result<> resumed = suspend<>(realm_.store(), [&](const Resumer<>& each) { call.resumer = each; });
  if (resumed) {
    realm_.set_stack_limit(stack_limit);
  }
  return resumed;
}

JsValue Tasks::make_task(const Arguments& arguments) {
  std::exchange(abandoned_, {}).clear();
  const auto& function = arguments.native<ExportedFunction>(0);
  CallValues<Value> converted{function.type.params.size()};
  calls_.convert_arguments(function.type, arguments.after(0), converted);
  auto call = std::make_shared<PromisedCall>(realm_, function.func, converted.all());
  return realm_.wrap(std::make_unique<TaskObject>(*this, std::move(call)));
}

void Tasks::enter(PromisedCall& call) {
  const uintptr_t stack_limit = realm_.stack_limit();
  const Override<const RunningImport*> beneath{beneath_running_, calls_.innermost_import()};
  const Override<PromisedCall*> running{running_, &call};
  if (const std::optional<Resumer<>> resume = std::exchange(call.resumer, std::nullopt)) {
    (*resume)();
  } else if (!std::exchange(call.has_started, true)) {
    const uint64_t size = std::min(realm_.max_stack(), largest_task_stack);
    const auto body = [this, &call, size] {
      realm_.begin_stack(size);
      return call.func.try_call(call.arguments);
    };
    Task<std::vector<Value>> task{realm_.store(), body, {.max_stack = size}};
    call.task = std::move(task);
  } else {
    throw UsageError{"the task is not waiting"};
  }
  realm_.set_stack_limit(stack_limit);
}

// Returns whether the task is done, and its results or else what it waits for.
JsValue Tasks::run_task(const Arguments& arguments) {
  PromisedCall& call = arguments.native<TaskObject>(0).call();
  call.is_rejected = arguments.flag(1);
  call.exchanged = arguments.value(2);
  enter(call);
  objects_.notice_growth();
  if (!call.task || !call.task->done()) {
    return realm_.array({realm_.boolean(false), std::move(call.exchanged)});
  }
  const Result<std::vector<Value>>& result = call.task->result();
  if (!result) {
    return realm_.own(calls_.raise(result.failure(), FailedOn::task_stack));
  }
  return realm_.array({realm_.boolean(true), calls_.convert_results(result.value())});
}

void Tasks::define_methods_in(const JsValue& target) {
  define_methods<Tasks>(
      realm_, target, *this,
      {
          {"makeSuspending",
           [](Tasks& tasks, const Arguments& arguments) {
             return tasks.objects_.wrap(std::make_unique<SuspendingObject>(arguments.function(0)),
                                        "Suspending");
           }},
          {"makeTask",
           [](Tasks& tasks, const Arguments& arguments) { return tasks.make_task(arguments); }},
          {"runTask",
           [](Tasks& tasks, const Arguments& arguments) { return tasks.run_task(arguments); }},
      });
}

}  // namespace backstop::js
