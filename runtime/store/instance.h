// A module instance: a fixed header followed by one word for each entity that its code can name.
//
// All instances of a module share a layout, so translated code finds an entity at a constant offset
// from the instance. Apart from the values of globals, those words never change once the instance
// is linked. The store owns instances, and everything that they point to, until it is destroyed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/module/module.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/context.h"
#include "runtime/store/entities.h"
#include "runtime/store/exception.h"

namespace backstop::rt {

class Executable;

// Byte offsets from the start of an Instance. Computed in constant time.
class InstanceLayout {
 public:
  explicit InstanceLayout(const Module& module);

  // max_slots_per_value slots that hold the value of a global, or its address if that is held
  // elsewhere.
  uint32_t global(GlobalIndex index) const { return globals_ + raw(index) * global_size; }
  // MemoryInstance*
  uint32_t memory(MemoryIndex index) const { return memories_ + raw(index) * word_size; }
  // TableInstance*
  uint32_t table(TableIndex index) const { return tables_ + raw(index) * word_size; }
  // A copy of TableInstance::elements, valid only where has_fixed_size(table type).
  uint32_t fixed_elements(TableIndex index) const { return elements_ + raw(index) * word_size; }
  // const TagInstance*
  uint32_t tag(TagIndex index) const { return tags_ + raw(index) * word_size; }
  // FunctionInstance*
  uint32_t function(FunctionIndex index) const { return functions_ + raw(index) * word_size; }
  uint32_t size() const { return size_; }

 private:
  static constexpr uint32_t word_size = sizeof(void*);
  static constexpr uint32_t global_size = max_slots_per_value * sizeof(Slot);

  uint32_t globals_;
  uint32_t memories_;
  uint32_t tables_;
  uint32_t elements_;
  uint32_t tags_;
  uint32_t functions_;
  uint32_t size_;
};

inline bool has_fixed_size(const TableType& type) {
  return type.size.maximum == type.size.minimum;
}

// What an instance owns beyond its words: its entities and the state of its segments.
struct InstanceState;

class alignas(16) Instance {
 public:
  Context* context;
  uint8_t* memory_base;  // Of memory 0, if there is one.
  Site first_site;
  const Module* module;
  Executable* executable;
  InstanceState* state;
  InstanceLayout layout;

  template <typename Word>
  Word& at(uint32_t offset) const {
    return *reinterpret_cast<Word*>(reinterpret_cast<uintptr_t>(this) + offset);
  }

  FunctionInstance& function(FunctionIndex index) const {
    return *at<FunctionInstance*>(layout.function(index));
  }
  MemoryInstance& memory(MemoryIndex index) const {
    return *at<MemoryInstance*>(layout.memory(index));
  }
  TableInstance& table(TableIndex index) const { return *at<TableInstance*>(layout.table(index)); }
  const TagInstance& tag(TagIndex index) const {
    return *at<const TagInstance*>(layout.tag(index));
  }
  GlobalInstance& global(GlobalIndex index) const;

  Site site(CodeOffset offset) const { return Site{raw(first_site) + raw(offset)}; }
};

}  // namespace backstop::rt
