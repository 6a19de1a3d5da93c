// Carries out the file operations that its arguments name, and prints a line for each. It stops at
// the first that fails, with status 1.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static int cat(const char* path) {
  char line[256] = {0};
  FILE* file = fopen(path, "r");
  if (file == NULL) {
    return -1;
  }
  fgets(line, sizeof line, file);
  puts(line);
  return fclose(file);
}

static int put(const char* path) {
  FILE* file = fopen(path, "w");
  return file == NULL || fputs("written", file) < 0 ? -1 : fclose(file);
}

static int list(const char* path) {
  struct dirent** entries = NULL;
  const int count = scandir(path, &entries, NULL, alphasort);
  for (int index = 0; index < count; ++index) {
    if (entries[index]->d_name[0] != '.') {
      puts(entries[index]->d_name);
    }
  }
  return count;
}

// Makes a tree that is deeper than any path can name, and closes it to everyone.
static int bury(const char* path) {
  char inner[256];
  snprintf(inner, sizeof inner, "%s.new/inner", path);
  char outer[256];
  snprintf(outer, sizeof outer, "%s.new", path);
  int status = mkdir(path, 0700);
  for (int depth = 0; depth < 3000 && status == 0; ++depth) {
    status = mkdir(outer, 0700) | rename(path, inner) | rename(outer, path);
  }
  return status | chmod(path, 0);
}

static int hoard(const char* path) {
  while (fopen(path, "w") != NULL) {
  }
  return errno == EMFILE ? 0 : -1;
}

// Writes 8 MiB, to a file or else to a pipe that is never read.
static int fill(const char* path) {
  static const char block[1024];
  int ends[2] = {-1, -1};
  if (strcmp(path, "pipe") == 0) {
    pipe(ends);
  } else {
    ends[1] = creat(path, 0600);
  }
  for (int count = 0; count < 8192; ++count) {
    if (write(ends[1], block, sizeof block) < 0) {
      return -1;
    }
  }
  return close(ends[1]);
}

// Makes a mapping that it never removes, and perhaps changes the first byte through it.
static int map(const char* path, char first) {
  char* bytes = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
  if (bytes == MAP_FAILED) {
    return -1;
  }
  bytes[0] = first == 0 ? bytes[0] : first;
  return 0;
}

static int perform(const char* name, char* operand) {
  struct stat status;
  char text[4096];
  const char* second = strchr(operand, ',') == NULL ? "" : strchr(operand, ',') + 1;
  operand[strcspn(operand, ",")] = '\0';
#define OPERATION(word, call)    \
  if (strcmp(name, word) == 0) { \
    return call;                 \
  }
  OPERATION("cat", cat(operand))
  OPERATION("put", put(operand))
  OPERATION("list", list(operand))
  OPERATION("bury", bury(operand))
  OPERATION("hoard", hoard(operand))
  OPERATION("fill", fill(operand))
  OPERATION("map", map(operand, 'M'))
  OPERATION("view", map(operand, 0))
  OPERATION("wait", poll(NULL, 0, 1))
  OPERATION("mkfifo", mkfifo(operand, 0600))
  OPERATION("realpath", realpath(operand, text) == NULL ? -1 : puts(text))
  OPERATION("stat", stat(operand, &status))
  OPERATION("cd", chdir(operand) != 0 ? -1 : puts(getcwd(text, sizeof text)))
  OPERATION("mkdir", mkdir(operand, 0700))
  OPERATION("rmdir", rmdir(operand))
  OPERATION("unlink", unlink(operand))
  OPERATION("chmod", chmod(operand, 06700))
  OPERATION("touch", utime(operand, NULL))
  OPERATION("truncate", truncate(operand, 0))
  OPERATION("rename", rename(operand, second))
  OPERATION("symlink", symlink(operand, second))
  OPERATION("getenv", puts(getenv(operand) == NULL ? "unset" : getenv(operand)))
  OPERATION("socket", socket(AF_INET, SOCK_STREAM, 0))
  OPERATION("system", system(operand))
  abort();
}

int main(int argc, char** argv) {
  for (int index = 1; index + 1 < argc; index += 2) {
    if (perform(argv[index], argv[index + 1]) < 0) {
      printf("%s failed: %s\n", argv[index], strerror(errno));
      return 1;
    }
  }
  return 0;
}
