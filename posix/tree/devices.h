// The files that stand for something else: /dev, and /proc/self/fd. None is a device of the host.
#pragma once

#include "posix/descriptor_table.h"
#include "posix/tree/tree.h"

namespace backstop::posix {

/// `descriptors` has the standard streams, and must outlive `tree`.
void add_devices(Tree& tree, DescriptorTable& descriptors);

}  // namespace backstop::posix
