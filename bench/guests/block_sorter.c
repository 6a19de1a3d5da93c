// block_sorter ROUNDS: compresses text as bzip2 does (sorted rotations, move to front, a code of
// varying length), expands it again, and hashes the packed form.

#include <string.h>

#include "prose.h"

enum { block_size = 1 << 16, alphabet_size = 256, byte_bits = 8 };

static uint8_t text[block_size];
static uint8_t transformed[block_size];
static uint8_t restored[block_size];
// A code has at most 17 bits.
static uint8_t packed[3 * block_size];

static uint32_t order[block_size];
static uint32_t rank[block_size];
static uint32_t scratch[block_size];
static uint32_t bucket[block_size];

// A stable counting sort of the positions in `scratch` by their rank, into `order`.
static void sort_by_rank(void) {
  memset(bucket, 0, sizeof bucket);
  for (uint32_t i = 0; i < block_size; ++i) {
    ++bucket[rank[i]];
  }
  for (uint32_t i = 1; i < block_size; ++i) {
    bucket[i] += bucket[i - 1];
  }
  for (uint32_t i = block_size; i-- > 0;) {
    order[--bucket[rank[scratch[i]]]] = scratch[i];
  }
}

// Ranks each rotation by its rank and by that of the one `span` later. Returns the highest.
static uint32_t refine_ranks(uint32_t span) {
  uint32_t highest = 0;
  scratch[order[0]] = 0;
  for (uint32_t i = 1; i < block_size; ++i) {
    const uint32_t here = order[i];
    const uint32_t before = order[i - 1];
    highest += rank[here] != rank[before] ||
               rank[(here + span) % block_size] != rank[(before + span) % block_size];
    scratch[here] = highest;
  }
  memcpy(rank, scratch, sizeof rank);
  return highest;
}

// Burrows and Wheeler's transform. Returns the row of the text itself.
static uint32_t sort_rotations(void) {
  for (uint32_t i = 0; i < block_size; ++i) {
    rank[i] = text[i];
    scratch[i] = i;
  }
  sort_by_rank();
  uint32_t highest = 0;
  for (uint32_t span = 1; span < block_size && highest < block_size - 1; span *= 2) {
    for (uint32_t i = 0; i < block_size; ++i) {
      scratch[i] = (order[i] - span) % block_size;
    }
    sort_by_rank();
    highest = refine_ranks(span);
  }
  for (uint32_t i = 0; i < block_size; ++i) {
    transformed[i] = text[(order[i] - 1) % block_size];
  }
  return rank[0];
}

static void restore_rotations(uint32_t row) {
  for (uint32_t i = 0; i < block_size; ++i) {
    rank[i] = transformed[i];
    scratch[i] = i;
  }
  sort_by_rank();
  for (uint32_t i = 0; i < block_size; ++i) {
    row = order[row];
    restored[i] = transformed[row];
  }
}

typedef struct {
  uint8_t* next;
  uint64_t bits;
  int count;
} BitStream;

static void write_bits(BitStream* stream, uint32_t value, int count) {
  stream->bits = stream->bits << count | value;
  for (stream->count += count; stream->count >= byte_bits;) {
    stream->count -= byte_bits;
    *stream->next++ = (uint8_t)(stream->bits >> stream->count);
  }
}

static uint32_t read_bits(BitStream* stream, int count) {
  for (; stream->count < count; stream->count += byte_bits) {
    stream->bits = stream->bits << byte_bits | *stream->next++;
  }
  stream->count -= count;
  return (uint32_t)(stream->bits >> stream->count) & ((1U << count) - 1);
}

static void list_alphabet(uint8_t* recent) {
  for (int i = 0; i < alphabet_size; ++i) {
    recent[i] = (uint8_t)i;
  }
}

// Writes each byte's place among the recent ones in Elias's gamma code. Returns the size.
static size_t pack(void) {
  uint8_t recent[alphabet_size];
  list_alphabet(recent);
  BitStream stream = {.next = packed};
  for (uint32_t i = 0; i < block_size; ++i) {
    uint32_t place = 0;
    uint8_t moved = transformed[i];
    do {
      const uint8_t displaced = recent[place];
      recent[place++] = moved;
      moved = displaced;
    } while (moved != transformed[i]);
    const int width = 32 - __builtin_clz(place);
    write_bits(&stream, place, 2 * width - 1);
  }
  write_bits(&stream, 0, byte_bits - 1);
  return stream.next - packed;
}

static void unpack(void) {
  uint8_t recent[alphabet_size];
  list_alphabet(recent);
  BitStream stream = {.next = packed};
  for (uint32_t i = 0; i < block_size; ++i) {
    int zeros = 0;
    while (read_bits(&stream, 1) == 0) {
      ++zeros;
    }
    uint32_t place = (1U << zeros | read_bits(&stream, zeros)) - 1;
    transformed[i] = recent[place];
    memmove(recent + 1, recent, place);
    recent[0] = transformed[i];
  }
}

static uint32_t rotate_left(uint32_t word, int count) {
  return word << count | word >> (32 - count);
}

static inline void quarter_round(uint32_t* state, int a, int b, int c, int d) {
  static const int rotations[] = {16, 12, 8, 7};
  for (int half = 0; half < 2; ++half) {
    state[a] += state[b];
    state[d] = rotate_left(state[d] ^ state[a], rotations[2 * half]);
    state[c] += state[d];
    state[b] = rotate_left(state[b] ^ state[c], rotations[2 * half + 1]);
  }
}

// A sponge around ChaCha's permutation, which takes one word at a time.
static uint32_t hash(const uint8_t* bytes, size_t size) {
  enum { double_rounds = 10 };
  uint32_t state[16] = {(uint32_t)size};
  for (size_t i = 0; i + sizeof(uint32_t) <= size; i += sizeof(uint32_t)) {
    uint32_t word;
    memcpy(&word, bytes + i, sizeof word);
    state[0] ^= word;
    for (int round = 0; round < double_rounds; ++round) {
      quarter_round(state, 0, 4, 8, 12);
      quarter_round(state, 1, 5, 9, 13);
      quarter_round(state, 2, 6, 10, 14);
      quarter_round(state, 3, 7, 11, 15);
      quarter_round(state, 0, 5, 10, 15);
      quarter_round(state, 1, 6, 11, 12);
      quarter_round(state, 2, 7, 8, 13);
      quarter_round(state, 3, 4, 9, 14);
    }
  }
  return state[0];
}

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  write_prose(text, block_size);
  uint32_t random = 1;
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    text[next_random(&random) % block_size] = '.';
    const uint32_t row = sort_rotations();
    checksum = fold(checksum, hash(packed, pack()));
    unpack();
    restore_rotations(row);
    if (memcmp(text, restored, block_size) != 0) {
      fprintf(stderr, "the text came back changed\n");
      return 1;
    }
  }
  printf("%08x\n", checksum);
}
