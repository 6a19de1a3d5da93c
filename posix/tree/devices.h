// The files that stand for something else: /dev, and /proc/self/fd. None is a device of the host.
#pragma once

#include "posix/descriptor_table.h"
#include "posix/tree/tree.h"

namespace backstop::posix {

/// What a guest starts with, and what its terminals stand for whatever it closes.
struct StandardStreams {
  explicit StandardStreams(DescriptorTable& descriptors);

  std::shared_ptr<File> input;
  std::shared_ptr<File> output;
  std::shared_ptr<File> error;
};

/// `descriptors` must outlive `tree`.
void add_devices(Tree& tree, DescriptorTable& descriptors, const StandardStreams& streams);

}  // namespace backstop::posix
