// A library for a host to call, which throws and traps with part of the C stack in use.

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>

#define EXPORT(name) extern "C" __attribute__((export_name(#name)))

extern "C" __attribute__((import_module("host"), import_name("callback"))) void callback();

namespace {

int live = 0;

struct PluginError : std::runtime_error {
  explicit PluginError(int code) : std::runtime_error("code " + std::to_string(code)) { ++live; }
  PluginError(const PluginError& other) : std::runtime_error(other) { ++live; }
  ~PluginError() override { --live; }
};

}  // namespace

EXPORT(fail) void fail(int code) {
  volatile char buffer[1024];
  buffer[code % sizeof buffer] = 1;
  if (code == 0) {
    __builtin_trap();
  }
  throw PluginError{code};
}

EXPORT(fail_by_pointer) void fail_by_pointer(int code) {
  std::rethrow_exception(std::make_exception_ptr(PluginError{code}));
}

EXPORT(catch_from_callback) int catch_from_callback() {
  try {
    callback();
  } catch (const std::runtime_error& error) {
    return std::string{error.what()}.back() - '0';
  }
  return -1;
}

EXPORT(live_errors) int live_errors() {
  return live;
}

EXPORT(uncaught) int uncaught() {
  return std::uncaught_exceptions();
}

EXPORT(stack_position) uintptr_t stack_position() {
  volatile char local = 0;
  return reinterpret_cast<uintptr_t>(&local) + local;
}
