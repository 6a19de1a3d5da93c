// Makes defined types canonical within the process. Thread-safe.
//
// A recursive group lives while a TypeHandle to one of its types does, and keeps alive the groups
// that it refers to.
#pragma once

#include <memory>
#include <span>

#include "runtime/module/types.h"

namespace backstop::rt {

using TypeHandle = std::shared_ptr<const DefinedType>;

// The final function type, alone in its group, that `(func (param ...) (result ...))` declares.
TypeHandle function_type(std::span<const ValueType> params, std::span<const ValueType> results);

// Shares ownership of a canonical type that the caller knows to be alive.
TypeHandle retain(const DefinedType& type);

}  // namespace backstop::rt
