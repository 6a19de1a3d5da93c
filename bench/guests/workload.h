// What the benchmark guests share. Each takes its number of rounds as its last argument and prints
// a checksum, which must be the same natively and on every runtime.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static inline int number_argument(int argc, char** argv, int index) {
  if (index >= argc) {
    fprintf(stderr, "argument %d is missing\n", index);
    exit(2);
  }
  return atoi(argv[index]);
}

// Marsaglia's xorshift32: rand() differs between C libraries.
static inline uint32_t next_random(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

static inline uint32_t fold(uint32_t checksum, uint32_t value) {
  return checksum * 31 + value;
}
