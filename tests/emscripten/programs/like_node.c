// Answers that programs have learnt to expect from Emscripten's own file system.

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  struct winsize size;
  assert(ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row == 24 && size.ws_col == 80);

  char target[16] = {0};
  assert(readlink("/proc/self/fd/2", target, sizeof target) > 0);
  assert(strcmp(target, "/dev/tty1") == 0);

  assert(mkdir("/tmp/gone", 0700) == 0);
  assert(rename("/", "/tmp/root") == -1 && errno == EINVAL);
  assert(rename("/tmp/gone", "/") == -1 && errno == ENOTEMPTY);

  const int folder = open("/tmp/gone", O_RDONLY);
  assert(rmdir("/tmp/gone") == 0);
  assert(openat(folder, ".", O_RDONLY) == -1 && errno == ENOENT);
  puts("ok");
}
