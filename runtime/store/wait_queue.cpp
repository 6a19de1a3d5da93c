#include "runtime/store/wait_queue.h"

#include <utility>

namespace backstop::rt {

bool WaitQueue::cancel(Waiter& waiter) {
  Bucket& bucket = bucket_of(waiter.address);
  const std::scoped_lock lock{bucket.mutex};
  return std::erase(bucket.waiters, &waiter) != 0;
}

uint32_t WaitQueue::notify(uint64_t address, uint32_t count) {
  std::vector<std::shared_ptr<Wakeable>> targets;
  {
    Bucket& bucket = bucket_of(address);
    const std::scoped_lock lock{bucket.mutex};
    targets.reserve(bucket.waiters.size());
    std::erase_if(bucket.waiters, [&](Waiter* waiter) {
      if (waiter->address != address || targets.size() == count) {
        return false;
      }
      targets.push_back(std::move(waiter->target));
      waiter->is_notified.store(true, std::memory_order_release);  // It may be gone from here on.
      return true;
    });
  }
  for (const std::shared_ptr<Wakeable>& target : targets) {
    target->wake();
  }
  return static_cast<uint32_t>(targets.size());
}

}  // namespace backstop::rt
