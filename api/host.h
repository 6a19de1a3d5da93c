// The one interface of whatever supplies imports: WASI, Emscripten, and each Resolver of the public
// API. It is not installed.
//
// A linker may have several hosts that each have their own streams and grants, and an instance must
// see only one of those. So for each module it chooses the last host that owns the module, or else
// the last that offers itself. That one prepares the module, and afterwards sees the instance or
// explains the failure. Imports are resolved by it and by every shared host, in the order added.
#pragma once

#include <backstop/linker.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace backstop::internal {

// A position in Module::imports().
enum class ImportIndex : size_t {};

// What its members throw leaves Linker::instantiate.
class Host {
 public:
  enum class Claim : uint8_t { shares, offers, owns };

  virtual ~Host() = default;

  virtual Claim claim(const Module& module) const = 0;

  // The module to link in place of the one that was asked for.
  virtual Module prepare(const Module& module) { return module; }

  virtual std::optional<Extern> resolve(Store& store, const Module& module, ImportIndex index) = 0;

  // For an import that nothing else provides: a function that fails when it is called, if the
  // module is likely to get by with that.
  virtual std::optional<Func> stand_in(Store& /*store*/, const Module& /*module*/,
                                       ImportIndex /*index*/) {
    return std::nullopt;
  }

  // After the start function.
  virtual void adopt(const Instance& /*instance*/) {}

  // Lines to add to a LinkError, or none. `missing` is empty if only types are wrong.
  virtual std::string explain(const Module& /*module*/,
                              std::span<const ImportIndex> /*missing*/) const {
    return {};
  }
};

inline const Import& import_of(const Module& module, ImportIndex index) {
  return module.imports()[static_cast<size_t>(index)];
}

void add_host(Linker& linker, std::unique_ptr<Host> host);

}  // namespace backstop::internal
