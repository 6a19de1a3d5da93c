#include "runtime/store/scratch_records.h"

#include <algorithm>

#include "runtime/store/block_space.h"

namespace backstop::rt {
namespace {

void make_unused(Exception& record, Exception& next) {
  record.header = {&exception_type()};
  record.tag = nullptr;
  record.next = &next;
  record.box = nullptr;
  record.stop = {};
}

}  // namespace

// NOLINTNEXTLINE(*-member-init): trails and payloads are written before they are read.
ScratchRecords::ScratchRecords() {
  for (size_t position = 0; position < ring_length; ++position) {
    make_unused(ring_[position].exception, ring_[(position + 1) % ring_length].exception);
  }
  make_unused(wide(), wide());
}

std::vector<const Exception*> ScratchRecords::recent(const Exception& latest) {
  std::vector<const Exception*> records;
  const Exception* record = &latest;
  do {
    record = record->next;
    if (latest_of(*record).tag != nullptr) {
      records.push_back(&latest_of(*record));
    }
  } while (record != &latest);
  std::ranges::reverse(records);
  return records;
}

void ScratchRecords::forget_unmarked_boxes(const BlockSpace& space) {
  const auto take_back = [&](Exception& record) {
    if (record.has_moved() && !space.is_marked(record.box)) {
      record.copy_throw_from(*record.box);
    }
  };
  for (auto& [record, payload] : ring_) {
    take_back(record);
  }
  take_back(wide());
}

}  // namespace backstop::rt
