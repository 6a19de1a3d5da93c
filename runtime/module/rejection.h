// How the parts of the decoder refuse a module. They name only the cause; whoever knows the place
// catches the Rejection and throws the ModuleError that users see.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/module/indices.h"
#include "runtime/module/module_error.h"

namespace backstop::rt {

class Rejection : public std::runtime_error {
 public:
  Rejection(ModuleError::Kind kind, const std::string& cause)
      : std::runtime_error(cause), kind_(kind) {}

  // `place` is such as "the type section".
  ModuleError at(CodeOffset offset, std::string_view place) const;

 private:
  ModuleError::Kind kind_;
};

[[noreturn, gnu::cold]] void reject(ModuleError::Kind kind, fmt::string_view format,
                                    fmt::format_args arguments);

template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void reject_malformed(
    fmt::format_string<Arguments...> format, Arguments... arguments) {
  reject(ModuleError::Kind::malformed, format, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void reject_invalid(fmt::format_string<Arguments...> format,
                                                           Arguments... arguments) {
  reject(ModuleError::Kind::invalid, format, fmt::make_format_args(arguments...));
}

[[noreturn, gnu::cold]] void reject_unsupported(std::string_view feature);

// `what` is a plural, such as "locals".
[[noreturn, gnu::cold]] void reject_over_limit(std::string_view what, uint64_t limit);

inline void check_limit(uint64_t count, uint64_t limit, std::string_view what) {
  if (count > limit) {
    reject_over_limit(what, limit);
  }
}

// The entry at `index`, in an index space whose entries are each called `what`.
template <typename Index, typename Element>
const Element& checked_entry(const IndexVector<Index, Element>& space, uint32_t index,
                             const char* what) {
  if (!space.contains(Index{index})) {
    reject_invalid("unknown {} {}", what, index);
  }
  return space[Index{index}];
}

}  // namespace backstop::rt
