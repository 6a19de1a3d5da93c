// One thread's place in the journal: it writes down what its loader does, or has that do it again.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "emscripten/dylink/journal.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {

class Recorder {
 public:
  using Action = std::function<void(Loader& loader)>;
  // How many entries a thread has behind it. Other threads may look.
  using Position = std::shared_ptr<const std::atomic<size_t>>;

  Recorder(std::shared_ptr<Journal> journal, std::shared_ptr<Activity> activity)
      : journal_(std::move(journal)), activity_(std::move(activity)) {}

  const std::shared_ptr<Journal>& journal() const { return journal_; }
  Position position() const { return position_; }
  bool is_busy() const { return record_ || replay_; }
  bool is_replaying() const { return replay_.has_value(); }

  // Does all that other threads have done. Nothing, in the middle of an action.
  void catch_up(Loader& loader);

  // Runs `action`, and writes it down if it `has_changed` anything, even when it fails.
  void perform(Loader& loader, const Action& action, const std::function<bool()>& has_changed);

  // Within an action: what `ask` returns or throws now, or did for the first thread.
  template <typename Ask>
  auto recall(const Ask& ask) {
    const std::any answer = recall_any([&] { return std::any{ask()}; });
    const auto* const value = std::any_cast<decltype(ask())>(&answer);
    if (value == nullptr) {
      throw out_of_step();
    }
    return *value;
  }

 private:
  static Trap out_of_step() { return aborted("the threads no longer have the same libraries"); }
  std::any recall_any(const std::function<std::any()>& ask);

  std::shared_ptr<Journal> journal_;
  std::shared_ptr<Activity> activity_;
  std::shared_ptr<std::atomic<size_t>> position_ = std::make_shared<std::atomic<size_t>>(0);
  std::optional<Journal::Entry> record_;
  std::optional<std::span<const Journal::Answer>> replay_;
};

}  // namespace backstop::emscripten
