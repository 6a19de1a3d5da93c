// A guest makes any sequence of WASI calls and Emscripten system calls, with any arguments, and
// each one returns, traps or exits. It stays within its grants and leaks nothing: see Sandbox.
#include <backstop/backstop.h>
#include <backstop/emscripten.h>
#include <fmt/format.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/system/system.h"
#include "tests/fuzz/support/arguments.h"
#include "tests/fuzz/support/sandbox.h"
#include "wasi/preview1/functions.h"

namespace backstop::fuzz {
namespace {

using wasi::Binding;
using wasi::Passing;
using wasi::Width;

constexpr size_t max_calls = 64;

std::optional<Interrupter> running_guest;

const Engine& engine() {
  static const Engine engine{{.tier = Tier::interp}};
  return engine;
}

// WASI's come first.
const std::vector<Binding>& functions() {
  static const std::vector<Binding>& all =
      wasi::join({wasi::preview1_functions(), emscripten::system_calls(emscripten::Release{})});
  return all;
}

bool is_wasi(size_t function) {
  return function < wasi::preview1_functions().size();
}

std::string_view type_of(Passing passing, Width width) {
  if (passing == Passing::none) {
    return "";
  }
  if (passing == Passing::f32 || passing == Passing::f64) {
    return passing == Passing::f32 ? "f32" : "f64";
  }
  const bool is_wide =
      passing == Passing::i64 || (passing == Passing::word && width == Width::bits64);
  return is_wide ? "i64" : "i32";
}

// A module that makes one call, and has the allocators that some calls ask for.
std::string caller_text(size_t function, Width width) {
  const Binding& binding = functions()[function];
  std::string parameters;
  std::string operands;
  for (size_t index = 0; index < binding.parameters.size(); ++index) {
    parameters += fmt::format(" {}", type_of(binding.parameters[index], width));
    operands += fmt::format(" (local.get {})", index);
  }
  const std::string_view word = type_of(Passing::word, width);
  return fmt::format(
      R"((module
        (type $call (func (param {parameters}) (result {result})))
        (import "{module}" "{name}" (func $call (type $call)))
        (memory (export "memory") (import "fuzzer" "memory") {address} 0)
        (func (export "call") (type $call) (call $call {operands}))
        (func (export "malloc") (param i32) (result i32) (i32.const 512))
        (func (export "emscripten_builtin_memalign") (param {word} {word}) (result {word})
          (local.get 0))))",
      fmt::arg("parameters", parameters), fmt::arg("result", type_of(binding.result, width)),
      fmt::arg("module", is_wasi(function) ? emscripten::wasi_module : emscripten::env_module),
      fmt::arg("name", binding.name), fmt::arg("address", width == Width::bits64 ? "i64" : ""),
      fmt::arg("operands", operands), fmt::arg("word", word));
}

const Module& caller_of(size_t function, Width width) {
  static std::map<std::pair<size_t, Width>, Module> modules;
  if (!modules.contains({function, width})) {
    modules.insert({{function, width}, Module::from_text(engine(), caller_text(function, width))});
  }
  return modules.at({function, width});
}

// What the host is made for. As the last host, it also serves the modules that make the calls.
const Module& program(bool is_glue_form) {
  static const std::array modules{
      Module::from_text(engine(), R"((func (export "emscripten_stack_init")))"),
      Module::from_text(engine(), R"((func (export "__wasm_call_ctors")))")};
  return modules.at(is_glue_form ? 1 : 0);
}

// Connects the standard streams to memory, or to a channel that ends in this process.
class Streams {
 public:
  Streams(Choices& choices, WasiOptions& options) {
    enum Kind : uint8_t { in_memory, a_socket, a_terminal, a_pipe, kinds };
    constexpr std::string_view input = "a line of input\n";
    std::array<int, 2> ends{-1, -1};
    const size_t kind = choices.below(kinds);
    if (kind == in_memory) {
      options.standard_input = std::string{input};
      return;
    }
    if (kind == a_socket) {
      socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    } else if (kind == a_terminal) {
      openpty(&ends.back(), &ends.front(), nullptr, nullptr, nullptr);
    } else {
      require(pipe(ends.data()) == 0, "no pipe");
    }
    guest_end_ = posix::UniqueFd{ends.front()};
    other_end_ = posix::UniqueFd{ends.back()};
    require(write(other_end_.get(), input.data(), input.size()) > 0, "the channel takes no input");
    options.standard_input = HostDescriptor{guest_end_.get()};
    options.standard_output = HostDescriptor{(kind == a_pipe ? other_end_ : guest_end_).get()};
    if (kind == a_socket && choices.below(2) == 1) {
      other_end_ = {};
    }
  }

 private:
  posix::UniqueFd guest_end_;
  posix::UniqueFd other_end_;
};

Value value_of(std::string_view type, uint64_t bits) {
  if (type == "f32") {
    return Value{static_cast<float>(static_cast<int64_t>(bits))};
  }
  if (type == "f64") {
    return Value{static_cast<double>(static_cast<int64_t>(bits))};
  }
  return type == "i64" ? Value{bits} : Value{static_cast<uint32_t>(bits)};
}

void make_call(Linker& linker, size_t function, Width width, Arguments& arguments) {
  std::vector<Value> values;
  for (const Passing passing : functions()[function].parameters) {
    const uint64_t bits = arguments.next(passing, is_wasi(function));
    values.push_back(value_of(type_of(passing, width), bits));
  }
  const auto result = linker.instantiate(caller_of(function, width)).func("call").try_call(values);
  if (!result && result.failure().error()) {
    result.failure().raise();
  }
}

void run_guest(Choices& choices) {
  constexpr uint32_t max_descriptors = 12;
  WasiOptions options{.arguments = {"program", "argument"},
                      .environment = {"HOME=/"},
                      .directories = Sandbox::instance().grants(),
                      .max_descriptors = max_descriptors};
  const Streams streams{choices, options};
  const Width width = choices.among(std::array{Width::bits32, Width::bits64});
  options.directories.back().guest_path =
      choices.among(std::array{"/read-only", "/writable/folder", "/tmp/folder/read-only", "/", ""});

  constexpr uint64_t max_memory = uint64_t{8} << 20;
  Store store{engine(), {.max_memory = max_memory}};
  Linker linker{store};
  const Memory memory{store,
                      {.min = 2,
                       .max = 2,
                       .address = width == Width::bits64 ? AddressType::i64 : AddressType::i32}};
  linker.define("fuzzer", "memory", memory);
  add_emscripten(linker, program(/*is_glue_form=*/choices.below(4) == 1), options);

  running_guest = store.interrupter();
  Arguments arguments{choices, memory, width};
  for (size_t calls = 0; calls < max_calls && !choices.empty(); ++calls) {
    make_call(linker, choices.below(functions().size()), width, arguments);
  }
  Sandbox::instance().check_memory(memory.bytes());
}

}  // namespace
}  // namespace backstop::fuzz

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the tools' names.
extern "C" int __real_ppoll(pollfd* requests, nfds_t count, const timespec* timeout,
                            const sigset_t* mask);

// A guest only ever waits here, and is interrupted at once. So any other wait is found as a hang.
extern "C" int __wrap_ppoll(pollfd* requests, nfds_t count, const timespec* timeout,
                            const sigset_t* mask) {
  const timespec no_time{};
  if (__real_ppoll(requests, count, &no_time, mask) == 0 &&
      (timeout->tv_sec != 0 || timeout->tv_nsec != 0)) {
    backstop::fuzz::running_guest.value().interrupt();
  }
  return __real_ppoll(requests, count, timeout, mask);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace backstop::fuzz;
  Choices choices{{data, size}};
  Sandbox::instance().run([&] { run_guest(choices); });
  return 0;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
