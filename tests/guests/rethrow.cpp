// `throw;` in nested handlers, in a function that a handler calls, and out to the caller.

#include <stdexcept>

#include "tracer.h"

namespace {

void inner_handler_ends_before_the_rethrow() {
  try {
    try {
      throw_if(true, 1);
    } catch (int outer) {
      const Tracer tracer("outer handler");
      try {
        throw_if(true, 2.5);
      } catch (double inner) {
        try {
          throw;
        } catch (double again) {
          std::printf("inner %g, again %g, outer %d\n", inner, again, outer);
        }
      }
      throw;
    }
  } catch (int value) {
    std::printf("the outer one again: %d\n", value);
  }
}

[[gnu::noinline]] const char* classify_current() {
  try {
    throw;
  } catch (const std::out_of_range&) {
    return "out of range";
  } catch (const std::logic_error&) {
    return "logic error";
  } catch (char) {
    return "char";
  }
}

void rethrow_in_a_callee(int kind) {
  try {
    try {
      throw_if(kind == 0, std::out_of_range("r"));
      throw_if(kind == 1, std::invalid_argument("a"));
      throw_if(kind == 2, 'c');
      throw_if(kind == 3, 4L);
    } catch (...) {
      std::printf("kind %d: %s\n", kind, classify_current());
    }
  } catch (long value) {
    std::printf("kind %d: unclassified %ld\n", kind, value);
  }
}

struct Hops {
  int count = 0;
};

// Every frame changes the one exception object and hands it to its caller.
[[gnu::noinline]] void pass_up(int depth, bool traced) {
  try {
    throw_if(depth == 0, Hops{});
    pass_up(depth - 1, traced);
  } catch (const std::exception&) {
    std::puts("wrong handler");
  } catch (Hops& hops) {
    ++hops.count;
    if (traced) {
      const Tracer tracer("handler");
      throw;
    }
    throw;
  }
}

int hops_from(int depth, bool traced) {
  try {
    pass_up(depth, traced);
  } catch (const Hops& hops) {
    return hops.count;
  }
  return -1;
}

}  // namespace

int main() {
  inner_handler_ends_before_the_rethrow();
  for (int kind = 0; kind < 4; ++kind) {
    rethrow_in_a_callee(kind);
  }
  std::printf("%d hops\n", hops_from(3, true));

  // Long enough for the automatic tier to switch in the middle.
  int total = 0;
  for (int round = 0; round < 3000; ++round) {
    total += hops_from(round % 7, false);
  }
  std::printf("%d hops in all\n", total);
}
