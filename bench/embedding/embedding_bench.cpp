// What it costs to cross between the host and compiled code. Every time is for one operation.
#include <backstop/backstop.h>
#include <benchmark/benchmark.h>

#include <cstdint>

namespace {

using backstop::Result;

// Calls out to the host are made by a guest loop of this length, so that entering it does not
// count.
constexpr int32_t batch = 1000;

constexpr const char* guest_text = R"(
  (module
    (import "host" "error" (tag $error (param i32)))
    (import "host" "increment" (func $increment (param i32) (result i32)))
    (import "host" "fail" (func $fail (param i32) (result i32)))
    (memory 1)
    (table funcref (elem $increment_here))
    (global (mut i32) (i32.const 0))
    (data (i32.const 16) "a small module")

    (func $increment_here (export "increment") (param i32) (result i32)
      (i32.add (local.get 0) (i32.const 1)))

    (func (export "throw") (param i32) (result i32)
      (throw $error (local.get 0)))

    (func (export "call_host") (param $count i32) (result i32) (local $done i32)
      (loop $again
        (local.set $done (call $increment (local.get $done)))
        (br_if $again (i32.lt_u (local.get $done) (local.get $count))))
      (local.get $done))

    (func (export "catch_from_host") (param $count i32) (result i32) (local $done i32)
      (loop $again
        (try
          (do (return (call $fail (local.get $done))))
          (catch $error (local.set $done)))
        (br_if $again (i32.lt_u (local.get $done) (local.get $count))))
      (local.get $done)))
)";

backstop::Engine make_engine() {
  return backstop::Engine{
      {.tier = backstop::has_jit() ? backstop::Tier::jit : backstop::Tier::interp}};
}

backstop::Instance instantiate(backstop::Store& store, const backstop::Module& module) {
  const backstop::Tag<int32_t> error{store};
  backstop::Linker linker{store};
  linker.define("host", "error", error);
  linker.define("host", "increment", [](int32_t value) { return value + 1; });
  linker.define("host", "fail",
                [error](int32_t value) -> Result<int32_t> { return error(value + 1); });
  return linker.instantiate(module);
}

struct Guest {
  backstop::TypedFunc<int32_t(int32_t)> function(const char* name) const {
    return instance.func<int32_t(int32_t)>(name);
  }

  backstop::Engine engine = make_engine();
  backstop::Store store{engine};
  backstop::Instance instance = instantiate(store, backstop::Module::from_text(engine, guest_text));
};

template <typename Function>
void time_increments(benchmark::State& state, const Function& increment) {
  int32_t done = 0;
  for ([[maybe_unused]] auto _ : state) {
    done = increment(done);
  }
  if (done != state.iterations()) {
    state.SkipWithError("the calls gave a wrong result");
  }
}

void native_indirect_call(benchmark::State& state) {
  int32_t (*volatile increment)(int32_t) = [](int32_t value) { return value + 1; };
  time_increments(state, increment);
}

void typed_call(benchmark::State& state) {
  const Guest guest;
  time_increments(state, guest.function("increment"));
}

void dynamic_call(benchmark::State& state) {
  const Guest guest;
  const backstop::Func increment = guest.instance.func("increment");
  time_increments(state, [&](int32_t value) { return increment.call({value})[0].i32(); });
}

void time_guest_loop(benchmark::State& state, const char* name) {
  const Guest guest;
  const auto loop = guest.function(name);
  while (state.KeepRunningBatch(batch)) {
    if (loop(batch) != batch) {
      state.SkipWithError("the loop gave a wrong result");
    }
  }
}

void call_to_host(benchmark::State& state) {
  time_guest_loop(state, "call_host");
}

void host_throws_guest_catches(benchmark::State& state) {
  time_guest_loop(state, "catch_from_host");
}

void guest_throws_host_gets_result(benchmark::State& state) {
  const Guest guest;
  const auto thrower = guest.function("throw");
  time_increments(state, [&](int32_t value) { return thrower.try_call(0) ? value : value + 1; });
}

// All that a fresh sandbox takes: a store, host functions, an instance with a memory, and its end.
void instantiate_in_new_store(benchmark::State& state) {
  const backstop::Engine engine = make_engine();
  const backstop::Module module = backstop::Module::from_text(engine, guest_text);
  for ([[maybe_unused]] auto _ : state) {
    backstop::Store store{engine};
    benchmark::DoNotOptimize(instantiate(store, module));
  }
}

BENCHMARK(native_indirect_call);
BENCHMARK(typed_call);
BENCHMARK(dynamic_call);
BENCHMARK(call_to_host);
BENCHMARK(host_throws_guest_catches);
BENCHMARK(guest_throws_host_gets_result);
BENCHMARK(instantiate_in_new_store)->Unit(benchmark::kMicrosecond);

}  // namespace
