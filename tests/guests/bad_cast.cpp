// Throws that the compiler itself inserts. Their calls stand at the very edge of a try region.

#include <initializer_list>
#include <new>
#include <typeinfo>

#include "tracer.h"

namespace {

struct Shape {
  virtual ~Shape() = default;
};

struct Named {
  virtual ~Named() = default;
  const char* name = "named";
};

struct Circle : Shape {
  int radius = 3;
};

struct Square : Shape, virtual Named {};

[[gnu::noinline]] int radius_or_minus_one(Shape& shape) {
  try {
    return dynamic_cast<Circle&>(shape).radius;
  } catch (const std::bad_cast&) {
    return -1;
  }
}

[[gnu::noinline]] const char* name_with_cleanup(Shape& shape) {
  const Tracer tracer("cross cast");
  return dynamic_cast<Named&>(shape).name;
}

[[gnu::noinline]] bool is_circle(Shape* shape) {
  return typeid(*shape) == typeid(Circle);
}

}  // namespace

int main() {
  Circle circle;
  Square square;
  for (Shape* shape : {static_cast<Shape*>(&circle), static_cast<Shape*>(&square)}) {
    std::printf("radius %d\n", radius_or_minus_one(*shape));
    try {
      std::puts(name_with_cleanup(*shape));
    } catch (const std::bad_alloc&) {
      std::puts("wrong handler");
    } catch (const std::bad_cast& error) {
      std::puts(error.what());
    }
  }

  try {
    std::printf("%d\n", is_circle(opaque(0) ? &circle : nullptr));
  } catch (const std::exception& error) {
    std::puts(error.what());
  }

  // The handler's reference must be adjusted to the virtual base.
  try {
    throw_if(true, square);
  } catch (const Named& named) {
    std::puts(named.name);
  }
}
