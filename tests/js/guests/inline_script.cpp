// JavaScript inside C++, with exceptions on both sides of it.
#include <emscripten.h>

#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <stdexcept>

using Callback = void (*)();

EM_JS(void, call_back, (Callback callback), {
  try {
    getWasmTableEntry(callback)();
  } finally {
    out("the script cleans up");
  }
});
EM_JS_DEPS(dependencies, "$getWasmTableEntry");

namespace {

std::jmp_buf target;

void raise() {
  throw std::runtime_error{"from the guest"};
}

void jump() {
  std::longjmp(target, 1);
}

[[gnu::noinline]] void jump_over_the_script() {
  if (setjmp(target) == 0) {
    call_back(jump);
  }
  std::puts("jumped");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "uncaught") == 0) {
    raise();
  }
  try {
    const int answer = EM_ASM_INT(
        {
          out("the script got " + $0);
          return $0 + 1;
        },
        20);
    std::printf("the guest got %d\n", answer);
    throw answer;
  } catch (int value) {
    std::printf("caught %d\n", value);
  }
  try {
    call_back(raise);
  } catch (const std::exception& error) {
    std::printf("caught %s\n", error.what());
  }
  jump_over_the_script();
  return 3;
}
