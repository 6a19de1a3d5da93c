// longjmp through C++ frames with handlers, which must not see it, and a throw through frames that
// called setjmp, which must not see that. No jump here skips a destructor: that is undefined.

#include <csetjmp>
#include <stdexcept>

#include "tracer.h"

namespace {

std::jmp_buf landing;

struct Visitor {
  virtual ~Visitor() = default;
  virtual void visit(int depth) = 0;
};

struct Jumper : Visitor {
  void visit(int depth) override { std::longjmp(landing, 40 + depth); }
};

struct Thrower : Visitor {
  void visit(int) override { throw std::runtime_error("thrown"); }
};

[[gnu::noinline]] void through_handlers(Visitor& visitor, int depth) {
  try {
    if (depth == 5) {
      visitor.visit(depth);
    } else {
      through_handlers(visitor, depth + 1);
    }
    std::puts("returned");
  } catch (int) {
    std::puts("wrong handler");
  } catch (...) {
    std::printf("catch (...) at depth %d\n", depth);
    throw;
  }
}

[[gnu::noinline]] void through_setjmp(Visitor& visitor) {
  std::jmp_buf unused;
  if (setjmp(unused) != 0) {
    std::puts("wrong landing");
    return;
  }
  through_handlers(visitor, 0);
}

[[gnu::noinline]] void land(Visitor& visitor) {
  switch (setjmp(landing)) {
    case 0:
      through_setjmp(visitor);
      break;
    case 45:
      std::puts("landed with 45");
      break;
    default:
      std::puts("wrong value");
  }
}

}  // namespace

int main() {
  const Tracer tracer("above the landing");
  Jumper jumper;
  Thrower thrower;
  land(jumper);
  try {
    const Tracer passed("passed by the throw");
    land(thrower);
  } catch (const std::exception& error) {
    // A jump that begins and ends inside a handler leaves its exception alone.
    land(jumper);
    std::printf("caught: %s\n", error.what());
  }
  land(jumper);
}
