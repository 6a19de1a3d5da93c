// A guest's shared, writable mappings of files.
//
// A linear memory cannot share pages with a file, so a mapping is a copy in the guest's heap. It is
// written back by msync, by munmap and when the guest ends. Only the pages that the guest has
// changed are written, so that a stale copy does not undo other writes to the file.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "posix/file.h"
#include "wasi/guest/call.h"

namespace backstop::emscripten {

struct Mapping {
  /// In the guest's memory.
  std::string_view contents;
  /// The guest may have closed its descriptor.
  std::shared_ptr<posix::File> file;
  int64_t offset;
  /// A hash of each page as it was last read or written.
  std::vector<size_t> digests;
};

/// By address.
using Mappings = std::map<wasi::Pointer, Mapping>;

/// Writes all back, as far as that is possible, and forgets them. The memory must still exist.
void close_mappings(Mappings& mappings);

}  // namespace backstop::emscripten
