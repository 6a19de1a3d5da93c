// Exceptions that outlive their handlers: std::exception_ptr and std::nested_exception.

#include <stdexcept>
#include <vector>

#include "tracer.h"

namespace {

int live_errors = 0;

struct Error {
  explicit Error(int code) : code(code) { ++live_errors; }
  Error(const Error& other) : Error(other.code) {}
  ~Error() { --live_errors; }
  int code;
};

std::exception_ptr capture(int code) {
  try {
    throw_if(true, Error(code));
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

int bump(const std::exception_ptr& stored) {
  try {
    const Tracer tracer("bump");
    std::rethrow_exception(stored);
  } catch (Error& error) {
    return ++error.code;
  }
}

void keep_and_rethrow() {
  std::vector<std::exception_ptr> stored{capture(10), capture(20)};
  stored.push_back(std::make_exception_ptr(Error(30)));
  std::printf("%d alive\n", live_errors);
  for (const int index : {2, 0, 1, 0}) {
    std::printf("number %d is now %d\n", index, bump(stored[index]));
  }

  try {
    throw_if(true, 'x');
  } catch (char) {
    const std::exception_ptr current = std::current_exception();
    std::printf("inside another handler: %d\n", bump(stored[1]));
    std::printf("still current: %d\n", current == std::current_exception());
  }
}

void wrap(int depth) {
  try {
    throw_if(depth == 0, std::runtime_error("root cause"));
    wrap(depth - 1);
  } catch (...) {
    std::throw_with_nested(std::logic_error(depth % 2 == 0 ? "even layer" : "odd layer"));
  }
}

void unwrap(const std::exception& error) {
  std::puts(error.what());
  try {
    std::rethrow_if_nested(error);
  } catch (const std::exception& cause) {
    unwrap(cause);
  }
}

}  // namespace

int main() {
  keep_and_rethrow();
  std::printf("%d alive, current: %d\n", live_errors, std::current_exception() != nullptr);
  try {
    wrap(2);
  } catch (const std::exception& error) {
    unwrap(error);
  }
}
