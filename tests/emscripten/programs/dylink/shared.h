// What the main module and its libraries share.
#pragma once

#include <csetjmp>
#include <stdexcept>

struct Rejected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// In the main module.
extern std::jmp_buf main_buffer;
void throw_in_main();

// In the library that both others need.
extern int counter;
int next_number();
void throw_in_base();
