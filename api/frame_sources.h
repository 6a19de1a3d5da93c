// Ties the frames of a backtrace to their modules' debug information. A Frame is plain data that
// hosts copy and erase, so it is known here by its contents, and not by its position.
#pragma once

#include <backstop/backtrace.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/module/source_info.h"

namespace backstop::rt {
class Instance;
}

namespace backstop::detail {

struct FrameSources {
  static std::pair<uint32_t, uint64_t> key_of(const Frame& frame) {
    return {frame.function_index, frame.offset};
  }

  std::map<std::pair<uint32_t, uint64_t>, std::shared_ptr<const rt::SourceInfo>> of_frame;

  // What wasm.h tells of a frame. These do go by position, in the backtrace as it was made.
  struct Origin {
    const rt::Instance* instance;  // It may be gone.
    uint64_t function_offset;
  };
  std::vector<Origin> origins;
};

// Puts the frames of `outer` after those of `inner`. Of two gaps, the first stays where it is.
void append_frames(Backtrace& inner, const Backtrace& outer);

}  // namespace backstop::detail
