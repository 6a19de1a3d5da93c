#include "api/module_file.h"

#include <backstop/error.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/module/limits.h"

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

// For a large file, the faults on small pages take longer than the read does.
std::vector<uint8_t> allocate_buffer(size_t size) {
  constexpr size_t huge_page = size_t{2} << 20U;
  std::vector<uint8_t> buffer;
  buffer.reserve(size);
  void* start = buffer.data();
  if (size_t space = size; std::align(huge_page, huge_page, start, space) != nullptr) {
    madvise(start, space - space % huge_page, MADV_HUGEPAGE);
  }
  buffer.resize(size);
  return buffer;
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
  size_t size = 0;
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
