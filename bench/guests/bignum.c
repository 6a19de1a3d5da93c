// bignum ROUNDS: multi-precision arithmetic on 64-bit limbs, least significant first. It does
// modular powers as RSA does, and products in the field of Curve25519.

#include <string.h>

#include "workload.h"

typedef uint64_t Limb;
typedef unsigned __int128 DoubleLimb;

enum { limb_bits = 64, key_limbs = 16, field_limbs = 5, field_limb_bits = 51 };
enum { field_products = 20000 };

// Adds number * factor to sum, and returns the limb that is carried out.
static Limb add_multiple(Limb* sum, const Limb* number, size_t size, Limb factor) {
  Limb carry = 0;
  for (size_t i = 0; i < size; ++i) {
    const DoubleLimb wide = (DoubleLimb)number[i] * factor + sum[i] + carry;
    sum[i] = (Limb)wide;
    carry = (Limb)(wide >> limb_bits);
  }
  return carry;
}

// Returns the borrow.
static Limb subtract(Limb* difference, const Limb* left, const Limb* right, size_t size) {
  Limb borrow = 0;
  for (size_t i = 0; i < size; ++i) {
    const DoubleLimb wide = (DoubleLimb)left[i] - right[i] - borrow;
    difference[i] = (Limb)wide;
    borrow = (Limb)(wide >> limb_bits) & 1;
  }
  return borrow;
}

typedef struct {
  Limb limbs[key_limbs];
  size_t size;
  // -1 / limbs[0], modulo 2^64.
  Limb negated_inverse;
} Modulus;

// Newton's method doubles the number of right bits in each step.
static Limb invert_odd_limb(Limb odd) {
  Limb inverse = odd;
  while (inverse * odd != 1) {
    inverse *= 2 - odd * inverse;
  }
  return inverse;
}

// Montgomery's product: left * right / 2^(64 * size), modulo the modulus.
NOINLINE static void multiply_modulo(Limb* result, const Limb* left, const Limb* right,
                                     const Modulus* modulus) {
  const size_t size = modulus->size;
  Limb product[2 * key_limbs] = {0};
  for (size_t i = 0; i < size; ++i) {
    product[size + i] = add_multiple(product + i, left, size, right[i]);
  }
  Limb overflow = 0;
  for (size_t i = 0; i < size; ++i) {
    const Limb factor = product[i] * modulus->negated_inverse;
    const Limb carry = add_multiple(product + i, modulus->limbs, size, factor);
    const DoubleLimb wide = (DoubleLimb)product[size + i] + carry + overflow;
    product[size + i] = (Limb)wide;
    overflow = (Limb)(wide >> limb_bits);
  }
  if (subtract(result, product + size, modulus->limbs, size) > overflow) {
    memcpy(result, product + size, size * sizeof(Limb));
  }
}

static void randomize(Limb* number, size_t size, uint32_t* random) {
  for (size_t i = 0; i < size; ++i) {
    const Limb high = next_random(random);
    number[i] = high << 32 | next_random(random);
  }
}

static uint32_t fold_limbs(uint32_t checksum, const Limb* number, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    checksum = fold(fold(checksum, (uint32_t)number[i]), (uint32_t)(number[i] >> 32));
  }
  return checksum;
}

static uint32_t raise_to_power(size_t size, uint32_t* random) {
  Modulus modulus = {.size = size};
  randomize(modulus.limbs, size, random);
  modulus.limbs[0] |= 1;
  modulus.limbs[size - 1] |= (Limb)1 << (limb_bits - 1);
  modulus.negated_inverse = -invert_odd_limb(modulus.limbs[0]);

  Limb base[key_limbs] = {0};
  Limb exponent[key_limbs];
  Limb power[key_limbs];
  randomize(base, size - 1, random);
  randomize(exponent, size, random);
  memcpy(power, base, sizeof power);
  for (size_t bit = size * limb_bits; bit-- > 0;) {
    multiply_modulo(power, power, power, &modulus);
    if (exponent[bit / limb_bits] >> (bit % limb_bits) & 1) {
      multiply_modulo(power, power, base, &modulus);
    }
  }
  return fold_limbs(0, power, size);
}

static const Limb field_limb_mask = ((Limb)1 << field_limb_bits) - 1;

// Modulo 2^255 - 19, where what overflows comes back in at the bottom, times 19.
NOINLINE static void multiply_in_field(Limb* result, const Limb* left, const Limb* right) {
  enum { wrap_factor = 19 };
  DoubleLimb columns[field_limbs] = {0};
  for (int i = 0; i < field_limbs; ++i) {
    for (int j = 0; j < field_limbs; ++j) {
      const Limb factor = i + j < field_limbs ? right[j] : right[j] * wrap_factor;
      columns[(i + j) % field_limbs] += (DoubleLimb)left[i] * factor;
    }
  }
  Limb carry = 0;
  for (int i = 0; i < field_limbs; ++i) {
    columns[i] += carry;
    result[i] = (Limb)columns[i] & field_limb_mask;
    carry = (Limb)(columns[i] >> field_limb_bits);
  }
  result[0] += carry * wrap_factor;
  result[1] += result[0] >> field_limb_bits;
  result[0] &= field_limb_mask;
}

static uint32_t chain_field_products(uint32_t* random) {
  Limb pair[2][field_limbs];
  for (int i = 0; i < 2; ++i) {
    randomize(pair[i], field_limbs, random);
    for (int j = 0; j < field_limbs; ++j) {
      pair[i][j] &= field_limb_mask;
    }
  }
  for (int i = 0; i < field_products; ++i) {
    multiply_in_field(pair[i % 2], pair[0], pair[1]);
  }
  return fold_limbs(0, pair[0], field_limbs);
}

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  uint32_t random = 1;
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    for (size_t size = key_limbs; size >= key_limbs / 4; size /= 2) {
      checksum = fold(checksum, raise_to_power(size, &random));
    }
    checksum = fold(checksum, chain_field_products(&random));
  }
  printf("%08x\n", checksum);
}
