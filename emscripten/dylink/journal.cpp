#include "emscripten/dylink/journal.h"

#include <utility>

#include "emscripten/program/abi.h"

namespace backstop::emscripten {

const Journal::Entry* Journal::at(size_t position) const {
  const std::scoped_lock lock{mutex_};
  return position < entries_.size() ? &entries_[position] : nullptr;
}

void Journal::append(size_t position, Entry entry) {
  const std::scoped_lock lock{mutex_};
  if (position != entries_.size()) {
    throw aborted("two threads have used the dynamic linker at once");
  }
  entries_.push_back(std::move(entry));
}

}  // namespace backstop::emscripten
