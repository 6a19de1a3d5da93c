#include "wasi/preview1/functions.h"

#include <vector>

namespace backstop::wasi {

std::span<const Binding> preview1_functions() {
  static const std::vector<Binding>& functions =
      join({descriptor_functions(), path_functions(), poll_functions(), process_functions(),
            socket_functions()});
  return functions;
}

// Of two bindings with one name and type, the binder takes the first.
std::span<const Binding> unstable_functions() {
  static const std::vector<Binding>& functions =
      join({unstable_descriptor_functions(), unstable_path_functions(), unstable_poll_functions(),
            preview1_functions()});
  return functions;
}

}  // namespace backstop::wasi
