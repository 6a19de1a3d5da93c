// A library for library_test.cpp to host.

#include <emscripten.h>

#include <cctype>
#include <csetjmp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#define EXPORT extern "C" EMSCRIPTEN_KEEPALIVE

// clang-format off
EM_JS(int, note, (const char* text), { return out(UTF8ToString(text)); });
// clang-format on

namespace {

using Callback = int (*)(int);

std::jmp_buf target;
Callback kept;
int calls;

}  // namespace

EXPORT const char* find(const char* text, char letter) {
  return std::strchr(text, letter);
}

EXPORT char* shout(const char* text) {
  char* const copy = strdup(text);
  for (char* letter = copy; *letter != 0; ++letter) {
    *letter = static_cast<char>(std::toupper(*letter));
  }
  return copy;
}

EXPORT double scale(float* numbers, size_t count, double factor, int64_t addend) {
  double sum = 0;
  for (size_t index = 0; index < count; ++index) {
    sum += numbers[index] *= static_cast<float>(factor);
  }
  return sum + static_cast<double>(addend);
}

EXPORT int announce(const char* (*name)(int, double)) {
  const char* const text = name(7, 0.5);
  const int result = note(text);
  std::free(const_cast<char*>(text));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return result;
}

EXPORT void fail(int code) {
  throw std::out_of_range{code == 1 ? "one" : "other"};
}

EXPORT int catching(Callback callback) {
  try {
    return callback(1);
  } catch (const std::out_of_range& error) {
    return -static_cast<int>(std::strlen(error.what()));
  }
}

EXPORT void jump(int value) {
  std::longjmp(target, value);
}

EXPORT int landing(Callback callback) {
  const int value = setjmp(target);
  return value != 0 ? value : callback(5);
}

EXPORT void keep(Callback callback) {
  kept = callback;
}

EXPORT int call_kept() {
  return kept(++calls);
}

// The local lies on the C stack while the callback runs.
EXPORT int remember(int value, Callback callback) {
  volatile int locals[16] = {value};
  return callback(0) + locals[0];
}

EXPORT int append_length(const char* from, const char* to) {
  FILE* const input = std::fopen(from, "r");
  if (input == nullptr) {
    return -1;
  }
  FILE* const output = std::fopen(to, "a");
  std::fseek(input, 0, SEEK_END);
  std::fprintf(output, "%ld\n", std::ftell(input));
  std::fclose(input);
  return std::fclose(output);
}
