// Does what its first argument names, with the parts of a process that emcc's script provides.

#include <emscripten.h>
#include <emscripten/console.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int constructed;

__attribute__((constructor)) static void construct(void) {
  constructed += getenv("NO_SUCH_VARIABLE") == NULL;
}

EMSCRIPTEN_KEEPALIVE int constructed_plus(int amount) {
  return constructed + amount;
}

static void at_exit(void) {
  printf("no newline");
}

static void on_signal(int number) {
  printf("signal %d\n", number);
}

__attribute__((noinline)) static int use_stack(int depth) {
  volatile char buffer[1024];
  buffer[depth] = 1;
  return depth == 0 ? 0 : use_stack(depth - 1) + buffer[depth];
}

int main(int argc, char** argv) {
  const char* action = argv[1];
  if (strcmp(action, "arguments") == 0) {
    for (int index = 2; index < argc; ++index) {
      printf("[%s]\n", argv[index]);
    }
    return argv[argc] == NULL ? 40 + constructed : 1;
  }
  if (strcmp(action, "exit") == 0 || strcmp(action, "return") == 0) {
    atexit(at_exit);
    if (action[0] == 'e') {
      exit(5);
    }
    return 6;
  }
  if (strcmp(action, "allocate") == 0) {
    enum { size = 100 << 20 };
    volatile char* block = malloc(size);
    if (block != NULL) {
      block[size - 1] = 1;
    }
    puts(block != NULL ? "allocated" : "refused");
  } else if (strcmp(action, "signal") == 0) {
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
  } else if (strcmp(action, "console") == 0) {
    const double start = emscripten_get_now();
    emscripten_outf("after 2020: %d", time(NULL) > 1600000000);
    emscripten_errf("monotonic: %d", emscripten_get_now() >= start);
  } else if (strcmp(action, "stack") == 0) {
    return use_stack(500);
  }
  return 0;
}
