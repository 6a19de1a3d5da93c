// A linker can be given several hosts, each with its own streams and grants, and an instance must
// see exactly one: the last that was added for its module, or else the last of all.
#pragma once

#include <backstop/linker.h>

#include <functional>
#include <optional>

namespace backstop::internal {

// Makes one host of the resolvers that `add` adds to `linker`, those of nested hosts included. If
// `add` throws, they are removed.
void add_host(Linker& linker, std::optional<Module> module, const std::function<void()>& add);

}  // namespace backstop::internal
