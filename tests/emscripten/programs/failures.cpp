// Fails in the way that its argument names.

#include <cassert>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>

// Keeps a frame of its own, with a name that no linker decorates.
#define FRAME extern "C" __attribute__((noinline, used))

namespace app {

struct Location {
  virtual ~Location() = default;
  int line = 7;
};

template <int Code>
struct ParseError : Location, virtual std::exception {
  const char* what() const noexcept override { return line == 7 ? "bad token" : "wrong this"; }
};

struct TrappingError : std::exception {
  const char* what() const noexcept override { __builtin_trap(); }
};

}  // namespace app

namespace {

std::string_view how;
std::jmp_buf stale;

struct Cleanup {
  ~Cleanup() { std::puts("cleanup"); }
};

}  // namespace

FRAME void origin() {
  if (how == "int") {
    throw 42;
  }
  if (how == "bases") {
    throw app::ParseError<3>{};
  }
  if (how == "trapping-what") {
    throw app::TrappingError{};
  }
  if (how == "control-characters") {
    throw std::logic_error{"\x1b[2Jfirst\nsecond"};
  }
  if (how == "abort") {
    std::abort();
  }
  assert(how != "assert");
  if (how == "divide") {
    volatile int zero = 0;
    std::printf("%d\n", static_cast<int>(how.size()) / zero);
  }
  if (how == "longjmp") {
    std::longjmp(stale, 1);
  }
  if (how == "exit") {
    std::exit(3);
  }
  throw std::runtime_error{"disk full"};
}

FRAME void throws_and_catches() {
  try {
    const Cleanup cleanup;
    throw std::out_of_range{"inner"};
  } catch (const std::exception&) {
    std::puts("caught inner");
  }
}

struct BusyCleanup {
  ~BusyCleanup() { throws_and_catches(); }
};

FRAME void cleans_up() {
  const BusyCleanup cleanup;
  origin();
}

FRAME void does_not_match() {
  try {
    cleans_up();
  } catch (const std::bad_alloc&) {
    std::puts("wrong handler");
  }
}

FRAME void rethrows() {
  try {
    origin();
  } catch (...) {
    throw;
  }
}

FRAME void rethrows_pointer() {
  std::exception_ptr kept;
  try {
    origin();
  } catch (...) {
    kept = std::current_exception();
  }
  std::rethrow_exception(kept);
}

FRAME void wraps(int level) {
  try {
    level == 1 ? origin() : wraps(level - 1);
  } catch (...) {
    std::throw_with_nested(std::logic_error{level == 1 ? "level 1" : "level 2"});
  }
}

FRAME void rethrows_much_later() {
  try {
    origin();
  } catch (...) {
    for (int round = 0; round < 100; ++round) {
      throws_and_catches();
    }
    throw;
  }
}

FRAME void must_not_throw() noexcept {
  origin();
}

FRAME void recurses(int depth) {
  const Cleanup cleanup;
  depth == 0 ? origin() : recurses(depth - 1);
}

FRAME void sets_jump() {
  if (setjmp(stale) != 0) {
    std::puts("jumped into a dead frame");
  }
}

int main(int argc, char** argv) {
  how = argv[argc - 1];
  sets_jump();
  if (how == "rethrow") {
    rethrows();
  } else if (how == "rethrow-pointer") {
    rethrows_pointer();
  } else if (how == "second") {
    throws_and_catches();
    rethrows();
  } else if (how == "forgotten") {
    rethrows_much_later();
  } else if (how == "nested") {
    wraps(2);
  } else if (how == "noexcept") {
    must_not_throw();
  } else if (how == "deep") {
    recurses(200);
  } else {
    does_not_match();
  }
}
