// A store's structs, arrays, exception boxes and host values: non-moving mark and sweep.
//
// An object that has survived a collection is old, and keeps its mark. Most collections trace and
// free only the young, which is why writes of references must be noted (card_table.h).
//
// Any allocation may collect. Objects, globals, tables, element segments and roots are traced
// precisely. The native stack up to the outermost HostEntry, the callee-saved registers, the
// interpreter's slots, the transfer slots and the pending and scratch exceptions are scanned
// conservatively, interior pointers included, and so is each parked stack. Anywhere else, a
// reference needs a Root.
//
// Objects are aligned to 8 bytes, and no more.
#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/numeric/slot.h"
#include "runtime/store/collection_policy.h"
#include "runtime/store/context.h"
#include "runtime/store/exception.h"
#include "runtime/store/objects.h"
#include "runtime/store/size_classes.h"

namespace backstop::rt {

class BlockSpace;
class Marker;
class Store;

// The types in the headers of exceptions and of host values.
const DefinedType& exception_type();
const DefinedType& host_value_type();

struct HostValue {
  Object header;
  std::any value;
};

struct RootCell {
  Reference reference;
  // What the host wants to know of the object when the store is gone.
  std::shared_ptr<const void> remains;
};

// Keeps an object alive. It may outlive the store, and may be dropped on any thread.
using Root = std::shared_ptr<RootCell>;

class Heap {
 public:
  using Run = CellRun;

  explicit Heap(Store& store);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // Each of these four gives null when the heap is full. Fields and elements are zero or null.
  Object* new_struct(const DefinedType& type) noexcept;
  Array* new_array(const DefinedType& type, uint32_t length) noexcept;
  // A box with the tag, the trail and the payload of `exception`.
  Exception* box(const Exception& exception) noexcept;
  // Once it is unreachable `value` is retired, to be destroyed where the host is in control.
  HostValue* new_host_value(std::any value);
  // A destructor may do anything, so the store may be gone when this returns.
  void destroy_retired_host_values();

  Root root(Reference reference);
  std::vector<Root> live_roots() const;

  // For the host: collects now, gives spare pages back and last destroys retired host values.
  void collect();
  // Collects if the store's budget has no room for `bytes` more. Whether it has room then.
  bool make_room(uint64_t bytes) noexcept;
  // Destroys every host value, as the store's first step in ending.
  void destroy_host_values();

  uint64_t collections() const { return collections_; }
  // What survived the last collection.
  uint64_t live_bytes() const { return live_bytes_; }

 private:
  enum class Scope : uint8_t {
    young,
    full,
    // Full, while no code is running and no value is in transit, so that only precise roots count.
    idle,
  };

  // The cell's contents are arbitrary; the caller initialises it before the next allocation.
  void* allocate(uint64_t size) noexcept;
  void* allocate_slowly(uint64_t size) noexcept;
  void* claim(uint64_t size);
  void mark_and_sweep(Scope scope);
  void mark_roots(Marker& marker, Scope scope);
  void retire_unmarked_host_values();
  void drop_expired_roots();

  Store& store_;
  Context& context_;
  std::unique_ptr<BlockSpace> space_;  // Made by the first allocation.

  CollectionPolicy policy_;
  uint64_t live_bytes_ = 0;
  uint64_t collections_ = 0;

  std::vector<std::weak_ptr<RootCell>> roots_;
  std::vector<HostValue*> host_values_;
  std::vector<std::any> retired_values_;
};

}  // namespace backstop::rt
