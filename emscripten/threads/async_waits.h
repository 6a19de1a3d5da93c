// Waits at an address that do not block, as by Atomics.waitAsync: each ends in a task of the
// thread's event loop, and keeps the thread alive until then.
#pragma once

#include <backstop/backstop.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "emscripten/events/event_loop.h"
#include "runtime/exec/atomics.h"

namespace backstop::emscripten {

class AsyncWaits {
 public:
  enum class Token : uint32_t {};
  using Wakening = rt::operations::Wakening;
  using Callback = std::function<void(const Instance& instance, Wakening how)>;

  explicit AsyncWaits(std::shared_ptr<EventLoop> events);
  AsyncWaits(const AsyncWaits&) = delete;
  AsyncWaits& operator=(const AsyncWaits&) = delete;
  ~AsyncWaits();

  // Nothing if the word at `address` is not `expected`. Throws a Trap as a blocking wait would.
  std::optional<Token> begin(const Instance& instance, uint64_t address, uint32_t expected,
                             rt::Deadline deadline, Callback callback);

  // These return how many they have cancelled.
  uint32_t cancel(Token token);
  uint32_t cancel_all(std::optional<uint64_t> address = std::nullopt);

 private:
  class Wait;
  struct Entry {
    std::unique_ptr<Wait> wait;
    Callback callback;
  };

  void finish(const Instance& instance, Token token);

  std::shared_ptr<EventLoop> events_;
  std::map<Token, Entry> waits_;
  uint32_t begun_ = 0;
};

// The word of a shared memory at `address`. Throws a Trap as an atomic instruction would.
std::atomic_ref<uint32_t> shared_word(const Instance& instance, uint64_t address);

}  // namespace backstop::emscripten
