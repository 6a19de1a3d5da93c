// Linking once, for a host that gives each request a store of its own.
#pragma once

#include <backstop/func.h>
#include <backstop/instance.h>
#include <backstop/module.h>
#include <backstop/snapshot.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace backstop {

class Linker;
class Store;

/// Named imports that belong to no store: each is made anew for each instance.
class Definitions {
 public:
  /// Makes one in the store that it is given.
  using Maker = std::function<Extern(Store& store)>;

  /// Defines `module`.`name`, in place of any earlier definition.
  void define_with(std::string_view module, std::string_view name, Maker maker);

  /// Defines it as a host function. Each instance gets a copy of `callable`.
  template <HostCallable Callable>
  void define(std::string_view module, std::string_view name, Callable callable) {
    define_with(module, name, [callable](Store& store) { return Func{store, callable}; });
  }

  /// Defines them all in `linker`, for a module that needs WASI or other imports too.
  void add_to(Linker& linker) const;

 private:
  friend class LinkedModule;

  std::map<std::pair<std::string, std::string>, Maker> makers_;
};

/// A module whose imports have been found and checked. Any number of threads may instantiate it.
class LinkedModule {
 public:
  /// Throws `LinkError`, naming every import that is missing or has the wrong type.
  LinkedModule(const Module& module, const Definitions& definitions);

  /// The same, for instances that start from `snapshot`.
  LinkedModule(const Snapshot& snapshot, const Definitions& definitions);

  /// A new instance. Throws `ResourceError`, or whatever the start function can.
  Instance instantiate(Store& store) const;  // NOLINT(modernize-use-nodiscard)

 private:
  Module module_;
  std::optional<Snapshot> snapshot_;
  std::vector<Definitions::Maker> makers_;  // One for each import.
};

}  // namespace backstop
