// Any module, with any script beside it, is refused with an Error or else loads, links and runs as
// under wasm-run. That takes in the script's names and packages, the substitute bodies, and the
// reading of thrown objects and their types. Every message is safe on a terminal, and the guest
// stays within its grants.
//
// An input is a binary module, and then perhaps `script_marker` and the text of its script.
#include <backstop/backstop.h>
#include <backstop/emscripten.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/fuzz/support/sandbox.h"

namespace backstop::fuzz {
namespace {

using namespace std::literals;

constexpr std::string_view script_marker = "\n// script\n";
constexpr StoreLimits limits{.max_memory = uint64_t{64} << 20U, .max_stack = uint64_t{64} << 10U};
constexpr size_t max_calls = 24;
// The longest input is far shorter, and no message may grow faster than what it quotes.
constexpr size_t longest_message = size_t{32} << 20U;

void check_message(std::string text) {
  require(text.size() < longest_message, "a message is out of all proportion");
  std::ranges::replace(text, '\n', ' ');
  require(printable(text) == text, "a message is not printable: " + printable(text));
}

std::jthread keep_interrupting(const Interrupter& interrupter) {
  return std::jthread{[interrupter](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    while (!stop.stop_requested()) {
      std::condition_variable_any{}.wait_for(lock, stop, 5ms, [] { return false; });
      interrupter.interrupt();
    }
  }};
}

// Lets anything but the library's own errors escape.
void examine(const Instance& instance, const Failure& failure) {
  try {
    failure.raise();
  } catch (const Error&) {
    check_message(describe(instance, failure));
  }
  if (const Exception* exception = failure.exception()) {
    static_cast<void>(attempt([&] { return release_cpp_exception(instance, *exception); }));
  }
}

// Calls the exports whose parameters are all i32, with addresses at which the seeds have data.
void call_exports(const Instance& instance) {
  constexpr int32_t address = 256;
  size_t calls = 0;
  for (const Export& entry : instance.module().exports()) {
    const auto* type = std::get_if<FuncType>(&entry.type);
    if (type == nullptr || type->params != std::vector(type->params.size(), ValueType::i32) ||
        ++calls > max_calls) {
      continue;
    }
    const std::vector arguments(type->params.size(), Value{address});
    if (const auto result = instance.func(entry.name).try_call(arguments); !result) {
      examine(instance, result.failure());
    }
  }
}

Emscripten add_host(Linker& linker, const Module& module) {
  try {
    return add_emscripten(
        linker, module,
        {.arguments = {"program", "x"}, .directories = Sandbox::instance().grants()});
  } catch (const InvalidModule& error) {
    const std::string message = error.what();
    require(message.find("--preload-file") != std::string::npos,
            "the rewritten module is invalid: " + message);
    throw;
  }
}

void run_program(const std::string& path) {
  static const Engine engine{{.tier = Tier::interp, .interruptible_loops = true}};
  const Module module = load_program(engine, path);
  Store store{engine, limits};
  Linker linker{store};
  const Emscripten host = add_host(linker, module);
  if (module.imports().size() % 4 != 0) {
    linker.trap_unknown_imports();
  }
  const std::jthread watchdog = keep_interrupting(store.interrupter());
  const Result<Instance> instance = linker.try_instantiate(module);
  if (!instance) {
    check_message(describe(instance.failure()));
    return;
  }
  if (const auto result = attempt([&] { return host.run(instance.value()); }); !result) {
    examine(instance.value(), result.failure());
  }
  call_exports(instance.value());
}

// Returns the path to run.
std::string write_program(std::string_view input) {
  const test::TempDir& folder = Sandbox::instance().folder();
  static const std::string package = folder.write("program/program.data", std::string(4096, 'd'));
  const size_t marker = input.find(script_marker);
  std::string module = folder.write("program/program.wasm", input.substr(0, marker));
  if (marker == std::string_view::npos) {
    std::filesystem::remove(folder.path("program/program.js"));
    return module;
  }
  return folder.write("program/program.js", input.substr(marker + script_marker.size()));
}

}  // namespace
}  // namespace backstop::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace backstop;
  using namespace backstop::fuzz;
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  // Finding invalid modules is the work of decode_fuzzer.
  static const Engine engine{{.tier = Tier::interp}};
  const std::span binary{data, std::min(input.find(script_marker), size)};
  if (!attempt([&] { return Module::from_bytes(engine, binary); })) {
    constexpr int keep_out_of_corpus = -1;
    return keep_out_of_corpus;
  }
  const std::string path = write_program(input);
  Sandbox::instance().run([&] {
    try {
      run_program(path);
    } catch (const Error& error) {
      check_message(error.what());
    }
  });
  return 0;
}
