// Counts all that could still give a thread of one guest something to do: threads that are running,
// and tasks that are waiting to. At zero the program is over, where Node would often hang.
// Thread-safe.
#pragma once

#include <backstop/store.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/store/budget.h"
#include "runtime/store/parker.h"

namespace backstop::emscripten {

// Holds something until its last copy is gone.
using Hold = std::shared_ptr<void>;

class Activity : public std::enable_shared_from_this<Activity> {
 public:
  explicit Activity(Store& main);

  // Counts as one.
  Hold claim();
  bool has_ceased() const { return claims_ == 0; }

  // Keeps the main thread's event loop going after `main` has returned, until activity ceases.
  Hold detain_main();
  bool is_main_detained() const { return detentions_ != 0; }

  void wake_main() const { main_->wake(); }

  // Counts a record that the guest has made the host keep against its limit on memory. Throws a
  // Trap if that has no room.
  Hold charge(uint64_t extra_bytes = 0) const;

 private:
  Hold count_in(std::atomic<uint64_t>& counter);

  std::shared_ptr<rt::Wakeable> main_;
  std::shared_ptr<rt::MemoryLimit> limit_;
  std::atomic<uint64_t> claims_ = 0;
  std::atomic<uint64_t> detentions_ = 0;
};

}  // namespace backstop::emscripten
