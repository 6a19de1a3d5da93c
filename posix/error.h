// How a call fails: it throws CallError with the host's errno. Whoever serves the guest translates
// that, once, into the guest's own number.
#pragma once

#include <cerrno>
#include <concepts>
#include <cstdint>
#include <string>

namespace backstop::posix {

/// An error that Linux lacks: the guest's grants or rights do not allow the call.
inline constexpr int not_capable = -1;

struct CallError {
  /// An errno value of the host, or not_capable.
  int error;
};

/// A description, for people.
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

}  // namespace backstop::posix
