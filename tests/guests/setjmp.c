// setjmp and longjmp in plain C, which Emscripten compiles to invoke_* when given no flags.

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf landing;
static volatile int sink;

// Each frame takes C stack, which the jump has to give back.
NOINLINE static void descend(jmp_buf* target, int depth, int value) {
  volatile char padding[64];
  padding[depth % sizeof padding] = 1;
  if (depth == 0) {
    longjmp(*target, value);
  }
  descend(target, depth - 1, value);
  sink = padding[depth % sizeof padding];
}

static void zero_becomes_one(void) {
  switch (setjmp(landing)) {
    case 0:
      descend(&landing, 3, 0);
      break;
    case 1:
      puts("0 arrived as 1");
      break;
    default:
      puts("wrong value");
  }
}

static void several_buffers_in_one_function(void) {
  jmp_buf first;
  jmp_buf second;
  volatile int round = 0;
  if (setjmp(first) != 0) {
    printf("first, in round %d\n", round);
  }
  if (setjmp(second) != 0) {
    printf("second, in round %d\n", round);
  }
  if (++round < 6) {
    descend(round % 3 == 0 ? &first : &second, round, 1);
  }
}

// Every activation has a buffer, and the jump must pass those of the same function above its own.
NOINLINE static int skip_activations(int depth, jmp_buf* target) {
  jmp_buf own;
  if (setjmp(own) != 0) {
    return depth;
  }
  if (depth == 8) {
    descend(target, 2, 1);
  }
  return 100 + skip_activations(depth + 1, depth == 3 ? &own : target);
}

NOINLINE static double mix(int64_t wide, float single, double real, int a, int b, int c, int d,
                           int e, int f, int g) {
  if (wide < 0) {
    longjmp(landing, 1);
  }
  return (double)wide + single + real + a + b + c + d + e + f + g;
}

static void wide_signature(void) {
  double (*volatile function)(int64_t, float, double, int, int, int, int, int, int, int) = mix;
  volatile double result = 0;
  if (setjmp(landing) == 0) {
    result = function(INT64_C(1) << 40, 0.5f, 0.25, 1, 2, 3, 4, 5, 6, 7);
    result = function(-1, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }
  printf("%.2f\n", result);
}

static int compare_or_give_up(const void* left, const void* right) {
  const int a = *(const int*)left;
  const int b = *(const int*)right;
  if (a < 0 || b < 0) {
    longjmp(landing, 1);
  }
  return a - b;
}

static void out_of_the_c_library(void) {
  static int numbers[] = {5, 3, 8, -1, 2};
  if (setjmp(landing) == 0) {
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare_or_give_up);
    puts("sorted");
  } else {
    puts("left qsort");
  }
}

// Far more jumps than the C stack has room for, should any of them leak.
static void many_jumps(void) {
  volatile int jumps = 0;
  setjmp(landing);
  if (++jumps < 20000) {
    descend(&landing, jumps % 16, 1);
  }
  printf("%d jumps\n", jumps);
}

int main(void) {
  zero_becomes_one();
  several_buffers_in_one_function();
  printf("landed at %d\n", skip_activations(0, NULL));
  wide_signature();
  out_of_the_c_library();
  many_jumps();
  return 3;
}
