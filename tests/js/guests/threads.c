// Threads that Emscripten's script starts as workers, each of which runs JavaScript.
#include <emscripten.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { thread_count = 3, rounds = 1000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void* work(void* number) {
  for (int round = 0; round < rounds; ++round) {
    pthread_mutex_lock(&mutex);
    total += EM_ASM_INT(return 2 * $0, (int)(intptr_t)number);
    pthread_mutex_unlock(&mutex);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[thread_count];
  for (intptr_t number = 0; number < thread_count; ++number) {
    pthread_create(&threads[number], NULL, work, (void*)number);
  }
  for (int number = 0; number < thread_count; ++number) {
    pthread_join(threads[number], NULL);
  }
  printf("total %d\n", total);
}
