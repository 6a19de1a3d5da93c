// Uses the feature that a macro selects, but only when it is given an argument.

#include <emscripten.h>

#include <cstdio>

#if defined(USE_EMBIND)
#include <emscripten/bind.h>
EMSCRIPTEN_BINDINGS(bindings) {
  emscripten::function(
      "flush", +[] { std::fflush(stdout); });
}
#elif defined(USE_EM_JS)
EM_JS(void, greet, (), { out('hello'); });
#endif

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
#if defined(USE_EM_ASM)
    EM_ASM({ out('hello'); });
#elif defined(USE_EM_JS)
    greet();
#elif defined(USE_SUSPENSION)
    emscripten_scan_registers([](void* /*begin*/, void* /*end*/) {});
#endif
  }
  std::puts("done");
}
