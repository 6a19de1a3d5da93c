// Reads its arguments, its input and the clock, and throws on what is not a number. With -sMEMORY64
// each of these WASI calls takes 64-bit pointers.

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "tracer.h"

namespace {

long long parse(const std::string& word) {
  try {
    const Tracer tracer("parse");
    return std::stoll(word);
  } catch (const std::invalid_argument&) {
    std::printf("'%s' is no number\n", word.c_str());
  } catch (const std::out_of_range&) {
    std::printf("'%s' is too large\n", word.c_str());
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const auto start = std::chrono::steady_clock::now();
  long long sum = 0;
  for (int i = 1; i < argc; ++i) {
    sum += parse(argv[i]);
  }
  for (char word[64]; std::scanf("%63s", word) == 1;) {
    sum += parse(word);
  }
  std::printf("sum %lld\n", sum);
  std::printf("unset variable: %d\n", std::getenv("BACKSTOP_NEVER_SET") == nullptr);
  std::printf("time runs forward: %d\n", std::chrono::steady_clock::now() >= start);
  std::fputs("done\n", stderr);
}
