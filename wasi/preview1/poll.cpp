// poll_oneoff: waits for the first of several timers and descriptors.

#include <algorithm>
#include <array>
#include <vector>

#include "posix/error.h"
#include "posix/readiness.h"
#include "wasi/guest/error_numbers.h"
#include "wasi/preview1/encoding.h"
#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

enum class EventType : uint8_t { clock, fd_read, fd_write };

constexpr size_t event_size = 32;
constexpr size_t max_subscriptions = 16384;

struct Subscription {
  uint64_t user_data = 0;
  EventType type = EventType::clock;
  /// Set if the subscription itself is wrong, which is an event at once.
  std::optional<CallError> failure;
  Deadline deadline = Deadline::max();
};

Deadline read_deadline(RecordReader& reader) {
  constexpr uint16_t absolute_time = 1;
  const clockid_t clock = host_clock(reader.next<uint32_t>());
  auto timeout = reader.next<Timestamp>();
  reader.next<Timestamp>();  // The precision.
  const auto flags = reader.next<uint16_t>();
  require(flags <= absolute_time, EINVAL);
  // Processor time stands still while the guest waits.
  require(clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC, ENOTSUP);
  if (flags == absolute_time) {
    timeout -= std::min(timeout, read_clock(clock));
  }
  return deadline_after(Delay{timeout});
}

Subscription read_subscription(const Call& call, Pointer address, Snapshot snapshot,
                               Interest& interest) {
  RecordReader reader(call, address);
  Subscription subscription;
  subscription.user_data = reader.next<uint64_t>();
  // The tag is the low byte of a field that is padded to the alignment of what follows.
  subscription.type = static_cast<EventType>(reader.next<uint64_t>());
  require(subscription.type <= EventType::fd_write, EINVAL);
  try {
    if (subscription.type == EventType::clock) {
      if (snapshot == Snapshot::unstable) {
        reader.next<uint64_t>();  // An identifier, which had no use.
      }
      subscription.deadline = read_deadline(reader);
    } else {
      interest.file = call.descriptors().get(reader.next<Fd>(), right::poll_fd_readwrite).file;
      interest.wanted = subscription.type == EventType::fd_read ? POLLIN : POLLOUT;
    }
  } catch (const CallError& failure) {
    subscription.failure = failure;
    subscription.deadline = Deadline{};
  }
  return subscription;
}

void add_event(RecordWriter& events, const Subscription& subscription, const Interest& interest) {
  constexpr uint16_t hangup = 1;
  const bool can_read = subscription.type == EventType::fd_read && interest.file != nullptr;
  events.add<uint64_t>(subscription.user_data)
      .add<uint16_t>(subscription.failure ? guest_errno(*subscription.failure) : 0)
      .add<EventType>(subscription.type)
      .add<uint64_t>(can_read ? interest.file->available() : 0)
      .add<uint16_t>((interest.ready & (POLLHUP | POLLERR)) != 0 ? hangup : 0)
      .pad_to(event_size);
}

template <Snapshot Version>
void poll_oneoff(Call& call, Pointer input, Pointer output, Size size, Out<Size> event_count) {
  constexpr size_t subscription_size = Version == Snapshot::unstable ? 56 : 48;
  require(size != Size{0} && size <= Size{max_subscriptions}, EINVAL);
  const size_t count = call.array(input, size, subscription_size).size() / subscription_size;
  const std::span<char> target = call.array(output, size, event_size);

  std::vector<Subscription> subscriptions(count);
  std::vector<Interest> interests(count);
  for (size_t index = 0; index < count; ++index) {
    subscriptions[index] =
        read_subscription(call, input + (index * subscription_size), Version, interests[index]);
  }
  await_any(interests, std::ranges::min(subscriptions, {}, &Subscription::deadline).deadline, call);

  const Deadline now = Deadline::clock::now();
  RecordWriter events(call);
  for (size_t index = 0; index < count; ++index) {
    if (interests[index].ready != 0 || subscriptions[index].deadline <= now) {
      add_event(events, subscriptions[index], interests[index]);
    }
  }
  event_count.set(Size{events.bytes().copy(target.data(), target.size()) / event_size});
}

}  // namespace

std::span<const Binding> poll_functions() {
  static constexpr std::array functions = {
      bind<poll_oneoff<Snapshot::preview1>>("poll_oneoff"),
  };
  return functions;
}

std::span<const Binding> unstable_poll_functions() {
  static constexpr std::array functions = {
      bind<poll_oneoff<Snapshot::unstable>>("poll_oneoff"),
  };
  return functions;
}

}  // namespace backstop::wasi
