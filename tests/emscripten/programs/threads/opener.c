// One thread opens a library. Then all call it: one that was busy, one that was waiting, one that
// was in a system call, the main one and a new one.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static int (*_Atomic count)(void);
static _Atomic int is_open;
static void* library;
static sem_t turn;
static int ends[2];

static void* call(void* name) {
  const int first = count();
  const int second = count();
  printf("%s: %d %d %d\n", (char*)name, first, second, *(int*)dlsym(library, "own"));
  return NULL;
}

static void* wait_and_call(void* name) {
  sem_wait(&turn);
  return call(name);
}

static void* read_and_call(void* name) {
  char byte;
  read(ends[0], &byte, 1);
  return call(name);
}

static void* spin_and_call(void* name) {
  while (!is_open) {
    sched_yield();
  }
  return call(name);
}

static void* open_library(void* path) {
  dlopen("/absent.so", RTLD_NOW);
  library = dlopen(path, RTLD_NOW);
  count = dlsym(library, "count");
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t waiting, reading, busy, other;
  pipe(ends);
  pthread_create(&reading, NULL, read_and_call, "reading");
  sem_init(&turn, 0, 0);
  pthread_create(&waiting, NULL, wait_and_call, "waiting");
  pthread_create(&busy, NULL, spin_and_call, "busy");
  if (argc > 2) {
    open_library(argv[1]);
  } else {
    pthread_create(&other, NULL, open_library, argv[1]);
    pthread_join(other, NULL);
  }
  is_open = 1;
  pthread_join(busy, NULL);
  sem_post(&turn);
  pthread_join(waiting, NULL);
  write(ends[1], "!", 1);
  pthread_join(reading, NULL);
  call("main");
  pthread_create(&other, NULL, call, "new");
  pthread_join(other, NULL);
}
