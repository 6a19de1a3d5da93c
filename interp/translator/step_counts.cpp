#include "interp/translator/step_counts.h"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <mutex>
#include <string>
#include <utility>

#include "interp/shape_name.h"
#include "interp/translator/step.h"

namespace backstop::interp {
namespace {

class StepCounts {
 public:
  explicit StepCounts(const char* path) : path_(path) {}

  void write() {
    const std::scoped_lock lock(mutex_);
    std::ofstream file(path_);
    for (const Record& record : records_) {
      file << (record.begins_run ? "\n" : "") << record.count << ' ' << name_of(record.shape)
           << '\n';
    }
    if (!file.flush()) {
      std::perror("BACKSTOP_STEP_COUNTS");
    }
  }

  void add_counters(StepList& list) {
    std::vector<Step> counted;
    bool follows_transfer = true;
    const std::scoped_lock lock(mutex_);
    for (Step step : list.steps) {
      Record& record = records_.emplace_back(step.shape, follows_transfer || step.is_target);
      counted.push_back(step_for(Operation::count_step).add(&record.count));
      counted.back().is_target = std::exchange(step.is_target, false);
      counted.push_back(step);
      follows_transfer = control_of(step.shape) >= Control::calls;
    }
    list.steps = std::move(counted);
    for (uint32_t& position : list.labels) {
      position *= 2;
    }
  }

 private:
  struct Record {
    Record(Shape of, bool is_first) : shape(of), begins_run(is_first) {}

    Shape shape;
    bool begins_run;
    StepCounter count = 0;
  };

  std::string path_;
  std::mutex mutex_;
  std::deque<Record> records_;
};

}  // namespace

void add_step_counters(StepList& list) {
  static const char* const path = secure_getenv("BACKSTOP_STEP_COUNTS");
  if (path != nullptr) {
    // Never destroyed: other threads may count while the process exits.
    static auto* const counts = new StepCounts(path);
    [[maybe_unused]] static const int is_registered = std::atexit([] { counts->write(); });
    counts->add_counters(list);
  }
}

}  // namespace backstop::interp
