// What suspension and snapshots cost. BACKSTOP_LUA names the lua.js that
// `python3 -m scripts.lib.lua_library` builds.
#include <backstop/library.h>
#include <backstop/task.h>
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <vector>

namespace {

using namespace backstop;

constexpr const char* waiter_text = R"(
  (import "host" "wait" (func $wait (result i32)))
  (func (export "serve") (loop $again (br_if $again (call $wait))))
)";

struct Waiter {
  Instance instantiate() {
    Linker linker{store};
    linker.define("host", "wait", [this] {
      return suspend<int32_t>(store, [this](const Resumer<int32_t>& next) { resume = next; });
    });
    return linker.instantiate(Module::from_text(engine, waiter_text));
  }

  Task<> start() { return {store, instance.func<void()>("serve")}; }

  Engine engine{{.tier = has_jit() ? Tier::jit : Tier::interp}};
  Store store{engine};
  std::optional<Resumer<int32_t>> resume;
  Instance instance = instantiate();
};

void suspend_and_resume(benchmark::State& state) {
  Waiter waiter;
  const Task task = waiter.start();
  for ([[maybe_unused]] auto _ : state) {
    waiter.resume.value()(1);
  }
  waiter.resume.value()(0);
  task.result().value();
}

double resident_kibibytes() {
  constexpr double kibibyte = 1024;
  double size = 0;
  double resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> size >> resident_pages;
  return resident_pages * getpagesize() / kibibyte;
}

void many_suspended_calls(benchmark::State& state) {
  constexpr int count = 10'000;
  Waiter waiter;
  while (state.KeepRunningBatch(count)) {
    const double before = resident_kibibytes();
    std::vector<Task<>> tasks;
    while (tasks.size() < count) {
      tasks.push_back(waiter.start());
    }
    state.counters["KiB each"] = (resident_kibibytes() - before) / count;
  }
}

void lua_from_snapshot(benchmark::State& state) {
  const char* const path = std::getenv("BACKSTOP_LUA");  // NOLINT(concurrency-mt-unsafe)
  if (path == nullptr) {
    state.SkipWithError("BACKSTOP_LUA is not set");
    return;
  }
  const Engine engine;
  Store first{engine};
  const Library original{first, load_program(engine, path)};
  const auto lua = original.call<Address>("luaL_newstate");
  original.call("luaL_openlibs", lua);
  original.call("luaL_loadstring", lua, "return 6 * 7");
  const LibrarySnapshot snapshot = original.snapshot();

  for ([[maybe_unused]] auto _ : state) {
    Store store{engine};
    const Library copy{store, snapshot};
    copy.call("lua_pcallk", lua, 0, 1, 0, 0, nullptr);
    if (copy.call<int>("lua_tointegerx", lua, -1, nullptr) != 42) {
      state.SkipWithError("Lua gave a wrong result");
    }
  }
}

BENCHMARK(suspend_and_resume);
BENCHMARK(many_suspended_calls)->Unit(benchmark::kMicrosecond);
BENCHMARK(lua_from_snapshot)->Unit(benchmark::kMicrosecond);

}  // namespace
