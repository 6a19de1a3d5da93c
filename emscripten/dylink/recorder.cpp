#include "emscripten/dylink/recorder.h"

#include <backstop/result.h>

namespace backstop::emscripten {

void Recorder::catch_up(Loader& loader) {
  while (const Journal::Entry* const entry = is_busy() ? nullptr : journal_->at(*position_)) {
    replay_ = entry->answers;
    const Result<> result = attempt([&] { entry->action(loader); });
    replay_.reset();
    ++*position_;
    try {
      result.value();
    } catch (const LinkError&) {
      // A dlopen that has failed for the first thread too has changed nothing that can be used.
      if (!entry->has_failed) {
        throw;
      }
    }
  }
}

void Recorder::perform(Loader& loader, const Action& action,
                       const std::function<bool()>& has_changed) {
  record_ = {action};
  const Result<> result = attempt([&] { action(loader); });
  Journal::Entry entry = *std::exchange(record_, std::nullopt);
  if (has_changed()) {
    entry.has_failed = !result;
    entry.charge = activity_->charge();
    journal_->append(*position_, std::move(entry));
    ++*position_;
  }
  result.value();
}

std::any Recorder::recall_any(const std::function<std::any()>& ask) {
  Journal::Answer answer;
  if (replay_) {
    if (replay_->empty()) {
      throw out_of_step();
    }
    answer = replay_->front();
    replay_ = replay_->subspan(1);
  } else {
    try {
      answer.value = ask();
    } catch (...) {
      // A trap or an exception belongs to this thread alone.
      answer.error = Failure::current().error();
      if (!answer.error) {
        throw;
      }
    }
    if (record_) {
      record_->answers.push_back(answer);
    }
  }
  if (answer.error) {
    std::rethrow_exception(answer.error);
  }
  return answer.value;
}

}  // namespace backstop::emscripten
