// Emscripten as a host of the linker: WASI, and whatever else the registry of imports provides.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "emscripten/program/program.h"
#include "emscripten/system/system.h"
#include "wasi/host.h"

namespace backstop::emscripten {

class Host final : public wasi::Host {
 public:
  // Throws LinkError, naming the cause, for a build that cannot run here.
  Host(const Module& loaded, const std::shared_ptr<wasi::Process>& process);

  Claim claim(const Module& module) const override;
  Module prepare(const Module& module) override;
  std::optional<Extern> resolve(Store& store, const Module& module,
                                internal::ImportIndex index) override;
  void adopt(const Instance& instance) override;
  std::string explain(const Module& module,
                      std::span<const internal::ImportIndex> missing) const override;

 private:
  Module loaded_;
  Program program_;
  Module adapted_;                  // With Wasm bodies in place of some imports.
  std::shared_ptr<System> system_;  // Null for a module from another toolchain.
};

}  // namespace backstop::emscripten
