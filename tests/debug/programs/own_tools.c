// Looks at its own stack, or misbehaves for a sanitizer or the checks of the stack to find.

#include <emscripten.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline))

FRAME void* caller(void) {
  // Volatile, or the compiler would take one call for two.
  void* volatile address = __builtin_return_address(0);
  return address;
}

FRAME void look_around(void) {
  char text[64];
  const int needed = emscripten_get_callstack(EM_LOG_C_STACK, NULL, 0);
  const int written = emscripten_get_callstack(EM_LOG_C_STACK, text, sizeof "    at look_around");
  printf("%s %d\n", text, needed > written);
  emscripten_log(EM_LOG_NO_PATHS | EM_LOG_C_STACK, "%5.1f|%-3s|%lld|%#x|%c%%", 2.25, "a", 1LL << 40,
                 255, 'z');  // log
  const void* const first = caller();
  printf("%d\n", first != NULL && first != caller());
}

FRAME int use_after_free(void) {
  volatile int* const items = calloc(4, sizeof *items);
  free((void*)items);
  return items[3];  // NOLINT(clang-analyzer-unix.Malloc) // stale
}

FRAME int overflow(int number) {
  return INT_MAX + number;  // sum
}

FRAME int descend(int depth) {
  volatile char frame[1000];
  memset((char*)frame, depth, sizeof frame);
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 1000] - (char)depth;
}

int main(int argc, char** argv) {
  const char* const how = argv[1];
  if (strcmp(how, "look") == 0) {
    look_around();
  } else if (strcmp(how, "free") == 0) {
    return use_after_free();
  } else if (strcmp(how, "overflow") == 0) {
    printf("%d\n", overflow(argc) != 0);
  } else if (strcmp(how, "null") == 0) {
    *(volatile int*)(argv[argc]) = 1;
  } else {
    return descend(atoi(how));
  }
  return 0;
}
