// Emscripten as a host of the linker: WASI, and whatever else the registry of imports provides.
//
// A host serves one module on one thread. A guest's side modules and its other threads each get a
// host of their own.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emscripten/imports.h"
#include "emscripten/program/program.h"
#include "emscripten/threads/worker.h"
#include "wasi/host.h"

namespace backstop::emscripten {

class Host final : public wasi::Host {
 public:
  // `worker` is null for a module from another toolchain, and `library` unless it is dynamically
  // linked. Throws LinkError, naming the cause, for a build that cannot run here.
  Host(const Module& loaded, const Program& program, const std::shared_ptr<wasi::Process>& process,
       Thread thread, std::shared_ptr<Worker> worker, Library* library);

  const std::shared_ptr<Worker>& worker() const { return worker_; }

  Claim claim(const Module& module) const override;
  Module prepare(const Module& module) override;
  std::optional<Extern> resolve(Store& store, const Module& module,
                                internal::ImportIndex index) override;
  std::optional<Func> stand_in(Store& store, const Module& module,
                               internal::ImportIndex index) override;
  void adopt(const Instance& instance) override;
  std::string explain(const Module& module,
                      std::span<const internal::ImportIndex> missing) const override;

 private:
  using Provisions = std::vector<Provision>;

  wasi::HostFactory host_for_threads() const override;

  const Release& release() const;
  std::optional<rt::Module> with_wasm_bodies(const rt::Module& module) const;
  Module adapt() const;
  Provisions list_provisions() const;
  Provision provision_at(const Module& module, internal::ImportIndex index) const;

  Module loaded_;
  Program program_;
  std::shared_ptr<Worker> worker_;
  std::shared_ptr<Loader> loader_;
  Library* library_;              // What the loader knows of this module.
  Module adapted_;                // With Wasm bodies in place of some imports.
  const Provisions& provisions_;  // Of its imports. They are kept with it, as it is itself.
};

}  // namespace backstop::emscripten
