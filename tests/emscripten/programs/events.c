// Timers, a main loop and promises, which run while main sleeps or after it has left.
#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>
#include <emscripten/promise.h>
#include <stdio.h>
#include <stdlib.h>

static em_promise_t finished;
static int interval;

static void say(void* text) {
  puts(text);
}

static em_promise_result_t report(void** result, void* data, void* value) {
  printf("%s %s\n", (char*)data, (char*)value);
  *result = "again";
  return EM_PROMISE_REJECT;
}

static void tick(void* unused) {
  static int count;
  printf("tick %d\n", ++count);
  if (count == 2) {
    emscripten_clear_interval(interval);
    emscripten_promise_resolve(finished, EM_PROMISE_FULFILL, "at last");
  }
}

// Its argument lies in the frame of main.
static void step(void* steps_left) {
  printf("step %d\n", *(int*)steps_left);
  emscripten_sleep(3);  // For longer than a step lasts.
  if (--*(int*)steps_left == 0) {
    emscripten_cancel_main_loop();
    interval = emscripten_set_interval(tick, 1, NULL);
  }
}

static void leave(void) {
  puts("at exit");
}

int main(void) {
  atexit(leave);
  finished = emscripten_promise_create();
  emscripten_promise_then(emscripten_promise_then(finished, report, NULL, "fulfilled"), NULL,
                          report, "rejected");
  emscripten_clear_timeout(emscripten_set_timeout(say, 0, "never"));
  emscripten_set_immediate(say, "soon");
  emscripten_sleep(1);
  puts("awake");
  int steps_left = 3;
  emscripten_set_main_loop_arg(step, &steps_left, 1000, 1);
  puts("not reached");
}
