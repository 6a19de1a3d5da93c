// How a guest's new thread gets its instance: of the same module, with the same shared memories.
#pragma once

#include <backstop/backstop.h>

#include <map>
#include <memory>

#include "api/host.h"
#include "wasi/guest/process.h"

namespace backstop::wasi {

/// It holds nothing of a store, so any thread may use it.
class Twin {
 public:
  /// Throws a Trap unless `original` imports its first memory, and that is shared.
  explicit Twin(const Instance& original);

  Instance instantiate(Store& store, std::unique_ptr<internal::Host> host,
                       const Process& process) const;

 private:
  Module module_;
  std::map<const Import*, SharedMemory> memories_;
};

}  // namespace backstop::wasi
