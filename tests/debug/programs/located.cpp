// Fails in the way that its argument names. The tests find lines by the comments at their ends.

#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

struct Cleanup {
  ~Cleanup() { std::puts("cleanup"); }
};

[[gnu::always_inline]] inline void check(int port) {
  if (port > 1) {
    throw std::out_of_range{"no such port"};  // throw
  }
}

}  // namespace

[[gnu::noinline]] void open_port(int port) {
  const Cleanup cleanup;
  check(port);  // check
}

[[gnu::noinline]] void open_ports(int count) {
  const Cleanup cleanup;
  open_port(count - 2);
  open_port(count);  // second call
  open_port(count + 1);
}

[[gnu::noinline]] void retry(int count) {
  try {
    open_ports(count);  // guarded call
  } catch (...) {
    throw;  // rethrow
  }
}

int main(int argc, char** argv) {
  const std::string how = argv[argc - 1];
  if (how == "rethrow") {
    retry(argc);  // retry
  }
  for (int round = 0; how == "often" && round < 1000; ++round) {
    try {
      open_ports(argc);
    } catch (const std::exception&) {
      std::puts("caught");
    }
  }
  open_ports(how == "often" ? -1 : argc);  // main
}
