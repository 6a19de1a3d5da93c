#include "wasi/guest/twin.h"

#include <utility>

#include "api/internal.h"

namespace backstop::wasi {

Twin::Twin(const Instance& original) : module_(original.module()) {
  const rt::Instance& instance = internal::runtime_of(original);
  bool shares_first_memory = false;
  const Import* import = module_.imports().data();
  for (const rt::Import& entry : instance.module->imports) {
    rt::MemoryInstance* const memory = entry.kind == rt::ExternalKind::memory
                                           ? &instance.memory(rt::MemoryIndex{entry.index})
                                           : nullptr;
    if (memory != nullptr && memory->type.is_shared) {
      const Extern handle = internal::wrap(internal::store_of(original), memory);
      memories_.emplace(import, SharedMemory{std::get<Memory>(handle)});
      shares_first_memory |= entry.index == 0;
    }
    ++import;
  }
  if (!shares_first_memory) {
    throw Trap{
        "a module that starts threads must import a shared memory; link it with -pthread, or with "
        "-Wl,--import-memory,--shared-memory"};
  }
}

Instance Twin::instantiate(Store& store, std::unique_ptr<internal::Host> host,
                           const Process& process) const {
  Linker linker{store};
  if (process.thread_linker()) {
    process.thread_linker()(linker);
  }
  for (const auto& [import, memory] : memories_) {
    linker.define(import->module, import->name, memory.in(store));
  }
  internal::add_host(linker, std::move(host));
  return linker.instantiate(module_);
}

}  // namespace backstop::wasi
