#include "wasi/host.h"

#include <fmt/core.h>

#include <algorithm>

#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

bool is_thread_spawn(const Import& import) {
  return import.module == "wasi" && import.name == "thread-spawn";
}

}  // namespace

std::optional<Extern> Host::resolve(Store& store, const Module& module,
                                    internal::ImportIndex index) {
  const Import& import = import_of(module, index);
  if (import.module == "wasi_snapshot_preview1") {
    return link<Call>(store, preview1_functions(), module, index, process_);
  }
  if (import.module == "wasi_unstable") {
    return link<Call>(store, unstable_functions(), module, index, process_);
  }
  if (is_thread_spawn(import)) {
    return make_thread_spawn(store, process_, host_for_threads());
  }
  // A module built for threads imports its memory, so that each instance can get the same one.
  const auto* const memory = std::get_if<MemoryType>(&import.type);
  if (memory != nullptr && memory->is_shared &&
      ((import.module == "env" && import.name == "memory") ||
       std::ranges::any_of(module.imports(), is_thread_spawn))) {
    return Memory{store, *memory};
  }
  return std::nullopt;
}

std::optional<Func> Host::stand_in(Store& store, const Module& module,
                                   internal::ImportIndex index) {
  const Import& import = import_of(module, index);
  const auto* const type = std::get_if<FuncType>(&import.type);
  if (thread_ == Thread::main || type == nullptr) {
    return std::nullopt;
  }
  // The store keeps the module, and so `import`, alive.
  const auto fail = [&import](Caller&, std::span<const Value>, std::span<Value>) -> Result<> {
    return Trap{fmt::format(
        "called the unknown import {}.{}; a thread has only what WasiOptions::link_thread defines",
        printable(import.module), printable(import.name))};
  };
  return Func{store, *type, fail};
}

HostFactory Host::host_for_threads() const {
  return [process = process_] { return std::make_unique<Host>(process, Thread::other); };
}

std::span<const Binding> Host::preview1() {
  return preview1_functions();
}

}  // namespace backstop::wasi
