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
#include "wasi/thread_spawn.h"

namespace backstop::wasi {

class Host : public internal::Host {
 public:
  enum class Thread : uint8_t { main, other };

  explicit Host(std::shared_ptr<Process> process, Thread thread = Thread::main)
      : process_(std::move(process)), thread_(thread) {}

  Claim claim(const Module& /*module*/) const override { return Claim::offers; }
  std::optional<Extern> resolve(Store& store, const Module& module,
                                internal::ImportIndex index) override;
  /// On another thread, for whatever the embedder has defined only for the main one.
  std::optional<Func> stand_in(Store& store, const Module& module,
                               internal::ImportIndex index) override;

  static std::span<const Binding> preview1();

 protected:
  const std::shared_ptr<Process>& process() const { return process_; }
  Thread thread() const { return thread_; }

 private:
  virtual HostFactory host_for_threads() const;

  std::shared_ptr<Process> process_;
  Thread thread_;
};

}  // namespace backstop::wasi
