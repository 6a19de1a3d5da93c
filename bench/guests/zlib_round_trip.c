// zlib_round_trip ROUNDS: compresses a megabyte of text-like data at several levels, and expands
// it.

#include <string.h>

#include "prose.h"
#include "zlib.h"

enum { text_size = 1 << 20 };

static Bytef text[text_size];
static Bytef packed[2 * text_size];
static Bytef unpacked[text_size];

int main(int argc, char** argv) {
  static const int levels[] = {Z_BEST_SPEED, Z_DEFAULT_COMPRESSION, Z_BEST_COMPRESSION};
  const int rounds = number_argument(argc, argv, 1);
  write_prose(text, sizeof text);
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    uLongf packed_size = sizeof packed;
    uLongf unpacked_size = sizeof unpacked;
    if (compress2(packed, &packed_size, text, sizeof text, levels[round % 3]) != Z_OK ||
        uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK ||
        memcmp(text, unpacked, sizeof text) != 0) {
      fputs("the round trip failed\n", stderr);
      return 1;
    }
    checksum = fold(checksum, crc32(0, packed, packed_size));
  }
  printf("%08x\n", checksum);
}
