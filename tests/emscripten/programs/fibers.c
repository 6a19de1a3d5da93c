// Generators on fibers, with a sleep, a longjmp and a promise between their turns.

#include <emscripten.h>
#include <emscripten/fiber.h>
#include <emscripten/promise.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum { stack_size = 16 * 1024, many = 50000 };

typedef struct {
  _Alignas(16) char c_stack[stack_size];
  char asyncify_stack[stack_size];
  emscripten_fiber_t fiber;
  int value;
} Generator;

static emscripten_fiber_t root;
static char root_stack[stack_size];

static void give(Generator* self, int value) {
  self->value = value;
  emscripten_fiber_swap(&self->fiber, &root);
}

static void count_up(void* self) {
  for (volatile int value = ((Generator*)self)->value;; value++) {
    give(self, value);
  }
}

static void sleep_and_jump(void* self) {
  jmp_buf target;
  if (setjmp(target) == 0) {
    emscripten_sleep(1);
    give(self, 1);
    longjmp(target, 1);
  }
  give(self, 2);
  puts("the fiber returns");
}

static Generator* start(em_arg_callback_func entry, int value) {
  Generator* self = aligned_alloc(16, sizeof *self);
  self->value = value;
  emscripten_fiber_init(&self->fiber, entry, self, self->c_stack, stack_size, self->asyncify_stack,
                        stack_size);
  return self;
}

static int next(Generator* generator) {
  emscripten_fiber_swap(&root, &generator->fiber);
  return generator->value;
}

static void reject(void* promise) {
  emscripten_promise_resolve(promise, EM_PROMISE_REJECT, "refused");
}

int main(void) {
  emscripten_fiber_init_from_current_context(&root, root_stack, stack_size);
  Generator* tens = start(count_up, 10);
  Generator* jumper = start(sleep_and_jump, 0);
  for (int round = 0; round < 2; round++) {
    const int first = next(tens);
    printf("%d %d\n", first, next(jumper));
  }

  // More than the system would map stacks for, if none were dropped.
  int sum = 0;
  for (int round = 0; round < many; round++) {
    Generator* brief = start(count_up, 1);
    sum += next(brief);
    free(brief);
  }
  printf("%d\n", sum);

  em_promise_t promise = emscripten_promise_create();
  emscripten_async_call(reject, promise, 1);
  const em_settled_result_t settled = emscripten_promise_await(promise);
  printf("%d %s\n", settled.result == EM_PROMISE_REJECT, (const char*)settled.value);

  next(jumper);
  puts("main goes on");
}
