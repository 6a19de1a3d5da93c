#include "runtime/module/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace backstop::rt {

void on_all_cores(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t first_failed = count;
  std::exception_ptr error;
  const auto take_pieces = [&] {
    for (size_t taken = next++; taken < count; taken = next++) {
      try {
        work(taken);
      } catch (...) {
        next = count;
        const std::scoped_lock lock{mutex};
        if (taken < first_failed) {
          first_failed = taken;
          error = std::current_exception();
        }
      }
    }
  };

  std::vector<std::jthread> helpers;
  try {
    const size_t thread_count =
        count > 1 ? std::min<size_t>(count, std::thread::hardware_concurrency()) : 1;
    while (helpers.size() + 1 < thread_count) {
      helpers.emplace_back(take_pieces);
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The host allows no more threads; those that exist do all the work.
  }
  take_pieces();
  helpers.clear();
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace backstop::rt
