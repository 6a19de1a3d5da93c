#include "wasi/preview1/functions.h"

#include <vector>

namespace backstop::wasi {

std::span<const Binding> preview1_functions() {
  static const std::vector<Binding>& functions =
      join({descriptor_functions(), path_functions(), poll_functions(), process_functions(),
            socket_functions()});
  return functions;
}

}  // namespace backstop::wasi
