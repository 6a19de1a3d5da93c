// Destructors that throw and catch while another exception is unwinding through them, and objects
// whose construction a throw cuts short.

#include <memory>

#include "tracer.h"

namespace {

// Its destructor starts a new exception, which unwinds through another of its kind.
struct Stubborn {
  int depth;

  ~Stubborn() {
    if (depth == 0) {
      return;
    }
    try {
      const Tracer tracer("inside a destructor");
      const Stubborn inner{depth - 1};
      throw_if(true, depth);
    } catch (int value) {
      std::printf("destructor %d caught %d, %d in flight\n", depth, value,
                  std::uncaught_exceptions());
    }
  }
};

struct Throwing {
  ~Throwing() noexcept(false) { throw_if(true, 'd'); }
};

struct HalfBuilt {
  HalfBuilt() try : first("first member"), second((throw_if(true, 7), "second member")) {
  } catch (int value) {
    std::printf("constructor saw %d\n", value);
  }
  Tracer first;
  Tracer second;
};

struct Element {
  Element() : number(built++) { throw_if(number == 3, number); }
  ~Element() { std::printf("~element %d\n", number); }
  static inline int built = 0;
  int number;
};

int initialised_on_second_try(int attempt) {
  static const int value = (throw_if(attempt == 0, -1), attempt);
  return value;
}

template <typename Body>
void report(const char* title, Body body) {
  std::printf("-- %s\n", title);
  try {
    const Tracer tracer("outermost");
    body();
    std::puts("returned");
  } catch (int value) {
    std::printf("caught %d\n", value);
  } catch (char value) {
    std::printf("caught '%c'\n", value);
  }
}

}  // namespace

int main() {
  report("nested unwinding", [] {
    const Stubborn stubborn{3};
    throw_if(true, 100);
  });
  report("throwing destructor", [] {
    const Tracer before("before");
    const Throwing throwing;
    const Tracer after("after");
  });
  report("function try block", [] { const HalfBuilt object; });
  report("array", [] { std::make_unique<Element[]>(5); });
  for (int attempt = 0; attempt < 3; ++attempt) {
    report("static", [=] { std::printf("%d\n", initialised_on_second_try(attempt)); });
  }
}
