// Passes 64-bit integers through invoke_* and system calls, where older releases split them.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

constexpr int64_t large = 9'000'000'000;

[[gnu::noinline]] int64_t add(int64_t base, const std::string& text) {
  return base + std::stoll(text);
}

void exceptions() {
  std::exception_ptr kept;
  for (const char* text : {"-1", "4294967296", "none"}) {
    try {
      std::cout << add(large, text) << '\n';
    } catch (const std::logic_error&) {
      kept = std::current_exception();
    }
  }
  try {
    std::rethrow_exception(kept);
  } catch (const std::invalid_argument&) {
    std::cout << "kept and thrown again\n";
  }
}

void files() {
  std::FILE* const scratch = std::tmpfile();
  const int fd = fileno(scratch);
  struct stat status {};
  const timespec times[2] = {{1000, 0}, {2000, 7000000}};
  std::cout << pwrite(fd, "mapped", 6, 0) << ' ' << pwrite(fd, "far", 3, large) << '\n';
  std::cout << lseek(fd, -2, SEEK_END) << ' ' << ftruncate(fd, large + 1) << '\n';
  const auto* text = static_cast<const char*>(mmap(nullptr, 7, PROT_READ, MAP_PRIVATE, fd, 0));
  struct flock lock {};
  lock.l_type = F_WRLCK;
  std::cout << text << ' ' << fcntl(fd, F_SETLK, &lock) << ' ' << fstat(fd, &status) << '\n';
  std::cout << status.st_size << ' ' << S_ISREG(status.st_mode) << '\n';

  char name[] = "/tmp/wide-XXXXXX";
  close(mkstemp(name));
  std::cout << utimensat(AT_FDCWD, name, times, 0) << stat(name, &status) << unlink(name) << '\n';
  std::cout << status.st_mtim.tv_sec << ' ' << status.st_mtim.tv_nsec << '\n';
}

void calendar() {
  const std::time_t moment = 1'234'567'890;
  std::tm fields = *std::gmtime(&moment);
  std::cout << fields.tm_year << ' ' << timegm(&fields) << '\n';
}

}  // namespace

int main() {
  exceptions();
  files();
  calendar();
}
