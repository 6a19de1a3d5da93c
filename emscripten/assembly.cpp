#include "emscripten/assembly.h"

#include <utility>

#include "emscripten/program/abi.h"
#include "emscripten/threads/pool.h"

namespace backstop::emscripten {
namespace {

Host::Thread kind_of(const GuestThread& thread) {
  return thread.is_main ? Host::Thread::main : Host::Thread::other;
}

Instance instantiate_side_module(Store& store, const std::shared_ptr<Worker>& worker,
                                 Library& library) {
  const GuestThread& thread = *worker->thread();
  Linker linker{store};
  internal::add_host(
      linker, std::make_unique<Host>(library.module, Program{library.module},
                                     thread.system->process, kind_of(thread), worker, &library));
  return linker.instantiate(library.module);
}

// What all the threads of a guest are made from.
struct Parts {
  Module loaded;
  Program program;
  std::shared_ptr<System> system;
  // Null unless it is dynamically linked.
  std::shared_ptr<Journal> journal;
};

std::unique_ptr<Host> make_host(Store& store, const Parts& parts, const std::shared_ptr<Pool>& pool,
                                bool is_main) {
  const auto thread = std::make_shared<GuestThread>(store, parts.system, is_main);
  // The worker owns the loader.
  const auto owner = std::make_shared<std::weak_ptr<Worker>>();
  const auto instantiate = [&store, owner](Library& library) {
    return instantiate_side_module(store, owner->lock(), library);
  };
  const auto loader =
      parts.journal ? std::make_shared<Loader>(parts.program, thread, parts.journal, instantiate)
                    : nullptr;
  const auto worker = std::make_shared<Worker>(store, thread, loader, pool);
  *owner = worker;
  return std::make_unique<Host>(parts.loaded, parts.program, parts.system->process,
                                kind_of(*thread), worker, loader ? &loader->main() : nullptr);
}

Pool::Equip equipment_from(const Parts& parts) {
  return [parts](Store& store, const wasi::Twin& twin, const std::shared_ptr<Pool>& pool) {
    std::unique_ptr<Host> host = make_host(store, parts, pool, /*is_main=*/false);
    const std::shared_ptr<Worker> worker = host->worker();
    return std::pair{worker, twin.instantiate(store, std::move(host), *parts.system->process)};
  };
}

}  // namespace

std::unique_ptr<Host> make_main_host(Store& store, const Module& loaded,
                                     const std::shared_ptr<wasi::Process>& process) {
  const Program program{loaded};
  process->declare_grants_to(store.engine());
  if (!is_from_emscripten(program.code())) {
    process->require_working_directory();
    return std::make_unique<Host>(loaded, program, process, Host::Thread::main, nullptr, nullptr);
  }
  if (program.code().has_shared_memory()) {
    process->lock().enable();
  }
  Parts parts{loaded, program, std::make_shared<System>(store, process, program), nullptr};
  if (find_dylink_section(program.code()) != nullptr) {
    parts.journal = std::make_shared<Journal>(parts.system->files.tree().volume());
  }
  const auto pool = std::make_shared<Pool>(program, equipment_from(parts));
  std::unique_ptr<Host> host = make_host(store, parts, pool, /*is_main=*/true);
  pool->set_main(host->worker()->contact());
  return host;
}

}  // namespace backstop::emscripten
