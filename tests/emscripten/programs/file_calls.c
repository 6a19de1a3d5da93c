// Uses the file calls of POSIX in the working directory, and prints results that are the same in a
// native build.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))
#define FAILS(call, error) \
  printf("%s fails with %s: %d\n", #call, #error, (call) == -1 && errno == (error))

static void show_file(const char* path) {
  char text[64] = {0};
  const int fd = open(path, O_RDONLY);
  const int size = read(fd, text, sizeof text - 1);
  printf("%s holds %d bytes: %s\n", path, size, text);
  close(fd);
}

static void contents(void) {
  struct stat status;
  char text[8] = {0};
  const int fd = open("file", O_RDWR | O_CREAT | O_EXCL, 0600);
  SHOW(write(fd, "hello, world", 12));
  SHOW(pwrite(fd, "J", 1, 0));
  SHOW(pread(fd, text, 5, 7));
  puts(text);
  SHOW(lseek(fd, -2, SEEK_END));
  SHOW(ftruncate(fd, 5));
  SHOW(fsync(fd) | fdatasync(fd));
  SHOW(fstat(fd, &status));
  SHOW(status.st_size);
  SHOW(status.st_mode);
  SHOW(status.st_nlink);
  SHOW(fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND));
  SHOW(fcntl(fd, F_SETFL, O_APPEND));
  SHOW(fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND));
  lseek(fd, 0, SEEK_SET);
  SHOW(write(fd, "!", 1));
  SHOW(isatty(fd));

  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1, .l_len = 2};
  SHOW(fcntl(fd, F_SETLKW, &lock));
  SHOW(fcntl(fd, F_GETLK, &lock));
  SHOW(lock.l_type == F_UNLCK);
  close(fd);
  show_file("file");
  FAILS(close(fd), EBADF);
  FAILS(open("file", O_WRONLY | O_CREAT | O_EXCL, 0600), EEXIST);
  FAILS(open("file", O_RDONLY | O_DIRECTORY), ENOTDIR);
  FAILS(open("file/", O_RDONLY), ENOTDIR);
  FAILS(open("", O_RDONLY), ENOENT);
  FAILS(write(open("file", O_RDONLY), "x", 1), EBADF);
}

static void metadata(void) {
  struct stat status;
  struct statvfs volume;
  const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 5000000000, .tv_nsec = 7}};
  SHOW(chmod("file", 0640));
  SHOW(truncate("file", 4));
  SHOW(utimensat(AT_FDCWD, "file", times, 0));
  SHOW(stat("file", &status));
  SHOW(status.st_mode);
  SHOW(status.st_mtim.tv_sec);
  SHOW(status.st_mtim.tv_nsec);
  SHOW(access("file", R_OK | W_OK));
  FAILS(access("file", X_OK), EACCES);
  SHOW(statvfs(".", &volume));
  SHOW(volume.f_namemax);

  const int fd = open("file", O_RDWR);
  SHOW(fchmod(fd, 0600) | posix_fallocate(fd, 0, 10) | futimens(fd, times) | fstat(fd, &status));
  SHOW(status.st_mode);
  SHOW(status.st_size);
  SHOW(status.st_mtim.tv_sec);
  SHOW(ftruncate(fd, 4));
  close(fd);
}

static void names(void) {
  char text[4096] = {0};
  struct stat status;
  SHOW(mkdir("a", 0700) | mkdir("a/b/", 0700) | symlink("a/b", "link"));
  SHOW(readlink("link", text, sizeof text));
  SHOW(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
  FAILS(open("link", O_RDONLY | O_NOFOLLOW), ELOOP);
  SHOW(rename("file", "link/../moved"));
  show_file("a/moved");

  const int directory = open("a", O_RDONLY | O_DIRECTORY);
  SHOW(fstatat(directory, "b/../moved", &status, 0));
  SHOW(chdir("a/b"));
  puts(strrchr(getcwd(text, sizeof text), '/'));
  SHOW(getcwd(text, 2) == NULL && errno == ERANGE);
  show_file("../moved");
  FAILS(chdir("../moved"), ENOTDIR);
  SHOW(fchdir(directory) | chdir(".."));
  FAILS(rmdir("a"), ENOTEMPTY);
  FAILS(rmdir("a/b/."), EINVAL);
  SHOW(unlinkat(directory, "b", AT_REMOVEDIR) | unlink("a/moved") | unlink("link") | rmdir("a"));
}

static void listing(void) {
  enum { files = 500 };
  char name[32];
  mkdir("many", 0700);
  for (int index = 0; index < files; ++index) {
    snprintf(name, sizeof name, "many/%d", index);
    close(creat(name, 0600));
  }
  DIR* directory = opendir("many");
  int count = 0;
  while (readdir(directory) != NULL) {
    ++count;
  }
  SHOW(count);

  rewinddir(directory);
  readdir(directory);
  const long second = telldir(directory);
  strcpy(name, readdir(directory)->d_name);
  seekdir(directory, second);
  SHOW(strcmp(name, readdir(directory)->d_name));

  rewinddir(directory);
  for (struct dirent* entry; (entry = readdir(directory)) != NULL;) {
    if (entry->d_type == DT_REG) {
      unlinkat(dirfd(directory), entry->d_name, 0);
    }
  }
  closedir(directory);
  SHOW(rmdir("many"));
}

static void mappings(void) {
  const int fd = open("mapped", O_RDWR | O_CREAT | O_APPEND, 0600);
  SHOW(write(fd, "abcdef", 6));
  char* shared = mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  char* private = mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  close(fd);
  puts(shared);
  private[0] = 'P';
  shared[1] = 'S';
  SHOW(msync(shared, 100, MS_SYNC));
  show_file("mapped");
  shared[2] = 'T';
  SHOW(munmap(shared, 100) | munmap(private, 100));
  show_file("mapped");
  FAILS((long)mmap(NULL, 6, PROT_WRITE, MAP_SHARED, open("mapped", O_RDONLY), 0), EACCES);
}

static void pipes(void) {
  int ends[2];
  int waiting = 0;
  char text[8] = {0};
  SHOW(pipe(ends));
  struct pollfd requests[2] = {{ends[0], POLLIN, 0}, {999, POLLIN, 0}};
  SHOW(poll(requests, 1, 5));
  SHOW(dup2(ends[1], 50));
  SHOW(fcntl(50, F_DUPFD, 50));
  SHOW(write(51, "ping", 4));
  SHOW(poll(requests, 2, -1));
  SHOW(requests[0].revents == POLLIN && requests[1].revents == POLLNVAL);
  SHOW(ioctl(ends[0], FIONREAD, &waiting) == 0 && waiting == 4);

  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(ends[0], &readable);
  SHOW(select(ends[0] + 1, &readable, NULL, NULL, NULL));
  SHOW(read(ends[0], text, sizeof text));
  SHOW(select(ends[0] + 1, &readable, NULL, NULL, &(struct timeval){0, 1000}));
  SHOW(FD_ISSET(ends[0], &readable));
  SHOW(fcntl(ends[0], F_SETFL, O_NONBLOCK));
  FAILS(read(ends[0], text, 1), EAGAIN);
  FAILS(lseek(ends[0], 0, SEEK_SET), ESPIPE);
}

static void devices(void) {
  struct stat status;
  char bytes[16] = {1};
  const int null = open("/dev/null", O_RDWR | O_CREAT | O_TRUNC, 0666);
  SHOW(write(null, "gone", 4));
  SHOW(read(null, bytes, 1));
  SHOW(isatty(null));
  SHOW(stat("/dev/null", &status) == 0 && S_ISCHR(status.st_mode));
  SHOW(read(open("/dev/zero", O_RDONLY), bytes, 1) + bytes[0]);
  SHOW(read(open("/dev/urandom", O_RDONLY), bytes, sizeof bytes));
  fflush(stdout);
  SHOW(write(open("/dev/stdout", O_WRONLY), "by name\n", 8));

  FILE* scratch = tmpfile();
  SHOW(fputs("scratch", scratch) >= 0 && fseek(scratch, 1, SEEK_SET) == 0 && fgetc(scratch) == 'c');
}

int main(void) {
  contents();
  metadata();
  names();
  listing();
  mappings();
  pipes();
  devices();
  return 0;
}
