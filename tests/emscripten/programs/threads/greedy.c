// Ways to make the host keep much on a guest's behalf. The argument names one.
#include <emscripten/atomic.h>
#include <emscripten/promise.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

void _emscripten_init_main_thread_js(pthread_t thread);

static int ends[2];

static void* read_byte(void* unused) {
  char byte;
  return (void*)read(ends[0], &byte, 1);
}

static int block_many_threads(void) {
  enum { count = 100 };
  pthread_t threads[count];
  pipe(ends);
  for (int index = 0; index < count; index++) {
    pthread_create(&threads[index], NULL, read_byte, NULL);
  }
  usleep(50000);
  write(ends[1], threads, count);
  int total = 0;
  for (int index = 0; index < count; index++) {
    void* size;
    pthread_join(threads[index], &size);
    total += (int)size;
  }
  return total;
}

int main(int argc, char** argv) {
  static uint32_t word;
  const em_promise_t pending = emscripten_promise_create();
  while (strcmp(argv[1], "promises") == 0) {
    const em_promise_t next = emscripten_promise_then(pending, NULL, NULL, NULL);
    emscripten_promise_resolve(next, EM_PROMISE_FULFILL, NULL);
    emscripten_promise_destroy(next);
  }
  while (strcmp(argv[1], "waits") == 0) {
    const int token = emscripten_atomic_wait_async(&word, 0, NULL, NULL, __builtin_inf());
    emscripten_atomic_notify(&word, 1);
    emscripten_atomic_cancel_wait_async(token);
  }
  if (strcmp(argv[1], "main") == 0) {
    _emscripten_init_main_thread_js(pthread_self());
  }
  return block_many_threads();
}
