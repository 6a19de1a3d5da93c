// What POSIX threads do, as natively: joining, detaching, cancelling, keys, signals of conditions,
// pipes, and a heap that grows under threads that are using it.
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t start(void* (*routine)(void*), intptr_t argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, routine, (void*)argument) != 0) {
    abort();
  }
  return thread;
}

static long join(pthread_t thread) {
  void* result;
  pthread_join(thread, &result);
  return (long)result;
}

// No thread gets back to an event loop while the next one starts.
static void* nest(void* depth) {
  return depth == NULL ? NULL : (void*)(join(start(nest, (intptr_t)depth - 1)) + 1);
}

static _Thread_local int own = 5;
static pthread_key_t key;

static void say(void* text) {
  puts(text);
}

static void* leave_early(void* amount) {
  own += (intptr_t)amount;
  pthread_setspecific(key, "key destroyed");
  pthread_cleanup_push(say, "cleaned up");
  pthread_exit((void*)(intptr_t)own);
  pthread_cleanup_pop(0);
}

static sem_t signals;

static void* await_cancellation(void* unused) {
  pthread_cleanup_push(say, "cancelled");
  sem_post(&signals);
  for (;;) {
    usleep(1000);
  }
  pthread_cleanup_pop(0);
}

static void* post(void* unused) {
  sem_post(&signals);
  return NULL;
}

// More stacks than the memory could hold, if they were not freed.
static void detach_many(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  for (int count = 0; count < 300; count++) {
    pthread_t thread;
    if (pthread_create(&thread, &attributes, post, NULL) != 0) {
      abort();
    }
    sem_wait(&signals);
  }
}

static int ends[2];

static void* echo(void* unused) {
  char text[8] = "";
  struct pollfd request = {ends[0], POLLIN};
  poll(&request, 1, -1);
  read(ends[0], text, 3);
  sem_post(&signals);
  read(ends[0], text + 3, 3);
  printf("read %s, then %d\n", text, (int)read(ends[0], text, 1));
  return NULL;
}

static void talk_through_a_pipe(void) {
  pipe(ends);
  const pthread_t reader = start(echo, 0);
  usleep(2000);
  write(ends[1], "one", 3);
  sem_wait(&signals);
  usleep(2000);
  write(ends[1], "two", 3);
  close(ends[1]);
  join(reader);
}

static void* allocate(void* byte) {
  enum { count = 24, size = 1 << 18 };
  char* blocks[count];
  long sum = 0;
  for (int index = 0; index < count; index++) {
    blocks[index] = memset(malloc(size), (intptr_t)byte, size);
  }
  for (int index = 0; index < count; index++) {
    sum += ((volatile char*)blocks[index])[size - 1];
  }
  return (void*)sum;
}

int main(void) {
  printf("nested %ld deep\n", join(start(nest, 20)));

  pthread_key_create(&key, say);
  printf("first %ld\n", join(start(leave_early, 1)));
  printf("second %ld, main %d\n", join(start(leave_early, 2)), own);

  sem_init(&signals, 0, 0);
  const pthread_t sleeper = start(await_cancellation, 0);
  sem_wait(&signals);
  pthread_cancel(sleeper);
  printf("%d\n", join(sleeper) == (long)PTHREAD_CANCELED);

  detach_many();
  talk_through_a_pipe();

  const pthread_t allocators[] = {start(allocate, 1), start(allocate, 2), start(allocate, 3)};
  printf("%ld\n", join(allocators[0]) + join(allocators[1]) + join(allocators[2]));
}
