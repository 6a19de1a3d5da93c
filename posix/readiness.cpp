#include "posix/readiness.h"

#include <map>
#include <vector>

namespace backstop::posix {

void await_any(std::span<Interest> interests, Deadline deadline, Waiter& waiter) {
  // One request for each descriptor, since the host limits their number.
  std::vector<pollfd> requests;
  std::map<const File*, size_t> request_of;
  for (Interest& interest : interests) {
    if (interest.file == nullptr) {
      continue;
    }
    if (const std::optional<int> descriptor = interest.file->find_descriptor()) {
      const auto [place, is_new] = request_of.try_emplace(interest.file, requests.size());
      if (is_new) {
        requests.push_back({.fd = *descriptor, .events = 0, .revents = 0});
      }
      pollfd& request = requests[place->second];
      request.events = static_cast<short>(request.events | interest.wanted);
    } else {
      interest.ready = static_cast<short>(interest.wanted & (POLLIN | POLLOUT));
      deadline = interest.ready != 0 ? Deadline{} : deadline;
    }
  }

  waiter.wait(requests, deadline);
  for (Interest& interest : interests) {
    if (const auto place = request_of.find(interest.file); place != request_of.end()) {
      const int reported = interest.wanted | POLLHUP | POLLERR | POLLNVAL;
      interest.ready = static_cast<short>(requests[place->second].revents & reported);
    }
  }
}

}  // namespace backstop::posix
