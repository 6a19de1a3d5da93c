// A guest's shared, writable mappings of files.
//
// A linear memory cannot share pages with a file, so a mapping is a copy in the guest's heap. It is
// written back by msync, by munmap and when the guest ends.
#pragma once

#include <backstop/memory.h>

#include <map>
#include <memory>

#include "posix/file.h"
#include "wasi/guest/call.h"

namespace backstop::emscripten {

struct Mapping {
  Memory memory;
  /// The guest may have closed its descriptor.
  std::shared_ptr<posix::File> file;
  uint64_t size;
  int64_t offset;
};

/// By address.
using Mappings = std::map<wasi::Pointer, Mapping>;

/// Writes all back, as far as that is possible, and forgets them.
void close_mappings(Mappings& mappings);

}  // namespace backstop::emscripten
