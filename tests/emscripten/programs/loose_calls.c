// Calls through pointers of the wrong type from a function that uses setjmp, as JavaScript allows.
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;

static void takes_none(void) {
  puts("none");
}

static int takes_two(int first, int second) {
  return first + second;
}

static void jumps(void) {
  longjmp(back, 1);
}

typedef int (*TakesOne)(int);
static volatile TakesOne callees[] = {(TakesOne)takes_none, (TakesOne)takes_two, (TakesOne)jumps};

int main(int argc, char** argv, char** environment) {
  if (setjmp(back) == 0) {
    callees[0](1);
    printf("%d\n", callees[1](7));
    callees[2](1);
  }
  printf("%s\n%s\n", argv[argc - 1], environment[0]);
  return 0;
}
