// The last step of every way to instantiate, once each import has been looked for.
#pragma once

#include <backstop/snapshot.h>

#include <optional>
#include <vector>

#include "api/store_state.h"

namespace backstop::detail {

// One for each import, and nothing where there is no definition.
using Imports = std::vector<std::optional<rt::External>>;

// Throws UsageError if `definition` belongs to another store.
rt::External unwrap(const StoreState& state, const Extern& definition);

// Throws UsageError.
void require_same_engine(const Store& store, const Module& module);

// `snapshot` may be null. Throws rt::LinkError, ResourceError, or whatever a call can.
Instance instantiate(const StoreId& store, const Module& module, const Imports& imports,
                     const Snapshot* snapshot);

}  // namespace backstop::detail
