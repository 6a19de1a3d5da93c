// vector_kernels ROUNDS: a matrix product, an image blur and a Mandelbrot set, for -msimd128. The
// compiler vectorises the blur; the other two are written with vector types.

#include "workload.h"

typedef float Floats __attribute__((vector_size(16)));
typedef int32_t Ints __attribute__((vector_size(16)));

enum { lanes = 4, order = 128, width = 512, height = 256, escape_limit = 48 };

static float left[order][order];
static Floats right[order][order / lanes];
static Floats product[order][order / lanes];
static uint8_t images[2][height][width];

NOINLINE static void multiply(void) {
  for (int row = 0; row < order; ++row) {
    for (int column = 0; column < order / lanes; column += 4) {
      Floats sums[4] = {{0}};
      for (int k = 0; k < order; ++k) {
        for (int part = 0; part < 4; ++part) {
          sums[part] += right[k][column + part] * left[row][k];
        }
      }
      for (int part = 0; part < 4; ++part) {
        product[row][column + part] = sums[part];
      }
    }
  }
}

NOINLINE static void blur(uint8_t (*restrict to)[width], uint8_t (*restrict from)[width]) {
  for (int y = 1; y < height - 1; ++y) {
    for (int x = 16; x < width - 16; ++x) {
      const uint16_t around = from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1];
      to[y][x] = (uint16_t)(around + 4 * from[y][x] + 4) >> 3;
    }
  }
}

NOINLINE static uint32_t mandelbrot(float step) {
  Ints inside = {0};
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 128; x += lanes) {
      const Floats real = ((Floats){0, 1, 2, 3} + (float)x) * step - 2;
      const float imaginary = (float)y * step;
      Floats a = {0};
      Floats b = {0};
      for (int i = 0; i < escape_limit; ++i) {
        const Floats next_a = a * a - b * b + real;
        const Floats next_b = 2 * a * b + imaginary;
        // A lane that has escaped keeps its value.
        const Ints bounded = a * a + b * b < 4;
        a = (Floats)(((Ints)next_a & bounded) | ((Ints)a & ~bounded));
        b = (Floats)(((Ints)next_b & bounded) | ((Ints)b & ~bounded));
        inside -= bounded;
      }
    }
  }
  return inside[0] + inside[1] + inside[2] + inside[3];
}

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  uint32_t random = 1;
  for (int i = 0; i < order * order; ++i) {
    left[i / order][i % order] = next_random(&random) % 64 / 8.0f;
    right[i / order][i % order / lanes][i % lanes] = next_random(&random) % 64 / 8.0f;
  }
  for (int i = 0; i < width * height; ++i) {
    images[0][i / width][i % width] = next_random(&random);
  }

  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int row = round % order;
    left[row][row] += 1;
    multiply();
    blur(images[1], images[0]);
    blur(images[0], images[1]);
    checksum = fold(checksum, (uint32_t)product[row][round % (order / lanes)][round % lanes]);
    checksum = fold(checksum, images[0][row][round % width]);
    checksum = fold(checksum, mandelbrot(0.02f + (float)row / 8192));
  }
  printf("%08x\n", checksum);
}
