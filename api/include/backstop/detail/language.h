// Every public header comes to this first, so that an older C++ gets one error and not pages.
#pragma once

#if __cplusplus < 202002L
#error "Backstop's headers need C++20: compile with -std=c++20"
// Unlike #error, a missing file stops the compiler.
#include <backstop/needs-c++20>
#endif
