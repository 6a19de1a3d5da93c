// longjmp DEPTH ROUNDS: calls setjmp, and jumps back to it through DEPTH frames.

#include <setjmp.h>

#include "workload.h"

static uint32_t checksum;

NOINLINE static void descend(jmp_buf* target, int depth, int code) {
  checksum = fold(checksum, code);
  if (depth > 1) {
    descend(target, depth - 1, code);
  } else if (code >= 0) {
    longjmp(*target, 1);
  }
  // Work after the call keeps the recursion from becoming a loop.
  checksum = fold(checksum, depth);
}

NOINLINE static int attempt(int depth, int code) {
  jmp_buf landing;
  if (setjmp(landing) != 0) {
    return 1;
  }
  descend(&landing, depth, code);
  return 0;
}

int main(int argc, char** argv) {
  const int depth = number_argument(argc, argv, 1);
  const int rounds = number_argument(argc, argv, 2);
  int jumps = 0;
  for (int round = 0; round < rounds; ++round) {
    jumps += attempt(depth, round);
  }
  printf("%d %08x\n", jumps, checksum);
}
