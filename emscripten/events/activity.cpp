#include "emscripten/events/activity.h"

#include "api/internal.h"
#include "api/threads.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {

Activity::Activity(Store& main)
    : main_(internal::waker_of(main)), limit_(internal::memory_limit_of(main)) {}

Hold Activity::count_in(std::atomic<uint64_t>& counter) {
  ++counter;
  return {this, [self = shared_from_this(), &counter](void* /*unused*/) {
            if (--counter == 0) {
              self->wake_main();
            }
          }};
}

Hold Activity::claim() {
  return count_in(claims_);
}

Hold Activity::detain_main() {
  return count_in(detentions_);
}

Hold Activity::charge(uint64_t extra_bytes) const {
  constexpr uint64_t record_size = 512;
  const uint64_t bytes = record_size + extra_bytes;
  if (!limit_->try_charge(bytes)) {
    throw aborted("out of memory: the limit leaves no room for another timer, message or promise");
  }
  return {limit_.get(), [limit = limit_, bytes](void* /*unused*/) { limit->refund(bytes); }};
}

}  // namespace backstop::emscripten
