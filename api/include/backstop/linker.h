// The linker, which finds a module's imports by name and instantiates it.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/func.h>
#include <backstop/instance.h>
#include <backstop/module.h>
#include <backstop/result.h>

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace backstop {

class Snapshot;
class Store;

namespace detail {
struct LinkerState;
}

/// Makes the definition for an import of `module` when it is needed, or declines.
using Resolver = std::function<std::optional<Extern>(const Module& module, const Import& import)>;

/// Named definitions in one store. Instances do not need the linker that made them.
class Linker {
 public:
  /// A linker with no definitions.
  explicit Linker(Store& store);

  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;
  ~Linker();

  /// The store that it was made for.
  [[nodiscard]] Store& store() const;

  /// Defines `module`.`name`, in place of any earlier definition.
  void define(std::string_view module, std::string_view name, const Extern& definition);

  /// Defines `module`.`name` as a host function with the signature of `callable`.
  template <HostCallable Callable>
  void define(std::string_view module, std::string_view name, Callable callable) {
    define(module, name, Func{store(), std::move(callable)});
  }

  /// Defines each export of `instance` under the module name `module`.
  void define_instance(std::string_view module, const Instance& instance);

  /// Adds a resolver for imports that have no definition. Resolvers are asked in the order added.
  void add_resolver(Resolver resolver);

  /// Lets function imports that nothing provides link, and trap when they are called.
  void trap_unknown_imports();

  /// Throws the `LinkError` that `instantiate` would, and runs nothing. Returns the imports that
  /// are missing but would link all the same, as an Emscripten program's JavaScript may.
  std::vector<Import> check(const Module& module);

  /// Instantiates `module` and runs its start function. Throws `LinkError`, naming every import
  /// that is missing, or `ResourceError`, or whatever a call can throw.
  Instance instantiate(const Module& module);

  /// The same, with any failure as a result.
  Result<Instance> try_instantiate(const Module& module);

  /// Instantiates the module of `snapshot` (snapshot.h) in that state, and runs nothing. Throws
  /// `LinkError` or `ResourceError`.
  Instance restore(const Snapshot& snapshot);

 private:
  friend detail::Access;

  std::unique_ptr<detail::LinkerState> state_;
};

}  // namespace backstop
