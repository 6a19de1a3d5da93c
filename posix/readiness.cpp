#include "posix/readiness.h"

#include <algorithm>
#include <map>
#include <vector>

namespace backstop::posix {
namespace {

int reported_for(const Interest& interest) {
  return interest.wanted | POLLHUP | POLLERR | POLLNVAL;
}

// Returns early if another thread may have changed a file in memory.
void await_once(std::span<Interest> interests, Deadline deadline, Waiter& waiter) {
  bool watches_memory = false;
  // One request for each descriptor, since the host limits their number.
  std::vector<pollfd> requests;
  std::map<const File*, size_t> request_of;
  for (Interest& interest : interests) {
    if (interest.file == nullptr) {
      continue;
    }
    if (const std::optional<int> descriptor = interest.file->find_descriptor()) {
      const auto [place, is_new] = request_of.try_emplace(interest.file.get(), requests.size());
      if (is_new) {
        requests.push_back({.fd = *descriptor, .events = 0, .revents = 0});
      }
      pollfd& request = requests[place->second];
      request.events = static_cast<short>(request.events | interest.wanted);
    } else {
      interest.ready = static_cast<short>(interest.file->events() & reported_for(interest));
      deadline = interest.ready != 0 ? Deadline{} : deadline;
      watches_memory = waiter.has_company();
    }
  }

  if (watches_memory && deadline != Deadline{}) {
    waiter.wait_for_change(requests, deadline);
  } else {
    waiter.wait(requests, deadline);
  }
  for (Interest& interest : interests) {
    if (const auto place = request_of.find(interest.file.get()); place != request_of.end()) {
      interest.ready = static_cast<short>(requests[place->second].revents & reported_for(interest));
    }
  }
}

}  // namespace

void await_any(std::span<Interest> interests, Deadline deadline, Waiter& waiter) {
  const auto is_ready = [](const Interest& interest) { return interest.ready != 0; };
  do {
    await_once(interests, deadline, waiter);
  } while (std::ranges::none_of(interests, is_ready) && Deadline::clock::now() < deadline);
}

}  // namespace backstop::posix
