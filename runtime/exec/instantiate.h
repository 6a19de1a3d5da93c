// Links a module to its imports, and initialises the new instance.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>

#include "runtime/exec/snapshot.h"
#include "runtime/exec/tier.h"
#include "runtime/store/store.h"

namespace backstop::rt {

// what() names every import that is missing or has the wrong type, one to a line, with the type
// that the module asks for. Names are escaped.
class LinkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Instantiation {
  Instance* instance;  // Never null, but fit for use only if the outcome is `returned`.
  // As for a call: a segment out of bounds or a full heap is a trap, and the start function may
  // end in any way.
  Outcome outcome;
};

// `imports` has an entry for each of Module::imports: something in `store`, or nothing if there
// is no definition. Makes its own HostEntry. Throws LinkError or ResourceError.
// A snapshot takes the place of the segments and the start function.
Instantiation instantiate(Store& store, std::shared_ptr<Executable> executable,
                          std::span<const std::optional<External>> imports,
                          const Snapshot* snapshot = nullptr);

// What an import or an export of the instance's module names.
External external_of(const Instance& instance, ExternalKind kind, uint32_t index);

}  // namespace backstop::rt
