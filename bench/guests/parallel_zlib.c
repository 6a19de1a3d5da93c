// A parallel compressor: four threads take blocks of a text in turn, and the main thread collects
// the results in order.
#include <pthread.h>
#include <zlib.h>

#include "prose.h"

enum { thread_count = 4, block_size = 128 << 10, distinct_blocks = 16 };

struct block {
  Bytef* packed;
  uLongf size;
};

static Bytef text[distinct_blocks * block_size];
static struct block* blocks;
static int block_count;
static _Atomic int next_block;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t packed = PTHREAD_COND_INITIALIZER;

static void* pack_blocks(void* unused) {
  for (int index; (index = next_block++) < block_count;) {
    struct block block = {malloc(compressBound(block_size)), compressBound(block_size)};
    const Bytef* source = text + index % distinct_blocks * block_size;
    if (compress(block.packed, &block.size, source, block_size) != Z_OK) {
      abort();
    }
    pthread_mutex_lock(&guard);
    blocks[index] = block;
    pthread_cond_signal(&packed);
    pthread_mutex_unlock(&guard);
  }
  return NULL;
}

int main(int argc, char** argv) {
  block_count = number_argument(argc, argv, 1);
  blocks = calloc(block_count, sizeof *blocks);
  write_prose(text, sizeof text);
  pthread_t threads[thread_count];
  for (int index = 0; index < thread_count; index++) {
    pthread_create(&threads[index], NULL, pack_blocks, NULL);
  }

  uLong checksum = 0;
  for (int index = 0; index < block_count; index++) {
    pthread_mutex_lock(&guard);
    while (blocks[index].packed == NULL) {
      pthread_cond_wait(&packed, &guard);
    }
    pthread_mutex_unlock(&guard);
    checksum = crc32(checksum, blocks[index].packed, blocks[index].size);
    free(blocks[index].packed);
  }
  for (int index = 0; index < thread_count; index++) {
    pthread_join(threads[index], NULL);
  }
  printf("%lx\n", checksum);
}
