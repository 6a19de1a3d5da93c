// A program with no main.
#include <stdio.h>

__attribute__((constructor)) static void greet(void) {
  puts("constructed");
}
