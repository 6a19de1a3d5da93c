#include "api/module_file.h"

#include <backstop/error.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>
#include <system_error>

#include "api/text_format.h"
#include "runtime/module/limits.h"

namespace backstop::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view wasm_magic = "\0asm"sv;

struct ForeignFormat {
  std::string_view signature;
  std::string_view explanation;
};

constexpr std::string_view utf16 = "the file is UTF-16 text; save it as UTF-8";
constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"\x1f\x8b", "the file is compressed with gzip; unpack it with gunzip"},
    {"\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it with unzstd"},
    {"\3757zXZ", "the file is compressed with xz; unpack it with unxz"},
    {"PK\3\4", "the file is a zip archive; unpack it first"},
    {"\177ELF", "the file is native code (ELF), not WebAssembly"},
    {"!<arch>\n", "the file is a static library; link it into a program first"},
    {"BC\xc0\xde", "the file is LLVM bitcode; link it into a program first"},
    {"version https://git-lfs", "the file is a Git LFS pointer; fetch it with git lfs pull"},
    {"\xff\xfe", utf16},
    {"\xfe\xff", utf16},
});

[[noreturn]] void fail_with_errno() {
  throw InvalidModule{"cannot read the file: " + std::generic_category().message(errno)};
}

void check_size(uint64_t size) {
  if (size > rt::limits::module_bytes) {
    throw InvalidModule{
        fmt::format("the file is larger than the limit of {} bytes", rt::limits::module_bytes)};
  }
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
  std::vector<uint8_t> contents(status.st_size + 1);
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

ModuleFormat detect_format(std::span<const uint8_t> contents) {
  const std::string_view text = as_text(contents);
  if (text.empty()) {
    throw InvalidModule{"the file is empty"};
  }
  if (text.starts_with(wasm_magic) || wasm_magic.starts_with(text)) {
    return ModuleFormat::binary;
  }
  for (const ForeignFormat& format : foreign_formats) {
    if (text.starts_with(format.signature)) {
      throw InvalidModule{std::string{format.explanation}};
    }
  }
  if (!looks_like_text_format(text)) {
    throw InvalidModule{
        R"(not a WebAssembly module: a binary one begins with "\0asm", and text with "(module")"};
  }
  return ModuleFormat::text;
}

}  // namespace backstop::detail
