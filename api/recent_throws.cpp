#include "api/recent_throws.h"

#include <utility>

#include "api/store_state.h"
#include "api/thread_group.h"
#include "api/type_conversion.h"
#include "runtime/store/scratch_records.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::internal {

Throws recent_throws(Store& store) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  Throws throws;
  for (const rt::Exception* record : rt::ScratchRecords::recent(*state.context().scratch)) {
    const rt::Exception& latest = rt::ScratchRecords::latest_of(*record);
    const std::span<const rt::ValueType> params = record->tag->type->params;
    const bool is_narrow = !params.empty() && params.front() == rt::i32_type;
    const rt::Slot bits = params.empty() ? 0 : *record->payload();
    throws.push_back(
        {record->tag, is_narrow ? static_cast<uint32_t>(bits) : bits,
         detail::to_public(rt::trail_backtrace(state.context(), latest)),
         latest.stop.site != rt::Stop::nowhere && latest.stop.frame == latest.trail.length});
  }
  return throws;
}

std::vector<Throws> throws_of_ended_threads(Store& store) {
  detail::ThreadGroup* const group = detail::state_of(store).own_threads();
  return group == nullptr ? std::vector<Throws>{} : group->last_throws();
}

void observe_throws(Store& store, std::function<void()> observer) {
  detail::state_of(store).supervision().throw_observers.push_back(std::move(observer));
}

}  // namespace backstop::internal
