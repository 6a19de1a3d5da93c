#include "wasi/host.h"

#include "wasi/preview1/functions.h"

namespace backstop::wasi {

std::optional<Extern> Host::resolve(Store& store, const Module& module,
                                    internal::ImportIndex index) {
  const Import& import = import_of(module, index);
  if (import.module == "wasi_snapshot_preview1") {
    return link<Call>(store, preview1_functions(), import, process_);
  }
  if (import.module == "wasi_unstable") {
    return link<Call>(store, unstable_functions(), import, process_);
  }
  return std::nullopt;
}

std::span<const Binding> Host::preview1() {
  return preview1_functions();
}

}  // namespace backstop::wasi
