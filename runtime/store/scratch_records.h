// The records that throws fill, so that they allocate nothing.
//
// Most tags carry a pointer or two. Their throws take the records of a ring in turn, which leaves
// the trails of the last few for a report to look at. A C++ `throw;` is a new throw to the engine,
// and this is how its report still finds the first one. Wider payloads share a single record.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/module/limits.h"
#include "runtime/store/exception.h"

namespace backstop::rt {

class BlockSpace;

class ScratchRecords {
 public:
  static constexpr size_t ring_length = 64;

  static bool takes_ring(const DefinedType& tag) { return tag.param_slots <= ring_slots; }

  ScratchRecords();
  ScratchRecords(const ScratchRecords&) = delete;
  ScratchRecords& operator=(const ScratchRecords&) = delete;
  ~ScratchRecords() = default;

  Exception& first_in_ring() { return ring_.front().exception; }
  Exception& wide() { return wide_.exception; }

  // The exceptions of the ring, from `latest` back. References in their payloads may dangle.
  static std::vector<const Exception*> recent(const Exception& latest);
  // As far as the exception of such a record has come.
  static const Exception& latest_of(const Exception& record) {
    return record.has_moved() ? *record.box : record;  // NOLINT(*-const-ref-from-parameter)
  }

  // For the collector: takes back the exceptions of the boxes that it is about to free.
  void forget_unmarked_boxes(const BlockSpace& space);

 private:
  static constexpr uint32_t ring_slots = 2;

  template <size_t Slots>
  struct Record {
    Exception exception;
    std::array<Slot, Slots> payload;
  };

  std::array<Record<ring_slots>, ring_length> ring_;
  Record<size_t{limits::params} * max_slots_per_value> wide_;
};

}  // namespace backstop::rt
