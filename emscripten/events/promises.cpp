#include "emscripten/events/promises.h"

#include <utility>

#include "emscripten/program/c_stack.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {

PromiseId Promises::create() {
  const PromiseId id{++created_};
  promises_.emplace(id, Promise{events_.activity().charge()});
  return id;
}

void Promises::destroy(PromiseId id) {
  if (const auto found = promises_.find(id); found != promises_.end()) {
    found->second.is_destroyed = true;
    if (found->second.outcome) {
      promises_.erase(found);
    }
  }
}

void Promises::resolve(PromiseId id, Verdict verdict, uint64_t value) {
  const auto found = promises_.find(id);
  if (found == promises_.end() || std::exchange(found->second.is_resolved, true)) {
    return;
  }
  if (verdict == Verdict::fulfil || verdict == Verdict::reject) {
    settle(id, {verdict == Verdict::fulfil, value});
    return;
  }
  add_reaction(PromiseId{value}, {{}, id, events_.activity().charge()});
  if (verdict == Verdict::match_and_destroy) {
    destroy(PromiseId{value});
  }
}

PromiseId Promises::then(PromiseId id, const Callbacks& callbacks) {
  const PromiseId follower = create();
  add_reaction(id, {callbacks, follower, events_.activity().charge()});
  return follower;
}

std::optional<Promises::Outcome> Promises::outcome_of(PromiseId id) const {
  const auto found = promises_.find(id);
  return found == promises_.end() ? std::nullopt : found->second.outcome;
}

void Promises::settle(PromiseId id, Outcome outcome) {
  const auto found = promises_.find(id);
  if (found == promises_.end() || found->second.outcome) {
    return;
  }
  found->second.outcome = outcome;
  for (const Reaction& reaction : std::exchange(found->second.reactions, {})) {
    schedule(reaction, outcome);
  }
  if (found->second.is_destroyed) {
    promises_.erase(found);
  }
}

void Promises::add_reaction(PromiseId id, const Reaction& reaction) {
  const auto found = promises_.find(id);
  if (found == promises_.end()) {
    return;
  }
  events_.keep_alive();
  if (const std::optional<Outcome> outcome = found->second.outcome) {
    schedule(reaction, *outcome);
  } else {
    found->second.reactions.push_back(reaction);
  }
}

void Promises::schedule(const Reaction& reaction, Outcome outcome) {
  events_.post(
      [this, reaction, outcome](const Instance& instance) { react(instance, reaction, outcome); });
}

void Promises::react(const Instance& instance, const Reaction& reaction, Outcome outcome) {
  events_.let_die();
  const auto& [on_fulfilled, on_rejected, data] = reaction.callbacks;
  const uint64_t callback = outcome.is_fulfilled ? on_fulfilled : on_rejected;
  if (callback == 0) {
    settle(reaction.follower, outcome);
    return;
  }
  const GuestMemory memory = memory_of(instance);
  const StackSpace result{instance, memory.words(1)};
  memory.set_word(result.address(), 0);
  const uint64_t verdict =
      call_back_with(instance, 'i', callback, {result.address(), data, outcome.value});
  resolve(reaction.follower, static_cast<Verdict>(verdict), memory.word(result.address()));
}

}  // namespace backstop::emscripten
