// What the dynamic linkers of a guest's threads have done. Thread-safe.
//
// Each thread has its own instances and its own table, and yet a function pointer must mean the
// same on all. So one thread does a thing and writes it down here, and the others do it again in
// the same order. Whatever they could not repeat, such as reading a file or calling malloc, is
// written down too, as an *answer*.
#pragma once

#include <any>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "emscripten/events/activity.h"
#include "posix/tree/volume.h"

namespace backstop::emscripten {

class Loader;

class Journal {
 public:
  struct Answer {
    std::any value;
    std::exception_ptr error;
  };

  struct Entry {
    std::function<void(Loader& loader)> action;
    std::vector<Answer> answers = {};
    bool has_failed = false;
    Hold charge = nullptr;
  };

  explicit Journal(std::shared_ptr<posix::Volume> volume) : modules_(std::move(volume), 0) {}

  // Null past the end. An entry never changes or moves.
  const Entry* at(size_t position) const;
  // Throws a Trap unless `position` is the end.
  void append(size_t position, Entry entry);

  // For the libraries that came from the guest's files. Under the process's lock.
  posix::Charge& modules() { return modules_; }

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  posix::Charge modules_;
};

}  // namespace backstop::emscripten
