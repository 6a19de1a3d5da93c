// A guest has no network. These are the calls that say so in some other way than by ENOSYS, which
// is what the registry gives every system call that has no binding.

#include <array>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Pointer;

// EAI_FAIL: no later attempt will do better.
template <typename... Parameters>
int32_t fail_lookup(SystemCall& /*call*/, Parameters... /*ignored*/) {
  constexpr int32_t permanent_failure = -4;
  return permanent_failure;
}

template <typename... Parameters>
Pointer find_nothing(SystemCall& /*call*/, Parameters... /*ignored*/) {
  return Pointer::null;
}

// The C library takes any answer for an address, so this is one to which nothing leads: 0.0.0.0.
uint32_t address_of_name(SystemCall& /*call*/, Pointer /*name*/) {
  return 0;
}

}  // namespace

std::span<const wasi::Binding> network_calls() {
  static constexpr std::array calls = {
      bind<address_of_name>("_emscripten_lookup_name"),
      bind<fail_lookup<Pointer, Pointer, Pointer, Pointer>>("getaddrinfo"),
      bind<fail_lookup<Pointer, uint32_t, Pointer, uint32_t, Pointer, uint32_t, int32_t>>(
          "getnameinfo"),
      bind<find_nothing<Pointer, uint32_t, int32_t>>("gethostbyaddr"),
      bind<find_nothing<Pointer>>("gethostbyname"),
      bind<find_nothing<Pointer>>("getprotobyname"),
      bind<find_nothing<int32_t>>("getprotobynumber"),
  };
  return calls;
}

}  // namespace backstop::emscripten
