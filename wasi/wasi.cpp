#include <backstop/linker.h>
#include <backstop/wasi.h>
#include <unistd.h>

#include <utility>

#include "api/threads.h"
#include "wasi/host.h"

namespace backstop {

OutputStream capture(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

WasiOptions& WasiOptions::inherit_streams() {
  standard_input = HostDescriptor{STDIN_FILENO};
  standard_output = HostDescriptor{STDOUT_FILENO};
  standard_error = HostDescriptor{STDERR_FILENO};
  return *this;
}

Wasi::Wasi(WasiOptions options) : state_(std::make_shared<wasi::Process>(std::move(options))) {}

void Wasi::add_to(Linker& linker) const {
  state_->require_working_directory();
  state_->declare_grants_to(linker.store().engine());
  internal::add_host(linker, std::make_unique<wasi::Host>(state_));
}

std::optional<std::string> Wasi::denied_path() const {
  const auto hold = state_->lock().hold();
  return state_->denied_path();
}

Wasi add_wasi(Linker& linker, WasiOptions options) {
  Wasi wasi(std::move(options));
  wasi.add_to(linker);
  return wasi;
}

int run_command(const Instance& command) {
  return internal::run_until_exit(internal::store_of(command), [&] {
    command.func<void()>("_start")();
    return 0;
  });
}

void initialize_reactor(const Instance& reactor) {
  if (reactor.find("_initialize")) {
    reactor.func<void()>("_initialize")();
  }
}

}  // namespace backstop
