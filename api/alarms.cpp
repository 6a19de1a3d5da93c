#include "api/alarms.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "api/host_thread.h"

namespace backstop::detail {

// What belongs to one process. After `fork` the parent's is left as it is, since its thread may
// have held the lock.
class Alarms::Keeper {
 public:
  struct Alarm {
    Clock::time_point time;
    std::function<void()> ring;
    Clock::duration period;
  };

  Keeper() = default;
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    const std::scoped_lock lock{mutex_};
    is_stopping_ = true;
    changed_.notify_one();
  }

  static bool is_here(const Keeper* keeper) {
    return keeper != nullptr && keeper->process_ == getpid();
  }

  void add(Id id, Alarm alarm) {
    const std::scoped_lock lock{mutex_};
    if (alarm.time < next_look_) {
      next_look_ = alarm.time;
      changed_.notify_one();
    }
    alarms_.emplace(id, std::move(alarm));
  }

  void remove(Id id) {
    const std::scoped_lock lock{mutex_};
    alarms_.erase(id);
  }

 private:
  static constexpr size_t stack_size = size_t{1} << 20U;
  static constexpr std::chrono::hours longest_sleep{1};

  void run() {
    std::unique_lock lock{mutex_};
    while (!is_stopping_) {
      ring_due_alarms();
      const Clock::time_point until = next_look_;
      changed_.wait_until(lock, until);
    }
  }

  void ring_due_alarms() {
    const Clock::time_point now = Clock::now();
    next_look_ = now + longest_sleep;
    for (auto entry = alarms_.begin(); entry != alarms_.end();) {
      Alarm& alarm = entry->second;
      if (alarm.time <= now) {
        alarm.ring();
        if (alarm.period == Clock::duration::zero()) {
          entry = alarms_.erase(entry);
          continue;
        }
        alarm.time = now + alarm.period;
      }
      next_look_ = std::min(next_look_, alarm.time);
      ++entry;
    }
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Id, Alarm> alarms_;
  Clock::time_point next_look_ = Clock::time_point::max();
  bool is_stopping_ = false;
  HostThread thread_{stack_size, [this] { run(); }};
};

Alarms::~Alarms() {
  if (Keeper::is_here(keeper_)) {
    delete keeper_;
  }
}

Alarms::Id Alarms::set(Clock::time_point time, std::function<void()> ring, Clock::duration period) {
  if (Keeper* present = keeper_; !Keeper::is_here(present)) {
    auto fresh = std::make_unique<Keeper>();
    if (keeper_.compare_exchange_strong(present, fresh.get())) {
      std::ignore = fresh.release();
    }
  }
  const Id id{++last_id_};
  keeper_.load()->add(id, {time, std::move(ring), period});
  return id;
}

void Alarms::cancel(Id id) {
  if (Keeper* const keeper = keeper_; Keeper::is_here(keeper)) {
    keeper->remove(id);
  }
}

}  // namespace backstop::detail
