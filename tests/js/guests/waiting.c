// C that waits for a promise of JavaScript.
#include <emscripten.h>
#include <stdio.h>

// clang-format off
EM_ASYNC_JS(int, later, (int value), {
  await new Promise((resolve) => setTimeout(resolve, 1));
  return value + 1;
});
// clang-format on

int main(void) {
  emscripten_sleep(1);
  printf("got %d\n", later(later(1)));
}
