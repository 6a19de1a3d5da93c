// Recursion through a frame with a destructor, as deep as a native build goes in 8 MiB.
#include <cstdio>

static int guards;
struct Guard {
  ~Guard() { guards++; }
};

[[gnu::noinline]] static void descend(int depth) {
  Guard guard;
  if (depth == 0)
    throw depth;
  descend(depth - 1);
}

int main() {
  try {
    descend(150000);
  } catch (int) {
    std::printf("%d guards ran\n", guards);
  }
}
