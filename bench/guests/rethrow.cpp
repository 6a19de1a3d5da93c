// rethrow DEPTH ROUNDS: each of DEPTH frames catches the exception, changes it and rethrows it.

#include "workload.h"

namespace {

struct Failure {
  uint32_t trail;
};

NOINLINE int descend(int depth, int code) {
  if (depth == 0) {
    if (code >= 0) {
      throw Failure{static_cast<uint32_t>(code)};
    }
    return 0;
  }
  try {
    return descend(depth - 1, code) + 1;
  } catch (Failure& failure) {
    failure.trail = fold(failure.trail, depth);
    throw;
  }
}

NOINLINE uint32_t attempt(int depth, int code) {
  try {
    return descend(depth, code);
  } catch (const Failure& failure) {
    return failure.trail;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int depth = number_argument(argc, argv, 1);
  const int rounds = number_argument(argc, argv, 2);
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    checksum = fold(checksum, attempt(depth, round));
  }
  printf("%08x\n", checksum);
}
