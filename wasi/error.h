// How a system call fails. The code below the bindings throws CallError with the host's errno, and
// the binding that the guest called translates it, once, into WASI's number.
#pragma once

#include <cerrno>
#include <concepts>
#include <cstdint>
#include <string>

namespace backstop::wasi {

/// WASI's ENOTCAPABLE, which Linux lacks: the guest's grants or rights do not allow the call.
inline constexpr int not_capable = -1;

struct CallError {
  /// An errno value of the host, or not_capable.
  int error;
};

/// The number by which WASI and Emscripten know `failure`.
uint16_t guest_errno(CallError failure);

/// Its description, for people.
std::string describe(CallError failure);

[[noreturn]] void fail(int error);

inline void require(bool condition, int error) {
  if (!condition) {
    fail(error);
  }
}

/// Makes a call that returns -1 and sets errno, again for as long as a signal interrupts it.
template <std::invocable Call>
auto retry(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) {
    result = call();
  }
  return result;
}

/// Passes on the result of a call that returns -1 and sets errno, or else fails with that errno.
template <std::signed_integral Result>
Result checked(Result result) {
  if (result == -1) {
    fail(errno);
  }
  return result;
}

}  // namespace backstop::wasi
