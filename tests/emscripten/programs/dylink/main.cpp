// Throws and jumps into and out of two libraries. Its first argument is the path of the second, and
// it tries to open any other before that.
#include <dlfcn.h>

#include <cstdio>

#include "shared.h"

std::jmp_buf main_buffer;

void throw_in_main() {
  throw Rejected{"from main"};
}

namespace {

void* plugin = nullptr;

template <typename Type>
Type* symbol(const char* name) {
  return reinterpret_cast<Type*>(dlsym(plugin, name));
}

void report_throw(void (*function)()) {
  try {
    function();
  } catch (const std::runtime_error& error) {
    std::printf("main caught %s\n", error.what());
  }
}

void jump_both_ways() {
  if (const int value = setjmp(main_buffer); value != 0) {
    const auto jump = +[](std::jmp_buf buffer) { std::longjmp(buffer, 4); };
    std::printf("%d, %d\n", value, symbol<int(decltype(jump))>("call_with_buffer")(jump));
    return;
  }
  symbol<void()>("jump_to_main")();
}

}  // namespace

int main(int argc, char** argv) {
  std::printf("%d\n", next_number());
  if (argc > 2 && dlopen(argv[2], RTLD_NOW) != nullptr) {
    return 2;
  }
  plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  std::printf("%d %s\n", symbol<int()>("count")(), *symbol<const char*>("plugin_name"));
  const void* const address = symbol<void*()>("address_of_next_number")();
  std::printf("one address: %d\n", address == reinterpret_cast<void*>(next_number));
  std::printf("local: %d\n", dlsym(RTLD_DEFAULT, "count") == nullptr);
  std::puts(dlerror());
  report_throw(throw_in_base);
  report_throw(symbol<void()>("rethrow_from_main"));
  jump_both_ways();
}
