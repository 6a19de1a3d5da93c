// Text-like data for the compressors.
#pragma once

#include "workload.h"

static inline void write_prose(unsigned char* text, size_t size) {
  enum { word_count = 4096, longest_word = 10 };
  uint32_t random = 1;
  for (size_t end = 0; end + longest_word < size; text[end++] = ' ') {
    // Early words are more frequent, as in prose. A word's number seeds its letters.
    const uint32_t vocabulary = 1 + next_random(&random) % word_count;
    uint32_t word = 1 + next_random(&random) % vocabulary;
    for (uint32_t length = 2 + word % (longest_word - 2); length > 0; --length) {
      text[end++] = 'a' + next_random(&word) % 26;
    }
  }
}
