// The promises of <emscripten/promise.h>, which one thread's callbacks wait for in its event loop.
//
// A promise is forgotten once it is both settled and destroyed. An unknown one is ignored.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "emscripten/events/event_loop.h"

namespace backstop::emscripten {

enum class PromiseId : uint64_t {};

class Promises {
 public:
  // The numbers are Emscripten's. With `match`, the value is another promise to follow.
  enum class Verdict : uint32_t { fulfil, match, match_and_destroy, reject };

  // Function pointers, either of which may be null, and their argument.
  struct Callbacks {
    uint64_t on_fulfilled = 0;
    uint64_t on_rejected = 0;
    uint64_t data = 0;
  };

  struct Outcome {
    bool is_fulfilled;
    uint64_t value;
  };

  explicit Promises(EventLoop& events) : events_(events) {}

  PromiseId create();
  void destroy(PromiseId id);
  void resolve(PromiseId id, Verdict verdict, uint64_t value);
  // The promise of the callback's result.
  PromiseId then(PromiseId id, const Callbacks& callbacks);
  // Nothing until it is settled.
  std::optional<Outcome> outcome_of(PromiseId id) const;

  void clear() { promises_.clear(); }

 private:
  struct Reaction {
    Callbacks callbacks;
    PromiseId follower;
    Hold charge;
  };

  struct Promise {
    Hold charge;
    bool is_resolved = false;
    bool is_destroyed = false;
    std::optional<Outcome> outcome = std::nullopt;
    std::vector<Reaction> reactions = {};
  };

  void settle(PromiseId id, Outcome outcome);
  void add_reaction(PromiseId id, const Reaction& reaction);
  void schedule(const Reaction& reaction, Outcome outcome);
  void react(const Instance& instance, const Reaction& reaction, Outcome outcome);

  EventLoop& events_;
  std::map<PromiseId, Promise> promises_;
  uint64_t created_ = 0;
};

}  // namespace backstop::emscripten
