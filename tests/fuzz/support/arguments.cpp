#include "tests/fuzz/support/arguments.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "tests/fuzz/support/sandbox.h"

namespace backstop::fuzz {
namespace {

constexpr size_t few = 8;
constexpr uint64_t reading_rights = posix::right::all & ~posix::right::writing;

constexpr auto notable_numbers = std::to_array<int64_t>({-1,
                                                         AT_FDCWD,
                                                         AT_SYMLINK_NOFOLLOW,
                                                         AT_REMOVEDIR,
                                                         AT_EMPTY_PATH,
                                                         O_RDWR | O_CREAT,
                                                         O_WRONLY | O_TRUNC,
                                                         O_RDWR | O_APPEND,
                                                         O_NONBLOCK,
                                                         F_DUPFD_CLOEXEC,
                                                         FIONREAD,
                                                         TCGETS,
                                                         TIOCGWINSZ,
                                                         TCSETS,
                                                         S_IRWXU,
                                                         PATH_MAX,
                                                         page_size,
                                                         INT32_MAX,
                                                         INT32_MIN,
                                                         INT64_MAX,
                                                         INT64_MIN,
                                                         posix::right::all,
                                                         reading_rights});

constexpr auto names = std::to_array<std::string_view>(
    {"file", "folder", "new", "other", "..", ".", "", "link", "loop", "fifo", "outside", "secret",
     "writable", "read-only", "tmp", "home/web_user", "dev/null", "dev/stdout", "dev/urandom"});

}  // namespace

std::string_view Choices::bytes(size_t count) {
  const std::span<const uint8_t> taken = rest_.first(std::min(count, rest_.size()));
  rest_ = rest_.subspan(taken.size());
  return {reinterpret_cast<const char*>(taken.data()), taken.size()};
}

uint8_t Choices::byte() {
  return empty() ? 0 : bytes(1).front();
}

uint64_t Choices::bits() {
  uint64_t value = 0;
  bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

uint64_t Arguments::next(wasi::Passing passing, bool takes_lengths) {
  const std::optional<uint64_t> length = std::exchange(length_, std::nullopt);
  if (passing != wasi::Passing::word) {
    return number();
  }
  return takes_lengths && length && choices_.byte() != UINT8_MAX ? *length : word();
}

uint64_t Arguments::number() {
  enum Kind : uint8_t { zero, small, descriptor, notable, any_byte, near_the_end, any, kinds };
  constexpr uint64_t first_grant = 3;
  switch (choices_.below(kinds)) {
    case zero:
      return 0;
    case small:
      return choices_.below(few);
    case descriptor:
      return first_grant + choices_.below(4);
    case notable:
      return choices_.among(notable_numbers);
    case any_byte:
      return choices_.byte();
    case near_the_end:
      return memory_.bytes().size() - choices_.byte();
    default:
      return choices_.bits();
  }
}

uint64_t Arguments::word() {
  enum Kind : uint8_t { a_path, some_buffers, a_record, any_bytes, a_number, kinds };
  switch (choices_.below(kinds)) {
    case a_path: {
      const std::string text = path();
      return put(text + '\0', text.size());
    }
    case some_buffers: {
      const size_t count = 1 + choices_.below(3);
      return put(buffers(count), count);
    }
    case a_record:
      return put(record(), 1);
    case any_bytes: {
      const std::string text{choices_.bytes(choices_.byte())};
      return put(text + '\0', text.size());
    }
    default:
      return number();
  }
}

std::string Arguments::path() {
  const std::array<std::string, few> beginnings = {"",
                                                   "",
                                                   "",
                                                   "",
                                                   "/",
                                                   "../",
                                                   Sandbox::instance().folder().path(""),
                                                   std::string(NAME_MAX - 3, 'n')};
  std::string text = choices_.among(beginnings);
  text += choices_.among(names);
  // Short paths are the likeliest to exist.
  while (choices_.below(3) == 2) {
    text.append("/").append(choices_.among(names));
  }
  return text;
}

std::string Arguments::buffers(size_t count) {
  std::string bytes;
  for (size_t index = 0; index < count; ++index) {
    append(bytes, next_free_ + PATH_MAX, static_cast<size_t>(width_));
    append(bytes, number(), static_cast<size_t>(width_));
  }
  return bytes;
}

std::string Arguments::record() {
  enum Field : uint8_t { bits32, bits16, bits64, pointer, kinds };
  std::string bytes;
  for (size_t count = choices_.below(2 * few); count > 0; --count) {
    const size_t field = choices_.below(kinds);
    if (field == pointer) {
      append(bytes, word(), static_cast<size_t>(width_));
    } else {
      constexpr std::array sizes = {sizeof(uint32_t), sizeof(uint16_t), sizeof(uint64_t)};
      append(bytes, number(), sizes.at(field));
    }
  }
  constexpr size_t longest_structure = 64;
  bytes.resize(std::max(bytes.size(), longest_structure));
  return bytes;
}

void Arguments::append(std::string& bytes, uint64_t value, size_t size) {
  bytes.resize(wasi::align_up(bytes.size(), size));
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

uint64_t Arguments::put(const std::string& bytes, uint64_t length) {
  const uint64_t address = next_free_;
  const std::span<uint8_t> room = memory_.bytes(address, page_size - address);
  const size_t size = bytes.copy(reinterpret_cast<char*>(room.data()), room.size());
  next_free_ = wasi::align_up(address + size, sizeof(uint64_t));
  length_ = length;
  return address;
}

}  // namespace backstop::fuzz
