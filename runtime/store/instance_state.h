// What an instance owns beyond its words. Each vector gets its size once, so nothing in it moves.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/store/entities.h"
#include "runtime/store/executable.h"
#include "runtime/store/instance.h"

namespace backstop::rt {

class Marker;

struct InstanceState {
  // Makes the Instance, whose words are all zero.
  InstanceState(Context& context, Site first_site, std::shared_ptr<Executable> code);
  InstanceState(const InstanceState&) = delete;
  InstanceState& operator=(const InstanceState&) = delete;
  ~InstanceState() = default;

  // Marks what its own globals and its element segments refer to.
  void mark(Marker& marker) const;

  struct alignas(Instance) StorageUnit {
    std::array<std::byte, alignof(Instance)> bytes;
  };

  std::shared_ptr<Executable> executable;
  std::vector<StorageUnit> storage;
  Instance* instance;

  // The entries of imports are unused.
  IndexVector<FunctionIndex, FunctionInstance> own_functions;
  IndexVector<GlobalIndex, GlobalInstance> own_globals;
  IndexVector<TagIndex, TagInstance> own_tags;

  IndexVector<GlobalIndex, GlobalInstance*> globals;
  std::vector<const Slot*> traced_globals;

  // Empty once dropped.
  IndexVector<ElementIndex, std::vector<Reference>> elements;
  IndexVector<DataIndex, Bytes> data;
};

}  // namespace backstop::rt
