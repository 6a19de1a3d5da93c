// A guest that exports each WASI function under its own name, so that tests can make any call with
// any arguments, on every tier and with both pointer widths.
#pragma once

#include <backstop/backstop.h>
#include <backstop/wasi.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tests/support/files.h"

namespace backstop::test {

// These repeat the specification, and not the headers under test.
namespace error {
enum : int {
  none = 0,
  again = 6,
  badf = 8,
  exist = 20,
  fault = 21,
  inval = 28,
  isdir = 31,
  loop = 32,
  mfile = 33,
  nametoolong = 37,
  noent = 44,
  nosys = 52,
  notdir = 54,
  notempty = 55,
  notsock = 57,
  perm = 63,
  pipe = 64,
  rofs = 69,
  spipe = 70,
  notcapable = 76,
};
}

inline constexpr uint64_t follow = 1;
inline constexpr uint64_t create = 1;
inline constexpr uint64_t directory_only = 2;
inline constexpr uint64_t exclusive = 4;
inline constexpr uint64_t truncating = 8;
inline constexpr uint64_t appending = 1;
inline constexpr uint64_t nonblocking = 4;
inline constexpr uint64_t may_read = 1U << 1U;
inline constexpr uint64_t may_write = 1U << 6U;
inline constexpr uint64_t all_rights = (1U << 28U) - 1;
inline constexpr uint64_t reading_rights = all_rights & ~(may_write | 1U << 8U | 1U << 22U);
inline constexpr uint64_t first_grant = 3;

struct Configuration {
  Tier tier;
  uint64_t pointer_size;
};

std::vector<Configuration> configurations();
std::string configuration_name(const testing::TestParamInfo<Configuration>& info);

class GuestTest : public testing::TestWithParam<Configuration> {
 protected:
  static constexpr uint64_t memory_size = 64 * page_size;

  /// A string stands for its address and its length.
  struct Argument {
    Argument(std::integral auto number) : value(static_cast<uint64_t>(number)) {}
    Argument(const char* text) : value(text) {}
    Argument(std::string text) : value(std::move(text)) {}

    std::variant<uint64_t, std::string> value;
  };

  void start(WasiOptions options);
  /// Starts with the folder "box" of `folder` granted as /box.
  void start_in_box(bool read_only = false);

  /// Returns the errno.
  int call(std::string_view function, const std::vector<Argument>& arguments);

  uint64_t allocate(uint64_t size);
  uint64_t put(std::string_view bytes);
  /// An array of iovec with copies of these pieces.
  uint64_t put_buffers(const std::vector<std::string>& pieces);
  [[nodiscard]] std::string text_at(uint64_t address, uint64_t size) const;
  [[nodiscard]] uint64_t word_at(uint64_t address) const;
  template <typename T>
  [[nodiscard]] T at(uint64_t address) const {
    return memory->read<T>(address);
  }

  /// Returns the errno, and leaves the descriptor at `result`.
  int try_open(const std::string& path, uint64_t oflags = 0, uint64_t rights = reading_rights,
               uint64_t base = first_grant);
  /// These expect success.
  uint32_t open(const std::string& path, uint64_t oflags = 0, uint64_t rights = reading_rights);
  std::string read(uint32_t fd, uint64_t size = 100);
  void write(uint32_t fd, const std::string& text);

  TempDir folder;
  Engine engine{{.tier = GetParam().tier}};
  Store store{engine};
  std::optional<Wasi> wasi;
  std::optional<Instance> instance;
  std::optional<Memory> memory;
  const uint64_t pointer_size = GetParam().pointer_size;
  /// Room for a call's results.
  const uint64_t result = 64;

 private:
  uint64_t next_free_ = 1024;
};

}  // namespace backstop::test
