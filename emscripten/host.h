// Emscripten as a host of the linker: WASI, and whatever else the registry of imports provides.
//
// A host serves one module. The side modules of a guest each get one of their own, which shares the
// system and the loader of the main module's.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "emscripten/dylink/loader.h"
#include "emscripten/imports.h"
#include "emscripten/program/program.h"
#include "emscripten/system/system.h"
#include "wasi/host.h"

namespace backstop::emscripten {

class Host final : public wasi::Host {
 public:
  // Throws LinkError, naming the cause, for a build that cannot run here.
  Host(const Store& store, const Module& loaded, const std::shared_ptr<wasi::Process>& process);
  Host(const std::shared_ptr<Loader>& loader, Library& side_module);

  // Null for a module from another toolchain.
  const std::shared_ptr<System>& system() const { return system_; }
  // Null unless the guest is dynamically linked.
  const std::shared_ptr<Loader>& loader() const { return loader_; }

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
  std::optional<rt::Module> with_wasm_bodies(const rt::Module& module) const;
  Module adapt() const;
  Provision provision_at(const Module& module, internal::ImportIndex index) const;

  Module loaded_;
  Program program_;
  std::shared_ptr<System> system_;
  std::shared_ptr<Loader> loader_;
  Library* library_ = nullptr;  // What the loader knows of this module.
  Module adapted_;              // With Wasm bodies in place of some imports.
};

}  // namespace backstop::emscripten
