// Reaches into an instance by what its module describes, whether or not that is exported.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "api/internal.h"
#include "emscripten/program/abi.h"
#include "emscripten/program/guest_memory.h"

namespace backstop::emscripten {

inline const rt::Module& module_of(const Instance& instance) {
  return *internal::runtime_of(instance).module;
}

template <typename Handle>
Handle handle_of(const Instance& instance, const rt::External& entity) {
  return std::get<Handle>(internal::wrap(internal::store_of(instance), entity));
}

// The instance must have a memory.
inline GuestMemory memory_of(const Instance& instance) {
  rt::MemoryInstance& memory = internal::runtime_of(instance).memory(rt::MemoryIndex{0});
  return GuestMemory{handle_of<Memory>(instance, &memory)};
}

// Throws a Trap if the instance has no table.
inline Table table_of(const Instance& instance) {
  if (module_of(instance).tables.empty()) {
    throw Trap{TrapKind::undefined_element};
  }
  return handle_of<Table>(instance, &internal::runtime_of(instance).table(rt::TableIndex{0}));
}

// The first of `names` that is exported as a function with that signature.
inline std::optional<Func> find_function(const Instance& instance,
                                         std::initializer_list<std::string_view> names,
                                         std::string_view signature) {
  const auto function = find_function(module_of(instance), names, signature);
  if (!function) {
    return std::nullopt;
  }
  return handle_of<Func>(instance, &internal::runtime_of(instance).function(*function));
}

// The same, for one that emcc always exports. Throws LinkError.
inline Func required_function(const Instance& instance,
                              std::initializer_list<std::string_view> names,
                              std::string_view signature) {
  const std::optional<Func> function = find_function(instance, names, signature);
  if (!function) {
    throw LinkError{"the module does not export " + std::string{*names.begin()} +
                    " with the type that emcc gives it"};
  }
  return *function;
}

// For a function with no parameters and no result.
inline void call_if_exported(const Instance& instance, std::string_view name) {
  if (const auto function = find_function(instance, {name}, "v")) {
    function->call();
  }
}

}  // namespace backstop::emscripten
