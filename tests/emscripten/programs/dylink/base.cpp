// A library that the main module is linked against.
#include <cstdio>

#include "shared.h"

int counter = 0;

namespace {

[[gnu::constructor]] void construct() {
  std::puts("base constructed");
  counter = 40;
}

}  // namespace

int next_number() {
  return ++counter;
}

void throw_in_base() {
  throw Rejected{"from base"};
}
