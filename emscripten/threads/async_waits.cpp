#include "emscripten/threads/async_waits.h"

#include <utility>

#include "emscripten/program/guest.h"
#include "runtime/store/owned_entities.h"

namespace backstop::emscripten {
namespace {

class Poster final : public rt::Wakeable {
 public:
  Poster(std::shared_ptr<EventLoop> events, Task task)
      : events_(std::move(events)), task_(std::move(task)) {}

  void wake() noexcept override {
    // Without memory for the task, the wait lasts until its deadline.
    static_cast<void>(attempt([this] { events_->post(task_); }));
  }

 private:
  std::shared_ptr<EventLoop> events_;
  Task task_;
};

}  // namespace

std::atomic_ref<uint32_t> shared_word(const Instance& instance, uint64_t address) {
  if (module_of(instance).memories.empty() || !memory_of(instance).type().is_shared) {
    throw Trap{TrapKind::wait_on_unshared_memory};
  }
  if (address % sizeof(uint32_t) != 0) {
    throw Trap{TrapKind::unaligned_atomic};
  }
  const std::span<uint8_t> bytes = memory_of(instance).bytes(address, sizeof(uint32_t));
  return std::atomic_ref{*reinterpret_cast<uint32_t*>(bytes.data())};
}

class AsyncWaits::Wait {
 public:
  Wait(const Instance& instance, const std::shared_ptr<EventLoop>& events, uint64_t address,
       const Task& on_end)
      : memory_(rt::OwnedMemory::of(internal::runtime_of(instance).memory(rt::MemoryIndex{0}))
                    .shared_from_this()),
        events_(*events),
        on_end_(on_end),
        waiter_{address, std::make_shared<Poster>(events, on_end)} {
    events_.keep_alive();
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    memory_->waiters().cancel(waiter_);
    events_.clear_timer(timer_);
    events_.let_die();
  }

  bool begin(std::atomic_ref<uint32_t> word, uint32_t expected, rt::Deadline deadline) {
    if (deadline != rt::Deadline::max()) {
      events_.set_timer(timer_, deadline, on_end_);
    }
    return memory_->waiters().add_if(waiter_, [&] { return word == expected; });
  }

  Wakening end() {
    return memory_->waiters().cancel(waiter_) ? Wakening::timed_out : Wakening::notified;
  }

  uint64_t address() const { return waiter_.address; }

 private:
  std::shared_ptr<rt::OwnedMemory> memory_;
  EventLoop& events_;
  Task on_end_;
  TimerId timer_ = events_.new_timer();
  rt::WaitQueue::Waiter waiter_;
};

AsyncWaits::AsyncWaits(std::shared_ptr<EventLoop> events) : events_(std::move(events)) {}

AsyncWaits::~AsyncWaits() = default;

std::optional<AsyncWaits::Token> AsyncWaits::begin(const Instance& instance, uint64_t address,
                                                   uint32_t expected, rt::Deadline deadline,
                                                   Callback callback) {
  const std::atomic_ref<uint32_t> word = shared_word(instance, address);
  // A guest gets it negated.
  const Token token{begun_++ & INT32_MAX};
  // The task may be waiting to run for longer than the wait lasts.
  const auto on_end = [this, token, charge = events_->activity().charge()](const Instance& own) {
    finish(own, token);
  };
  auto wait = std::make_unique<Wait>(instance, events_, address, on_end);
  if (!wait->begin(word, expected, deadline)) {
    return std::nullopt;
  }
  waits_.insert_or_assign(token, Entry{std::move(wait), std::move(callback)});
  return token;
}

void AsyncWaits::finish(const Instance& instance, Token token) {
  if (auto found = waits_.extract(token)) {
    const Wakening how = std::exchange(found.mapped().wait, nullptr)->end();
    found.mapped().callback(instance, how);
  }
}

uint32_t AsyncWaits::cancel(Token token) {
  return waits_.erase(token);
}

uint32_t AsyncWaits::cancel_all(std::optional<uint64_t> address) {
  return std::erase_if(waits_, [address](const auto& entry) {
    return !address || entry.second.wait->address() == *address;
  });
}

}  // namespace backstop::emscripten
