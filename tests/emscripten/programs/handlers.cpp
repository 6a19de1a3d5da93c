// The corners of C++ exceptions that the host's __cxa_* functions decide.

#include <cxxabi.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <typeinfo>

namespace {

int live = 0;

struct Counted {
  explicit Counted(int id) : id(id) { ++live; }
  Counted(const Counted& other) : id(other.id) { ++live; }
  ~Counted() { --live; }
  int id;
};

struct Left {
  int left = 1;
};
struct Right {
  int right = 2;
};
struct Both : Left, Right {};

template <typename Action>
void catch_converted(const Action& action) {
  try {
    action();
  } catch (char) {
  } catch (short) {
  } catch (float) {
  } catch (double) {
  } catch (const Right* pointer) {
    std::printf("pointer to %d\n", pointer != nullptr ? pointer->right : -1);
  } catch (const char* text) {
    std::printf("text %s\n", text);
  } catch (Right copy) {
    std::printf("copy of %d\n", copy.right);
  }
}

void conversions() {
  static Both both;
  catch_converted([] { throw &both; });
  catch_converted([] { throw static_cast<const Right*>(&both); });
  catch_converted([] { throw nullptr; });
  catch_converted([] { throw "literal"; });
  catch_converted([] { throw Both{}; });
}

int current_id() {
  try {
    throw;
  } catch (const Counted& counted) {
    return counted.id;
  }
}

// Each handler must find its own exception again, although the same object is caught at several
// depths.
int nest(int depth, const std::exception_ptr& shared) {
  try {
    depth % 3 == 0 ? std::rethrow_exception(shared) : throw Counted{depth};
  } catch (...) {
    const int below = depth == 0 ? 0 : nest(depth - 1, shared);
    return below * 31 % 1000003 + current_id();
  }
  return -1;
}

struct CountsUncaught {
  std::exception_ptr again;

  ~CountsUncaught() {
    std::printf("uncaught %d\n", std::uncaught_exceptions());
    if (again) {
      try {
        const CountsUncaught inner;
        std::rethrow_exception(again);
      } catch (...) {
        std::printf("in inner handler %d\n", std::uncaught_exceptions());
      }
    }
  }
};

void counting() {
  const auto error = std::make_exception_ptr(Counted{1});
  try {
    const CountsUncaught outer{error};
    std::rethrow_exception(error);
  } catch (...) {
    std::printf("in handler %d, same type %d\n", std::uncaught_exceptions(),
                *abi::__cxa_current_exception_type() == typeid(Counted));
  }
  std::printf("after %d, none current %d\n", std::uncaught_exceptions(),
              !std::current_exception() && abi::__cxa_current_exception_type() == nullptr);
}

template <typename Number>
__attribute__((noinline)) Number sum(volatile bool fail, int8_t a, int64_t b, float c, double d) {
  return fail ? throw Counted{0} : static_cast<Number>(a + b + c + d);
}

template <typename Number>
void signatures() {
  for (const bool fail : {false, true}) {
    try {
      std::printf("%.2f\n", static_cast<double>(sum<Number>(fail, -1, 1 << 20, 0.5F, 0.25)));
    } catch (const Counted&) {
      std::puts("thrown");
    }
  }
}

// Every throw abandons this frame's part of the C stack.
__attribute__((noinline)) void throw_from_large_frame(int id) {
  volatile char buffer[4096];
  buffer[id % sizeof buffer] = 1;
  throw Counted{id};
}

void stack_is_restored() {
  int caught = 0;
  for (int round = 0; round < 20000; ++round) {
    try {
      throw_from_large_frame(round);
    } catch (const Counted& counted) {
      caught += counted.id == round ? 1 : 0;
    }
  }
  std::printf("caught %d\n", caught);
}

}  // namespace

int main() {
  conversions();
  std::printf("nested %d\n", nest(300, std::make_exception_ptr(Counted{1000})));
  counting();
  signatures<int32_t>();
  signatures<int64_t>();
  signatures<float>();
  signatures<double>();
  stack_is_restored();
  std::printf("live %d\n", live);
}
