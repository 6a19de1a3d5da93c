#include "posix/readiness.h"

#include <map>
#include <vector>

namespace backstop::posix {
namespace {

int reported_for(const Interest& interest) {
  return interest.wanted | POLLHUP | POLLERR | POLLNVAL;
}

}  // namespace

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
      interest.ready = static_cast<short>(interest.file->events() & reported_for(interest));
      deadline = interest.ready != 0 ? Deadline{} : deadline;
    }
  }

  waiter.wait(requests, deadline);
  for (Interest& interest : interests) {
    if (const auto place = request_of.find(interest.file); place != request_of.end()) {
      interest.ready = static_cast<short>(requests[place->second].revents & reported_for(interest));
    }
  }
}

}  // namespace backstop::posix
