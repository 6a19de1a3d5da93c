// Memories, tables, globals and tags at run time. The store owns them and their storage; compiled
// code reads these layouts.
#pragma once

#include <atomic>
#include <cstdint>
#include <variant>

#include "runtime/module/types.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/function_instance.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

// `base` never changes. Any thread may raise the size of a shared memory.
struct MemoryInstance {
  uint8_t* base;
  std::atomic<uint64_t> size;  // In bytes.
  MemoryType type;
  bool is_guarded = false;  // See MemoryStorage.
};

// `elements` changes only when the table grows.
struct TableInstance {
  Reference* elements;
  uint64_t size;
  TableType type;
};

struct GlobalInstance {
  Slot* value;
  GlobalType type;
};

// Tags are told apart by address.
struct TagInstance {
  const DefinedType* type;
};

// In the order of ExternalKind.
using External = std::variant<FunctionInstance*, TableInstance*, MemoryInstance*, GlobalInstance*,
                              const TagInstance*>;

}  // namespace backstop::rt
