#include "api/recent_throws.h"

#include <utility>

#include "api/store_state.h"
#include "api/thread_group.h"
#include "api/type_conversion.h"
#include "runtime/store/scratch_records.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::internal {

uint64_t first_payload_bits(const rt::Exception& exception) {
  const std::span<const rt::ValueType> params = exception.tag->type->params;
  if (params.empty()) {
    return 0;
  }
  const rt::Slot bits = *exception.payload();
  return params.front() == rt::i32_type ? static_cast<uint32_t>(bits) : bits;
}

Throws recent_throws(Store& store) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  Throws throws;
  for (const rt::Exception* thrown : rt::ScratchRecords::recent(*state.context().scratch)) {
    throws.push_back(
        {thrown->tag, first_payload_bits(*thrown),
         detail::to_public(rt::trail_backtrace(state.context(), *thrown)),
         thrown->stop.site != rt::Stop::nowhere && thrown->stop.frame == thrown->trail.length()});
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
