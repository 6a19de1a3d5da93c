// Sparse clearing and copying, in each kind of page that a memory can have.
#include "runtime/store/pages.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace backstop::rt {
namespace {

constexpr size_t range_size = 2 * smallest_sparse_range;

// A private mapping of `file`, or else of nothing.
class Mapping {
 public:
  explicit Mapping(int file = -1)
      : start_(mmap(nullptr, range_size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0)) {}
  ~Mapping() { munmap(start_, range_size); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::span<uint8_t> bytes() const { return {static_cast<uint8_t*>(start_), range_size}; }

  bool has_only_zeros() const {
    return std::memcmp(start_, std::vector<uint8_t>(range_size).data(), range_size) == 0;
  }

  size_t resident_bytes() const {
    const auto page = static_cast<size_t>(getpagesize());
    std::vector<unsigned char> is_resident(range_size / page);
    EXPECT_EQ(mincore(start_, range_size, is_resident.data()), 0);
    return std::ranges::count(is_resident, 1) * page;
  }

 private:
  void* start_;
};

// A file that is only on the disk stands in for a snapshot's image that is in swap.
TEST(SparsePages, AnImageThatIsNotResidentIsCleared) {
  const test::TempDir folder;
  const int image = open(folder.write("image", std::string(range_size, 'x')).c_str(), O_RDWR);
  ASSERT_EQ(fsync(image), 0);
  ASSERT_EQ(posix_fadvise(image, 0, 0, POSIX_FADV_DONTNEED), 0);
  const Mapping memory{image};
  close(image);

  clear_sparsely(memory.bytes());
  EXPECT_TRUE(memory.has_only_zeros());
}

TEST(SparsePages, UntouchedPagesStaySo) {
  const Mapping memory;
  clear_sparsely(memory.bytes());
  // Its ends need not be those of huge pages, and such pieces are read.
  EXPECT_LT(memory.resident_bytes(), range_size / 2);
  EXPECT_TRUE(memory.has_only_zeros());
}

}  // namespace
}  // namespace backstop::rt
