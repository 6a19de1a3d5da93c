#include "posix/error.h"

#include <system_error>

namespace backstop::posix {

std::string describe(CallError failure) {
  return std::generic_category().message(failure.error == not_capable ? EACCES : failure.error);
}

void fail(int error) {
  throw CallError{error};
}

}  // namespace backstop::posix
