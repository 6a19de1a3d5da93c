// Host functions whose bodies are C callbacks.
//
// An exception or a `longjmp` of the guest's never unwinds a callback's frame: it comes out of the
// nested call as a trap, and goes on when the callback returns that trap.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "api/c/trap.h"
#include "api/c/types.h"
#include "api/c/values.h"

struct backstop_caller_t {
  const backstop::c::SharedStore& store;
  const backstop::Caller& caller;
};

namespace backstop::c {
namespace {

// All three forms of callback, as one.
using CallbackBody =
    std::function<wasm_trap_t*(void* env, const backstop_caller_t* caller,
                               const wasm_val_vec_t* args, wasm_val_vec_t* results)>;

// The values of one call. A callback should return a copy of a reference that it was lent, but one
// that returns the reference itself, or one reference twice, must not have it deleted twice.
struct CallValues {
  ValueList args;
  ValueList results;

  ~CallValues() {
    const wasm_val_vec_t& returned = *results.get();
    for (size_t i = 0; returned.data != nullptr && i < returned.size; ++i) {
      const wasm_ref_t* reference = reference_in(returned.data[i]);
      if (reference != nullptr &&
          (is_among(args.elements(), reference) || is_among({returned.data, i}, reference))) {
        returned.data[i] = {};
      }
    }
  }

  static bool is_among(std::span<const wasm_val_t> values, const wasm_ref_t* reference) {
    return std::ranges::count(values, reference, reference_in) != 0;
  }
};

class Callback {
 public:
  Callback(SharedStore store, FuncType type, CallbackBody body, HostInfo env)
      : store_(std::move(store)),
        type_(std::move(type)),
        body_(std::move(body)),
        env_(std::move(env)) {}

  Result<> call(const Caller& caller, std::span<const Value> args, std::span<Value> results) const {
    CallValues values{export_values(store_, args, type_.params), {}};
    values.results = export_values(store_, results, type_.results);
    const backstop_caller_t context{store_, caller};
    const std::unique_ptr<wasm_trap_t, decltype(&wasm_trap_delete)> trap{
        body_(env_.pointer(), &context, values.args.get(), values.results.get()), wasm_trap_delete};
    if (trap != nullptr) {
      return pass_on(object_at<Failed>(trap.get()));
    }
    import_results(values.results.elements(), results);
    return {};
  }

 private:
  Failure pass_on(const Failed& failed) const {
    if (failed.info != nullptr && store_->is_open()) {
      store_->send_trap(message_of(failed.failure), failed.info);
    }
    return failed.failure;
  }

  void import_results(std::span<const wasm_val_t> returned, std::span<Value> results) const {
    if (returned.size() != results.size()) {
      throw UsageError{fmt::format("a callback changed the number of its results from {} to {}",
                                   results.size(), returned.size())};
    }
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = import_value(store_, returned[i], type_.results[i]);
    }
  }

  SharedStore store_;
  FuncType type_;
  CallbackBody body_;
  HostInfo env_;
};

// `adapter` is a CallbackBody that calls `callback`.
template <typename Function, typename Adapter>
wasm_func_t* new_func(const wasm_store_t* store, const wasm_functype_t* type, Function* callback,
                      const Adapter& adapter, HostInfo env) {
  return guarded([&] {
    required(callback, "callback");
    const SharedStore record = record_of(store);
    const auto& signature = type_at<FuncType>(type);
    const auto body = std::make_shared<const Callback>(record, signature, adapter, std::move(env));
    const auto call = [body](Caller& caller, std::span<const Value> args,
                             std::span<Value> results) {
      return body->call(caller, args, results);
    };
    return publish<wasm_func_t>(record, Func{record->store(), signature, call});
  });
}

}  // namespace

extern "C" {

wasm_func_t* wasm_func_new(wasm_store_t* store, const wasm_functype_t* type,
                           wasm_func_callback_t callback) {
  const auto adapter = [callback](void* /*env*/, auto* /*caller*/, auto* args, auto* results) {
    return callback(args, results);
  };
  return new_func(store, type, callback, adapter, {});
}

wasm_func_t* wasm_func_new_with_env(wasm_store_t* store, const wasm_functype_t* type,
                                    wasm_func_callback_with_env_t callback, void* env,
                                    Finalizer finalizer) {
  const auto adapter = [callback](void* pointer, auto* /*caller*/, auto* args, auto* results) {
    return callback(pointer, args, results);
  };
  return new_func(store, type, callback, adapter, {env, finalizer});
}

wasm_func_t* backstop_func_new(wasm_store_t* store, const wasm_functype_t* type,
                               backstop_callback_t callback, void* env, Finalizer finalizer) {
  return new_func(store, type, callback, callback, {env, finalizer});
}

wasm_instance_t* backstop_caller_instance(const backstop_caller_t* caller) {
  return guarded([&] {
    const backstop_caller_t& call = required(caller, "caller");
    return publish<wasm_instance_t>(call.store, call.caller.instance());
  });
}

wasm_memory_t* backstop_caller_memory(const backstop_caller_t* caller) {
  return guarded([&] {
    const backstop_caller_t& call = required(caller, "caller");
    return publish<wasm_memory_t>(call.store, call.caller.memory());
  });
}

}  // extern "C"

}  // namespace backstop::c
