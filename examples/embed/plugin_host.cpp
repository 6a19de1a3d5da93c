// plugin_host PLUGIN...
// Calls `transform(21)` in each plug-in, and survives one that throws, traps or never returns.
// A plug-in may be text, or C or C++ as Emscripten or wasi-sdk builds it.
#include <backstop/backstop.h>
#include <backstop/emscripten.h>

#include <chrono>
#include <cstdint>
#include <future>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr int32_t input = 21;
constexpr uint64_t memory_limit = uint64_t{64} << 20U;
constexpr std::chrono::seconds time_limit{1};

std::string explain(const backstop::Instance& plugin, const backstop::Exception& exception) {
  if (const auto thrown = backstop::cpp_exception(plugin, exception)) {
    return backstop::printable(thrown->type_name + ": " + thrown->what.value_or(""));
  }
  std::string text = "an exception with";
  for (const backstop::Value& value : exception.payload()) {
    text.append(" ").append(to_string(value));
  }
  return text;
}

std::string transform(backstop::Store& store, const std::string& path) {
  const backstop::Module module = backstop::load_program(store.engine(), path);
  backstop::Linker linker{store};
  const backstop::Emscripten host = backstop::add_emscripten(linker, module);
  const backstop::Instance plugin = linker.instantiate(module);
  host.initialize(plugin);
  try {
    return "returned " + std::to_string(plugin.func<int32_t(int32_t)>("transform")(input));
  } catch (const backstop::Exception& exception) {
    return "threw " + explain(plugin, exception);
  }
}

// Each plug-in has a store of its own, and runs on a thread that this one watches.
std::string run(const backstop::Engine& engine, const std::string& path) {
  backstop::Store store{engine, {.max_memory = memory_limit}};
  const backstop::Interrupter interrupter = store.interrupter();
  auto outcome = std::async(std::launch::async, [&] { return transform(store, path); });
  if (outcome.wait_for(time_limit) == std::future_status::timeout) {
    interrupter.interrupt();
  }
  try {
    return outcome.get();
  } catch (const backstop::Trap& trap) {
    return trap.kind() == backstop::TrapKind::interrupted ? "ran out of time"
                                                          : std::string{"trapped: "} + trap.what();
  } catch (const backstop::Error& error) {
    return std::string{"failed: "} + error.what();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const backstop::Engine engine{{.interruptible_loops = true}};
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) {
    std::cout << path << ' ' << run(engine, path) << '\n';
  }
}
