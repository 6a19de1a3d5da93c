// Creates, writes and deletes as many small files in /tmp as its argument says.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const int count = atoi(argv[argc - 1]);
  static const char contents[100] = "a small file";
  char folder[] = "/tmp/small-files-XXXXXX";
  char path[64];
  long written = 0;
  int removed = 0;
  if (mkdtemp(folder) == NULL) {
    return 1;
  }
  for (int index = 0; index < count; ++index) {
    snprintf(path, sizeof path, "%s/%d", folder, index);
    const int file = creat(path, 0600);
    written += write(file, contents, sizeof contents);
    close(file);
  }
  for (int index = 0; index < count; ++index) {
    snprintf(path, sizeof path, "%s/%d", folder, index);
    removed += unlink(path) == 0;
  }
  printf("%ld bytes in %d files\n", written, removed);
  return rmdir(folder);
}
