#include <backstop/snapshot.h>

#include "api/store_state.h"
#include "runtime/exec/snapshot.h"

namespace backstop {

Snapshot::Snapshot(const Instance& instance) : module_(instance.module()) {
  const auto opened = detail::open<rt::Instance>(detail::Access::handle(instance));
  const detail::Turn turn{opened.state.id()};
  try {
    state_ = detail::acquire([&] { return std::make_shared<const rt::Snapshot>(opened.object); });
  } catch (const rt::SnapshotError& error) {
    throw UsageError{error.what()};
  }
}

}  // namespace backstop
