// A library that the main module opens.
#include <cstdio>

#include "shared.h"

namespace {

struct Cleanup {
  ~Cleanup() { std::puts("plugin cleaned up"); }
};

std::jmp_buf own_buffer;

}  // namespace

extern "C" {

const char* plugin_name = "relocated";

int count() {
  return next_number() + counter;
}

void* address_of_next_number() {
  return reinterpret_cast<void*>(next_number);
}

void rethrow_from_main() {
  const Cleanup cleanup;
  try {
    throw_in_main();
  } catch (const std::exception& error) {
    std::printf("plugin caught %s\n", error.what());
    throw;
  }
}

void jump_to_main() {
  std::longjmp(main_buffer, 3);
}

int call_with_buffer(void (*callback)(std::jmp_buf)) {
  const int value = setjmp(own_buffer);
  if (value == 0) {
    callback(own_buffer);
  }
  return value;
}
}
