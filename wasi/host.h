// WASI as a host of the linker. A host that offers more derives from it.
#pragma once

#include <backstop/wasi.h>

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "api/host.h"
#include "wasi/guest/binding.h"
#include "wasi/guest/process.h"

namespace backstop::wasi {

class Host : public internal::Host {
 public:
  explicit Host(std::shared_ptr<Process> process) : process_(std::move(process)) {}

  Claim claim(const Module& /*module*/) const override { return Claim::offers; }
  std::optional<Extern> resolve(Store& store, const Module& module,
                                internal::ImportIndex index) override;

  static std::span<const Binding> preview1();

 private:
  std::shared_ptr<Process> process_;
};

}  // namespace backstop::wasi
