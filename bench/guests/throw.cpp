// throw DEPTH ROUNDS: throws through DEPTH frames, each with a destructor to run.

#include "workload.h"

namespace {

uint32_t checksum = 0;

struct Failure {
  int code;
};

struct Guard {
  ~Guard() { checksum = fold(checksum, depth); }
  int depth;
};

NOINLINE int descend(int depth, int code) {
  const Guard guard{depth};
  if (depth > 1) {
    return descend(depth - 1, code) + 1;
  }
  if (code >= 0) {
    throw Failure{code};
  }
  return 0;
}

// The catcher returns, as in real programs: a loop that only catches would hide what a throw does
// to the processor's prediction of later returns.
NOINLINE int attempt(int depth, int code) {
  try {
    return descend(depth, code);
  } catch (const Failure& failure) {
    return failure.code;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int depth = number_argument(argc, argv, 1);
  const int rounds = number_argument(argc, argv, 2);
  for (int round = 0; round < rounds; ++round) {
    const int code = attempt(depth, round);
    checksum = fold(checksum, code);
  }
  printf("%08x\n", checksum);
}
