#include "interp/translator/step_counts.h"

#include <cstdlib>
#include <deque>
#include <fstream>
#include <iostream>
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
  StepCounts(const StepCounts&) = delete;
  StepCounts& operator=(const StepCounts&) = delete;

  ~StepCounts() {
    std::ofstream file(path_);
    for (const Record& record : records_) {
      file << (record.begins_run ? "\n" : "") << record.count << ' ' << name_of(record.shape)
           << '\n';
    }
    if (!file.flush()) {
      std::cerr << "BACKSTOP_STEP_COUNTS: cannot write " << path_ << '\n';
    }
  }

  void add_counters(StepList& list) {
    const std::vector<bool> is_target = find_targets(list);
    std::vector<Step> counted;
    bool follows_transfer = true;
    const std::scoped_lock lock(mutex_);
    for (size_t index = 0; index < list.steps.size(); ++index) {
      const Step& step = list.steps[index];
      Record& record = records_.emplace_back(step.shape, follows_transfer || is_target[index]);
      counted.push_back(step_for(Operation::count_step).add(&record.count));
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
    static StepCounts counts(path);
    counts.add_counters(list);
  }
}

}  // namespace backstop::interp
