// Finds the heap objects that can be reached from the roots it is shown. It keeps a work list, so
// the depth of the object graph takes no native stack.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/store/context.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

class BlockSpace;

// Whether a value of this type can point into the heap. Functions lie outside it.
bool is_traced(ValueType type);

class Marker {
 public:
  explicit Marker(BlockSpace& space) : space_(space) {}

  void mark(Reference reference);
  void mark(std::span<const Reference> references);

  // Treats each word that running code may hold as a possible pointer into an object.
  void scan_execution_state(const Context& context);
  void scan(const ParkedStack& parked);

  // Looks for young objects in those parts of old ones that were written to.
  void scan_written_cards();

  // Traces from everything that has been marked.
  void finish();

  // Counts something that had to be looked at to find the roots.
  void add_work(uint64_t bytes) { root_bytes_ += bytes; }
  uint64_t root_bytes() const { return root_bytes_; }

 private:
  void visit(uintptr_t address);
  void visit_slot(const void* slot);
  void scan(const Stack& stack);
  void scan(const void* begin, const void* end);
  void scan_fake_frames(void* fake_stack, const void* begin, const void* end);
  void scan_native_stack(uintptr_t top);
  void scan_from_this_frame(uintptr_t top);
  void visit_field(const std::byte* field);
  void trace(const Object& object);
  void trace_elements(const std::byte* begin, const std::byte* end);
  void trace_payload(const Exception& exception);

  BlockSpace& space_;
  std::vector<const Object*> untraced_;
  uint64_t root_bytes_ = 0;
};

}  // namespace backstop::rt
