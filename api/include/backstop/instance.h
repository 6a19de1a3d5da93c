// An instantiated module and its exports.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/func.h>
#include <backstop/global.h>
#include <backstop/memory.h>
#include <backstop/module.h>
#include <backstop/table.h>
#include <backstop/tag.h>

#include <optional>
#include <string_view>
#include <variant>

namespace backstop {

/// Anything that an instance can import or export.
using Extern = std::variant<Func, Table, Memory, Global, AnyTag>;

/// A module's functions joined with state in a store. A `Linker` makes it.
///
/// The lookups by kind throw `UsageError` if the export is missing or has another kind or type.
class Instance {
 public:
  /// The module that it was made from, which lists its exports.
  [[nodiscard]] Module module() const;

  /// The export called `name`, if there is one.
  [[nodiscard]] std::optional<Extern> find(std::string_view name) const;

  /// An exported function.
  [[nodiscard]] Func func(std::string_view name) const;

  /// An exported function with a C++ signature, such as `int64_t(int32_t)`.
  template <typename Signature>
  [[nodiscard]] TypedFunc<Signature> func(std::string_view name) const {
    return func(name).template typed<Signature>();
  }

  /// An exported table.
  [[nodiscard]] Table table(std::string_view name) const;

  /// An exported memory.
  [[nodiscard]] Memory memory(std::string_view name = "memory") const;

  /// An exported global.
  [[nodiscard]] Global global(std::string_view name) const;

  /// An exported tag.
  [[nodiscard]] AnyTag any_tag(std::string_view name) const;

  /// An exported tag whose payload has the types `Payload`.
  template <typename... Payload>
  [[nodiscard]] Tag<Payload...> tag(std::string_view name) const {
    return Tag<Payload...>{any_tag(name)};
  }

  /// Whether both are the same instance.
  bool operator==(const Instance&) const = default;

 private:
  friend detail::Access;
  explicit Instance(const detail::Handle& handle) : handle_(handle) {}

  detail::Handle handle_;
};

}  // namespace backstop
