// A local that announces its destruction, so that the output shows the order of unwinding.
#pragma once

#include <cstdio>
#include <exception>

class Tracer {
 public:
  explicit Tracer(const char* name) : name_(name) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() { std::printf("~%s, %d in flight\n", name_, std::uncaught_exceptions()); }

 private:
  const char* name_;
};

// Hides a constant from the optimiser, which would otherwise resolve the throws at compile time.
inline int opaque(int value) {
  volatile int copy = value;
  return copy;
}

template <typename Exception>
[[gnu::noinline]] void throw_if(bool condition, const Exception& exception) {
  if (opaque(condition)) {
    throw exception;
  }
}
