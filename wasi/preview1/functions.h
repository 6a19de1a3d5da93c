// The functions of wasi_snapshot_preview1, a group to a file.
#pragma once

#include <span>

#include "wasi/guest/binding.h"

namespace backstop::wasi {

std::span<const Binding> descriptor_functions();
std::span<const Binding> path_functions();
std::span<const Binding> poll_functions();
std::span<const Binding> process_functions();
std::span<const Binding> socket_functions();

/// All of the above.
std::span<const Binding> preview1_functions();

/// Its predecessor, wasi_unstable, which differs in the few functions below.
std::span<const Binding> unstable_functions();
std::span<const Binding> unstable_descriptor_functions();
std::span<const Binding> unstable_path_functions();
std::span<const Binding> unstable_poll_functions();

}  // namespace backstop::wasi
