#include "api/module_file.h"

#include <backstop/error.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <span>
#include <system_error>

#include "runtime/module/limits.h"
#include "runtime/module/parallel.h"

namespace backstop::detail {
namespace {

[[noreturn]] void fail_with_errno() {
  throw InvalidModule{"cannot read the file: " + std::generic_category().message(errno)};
}

void check_size(uint64_t size) {
  if (size > rt::limits::module_bytes) {
    throw InvalidModule{
        fmt::format("the file is larger than the limit of {} bytes", rt::limits::module_bytes)};
  }
}

// Most of the time for a large file goes to the system, which clears its pages and then copies into
// them. That is quickest with huge pages, and on all cores.
constexpr size_t huge_page = size_t{2} << 20U;
constexpr size_t piece_size = 2 * huge_page;

std::vector<uint8_t> allocate_buffer(size_t size) {
  std::vector<uint8_t> buffer;
  buffer.reserve(size);
  void* start = buffer.data();
  if (size_t space = size; std::align(huge_page, huge_page, start, space) != nullptr) {
    madvise(start, space - space % huge_page, MADV_HUGEPAGE);
    rt::on_all_cores(space / piece_size, [&](size_t piece) {
      madvise(static_cast<uint8_t*>(start) + piece * piece_size, piece_size, MADV_POPULATE_WRITE);
    });
  }
  buffer.resize(size);
  return buffer;
}

// Reads the whole pieces with which the file begins, and returns their size; or 0 if it cannot.
size_t read_pieces(std::FILE* file, std::span<uint8_t> contents) {
  const size_t count = (contents.size() - 1) / piece_size;
  std::atomic<bool> is_whole = count != 0;
  rt::on_all_cores(count, [&](size_t piece) {
    const auto start = static_cast<off_t>(piece * piece_size);
    if (pread(fileno(file), &contents[start], piece_size, start) != ssize_t{piece_size}) {
      is_whole = false;
    }
  });
  const size_t size = count * piece_size;
  return is_whole && fseeko(file, static_cast<off_t>(size), SEEK_SET) == 0 ? size : 0;
}

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

}  // namespace

std::vector<uint8_t> read_module_file(const std::string& path) {
  const std::unique_ptr<std::FILE, CloseFile> file{std::fopen(path.c_str(), "rbe")};
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) {
    fail_with_errno();
  }
  if (S_ISDIR(status.st_mode)) {
    throw InvalidModule{"this is a directory, not a module"};
  }
  check_size(status.st_size);

  // One byte more than the size finds the end in one read. A pipe has no size, and grows instead.
  std::vector<uint8_t> contents = allocate_buffer(status.st_size + 1);
  size_t size = read_pieces(file.get(), contents);
  while ((size += std::fread(&contents[size], 1, contents.size() - size, file.get())) ==
         contents.size()) {
    check_size(size);
    contents.resize(std::min<size_t>(2 * size, rt::limits::module_bytes + 1));
  }
  if (std::ferror(file.get()) != 0) {
    fail_with_errno();
  }
  contents.resize(size);
  return contents;
}

}  // namespace backstop::detail
