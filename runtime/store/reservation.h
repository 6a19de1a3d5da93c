// A range of address space, of which a growing prefix can be read and written.
//
// Pages begin as zero and take memory only once they are touched. A few dropped reservations are
// kept, emptied, for the next store: mapping gigabytes afresh costs more than instantiating. One
// that is *handed on* even keeps its pages, and goes only to a request for just those contents.
//
// Address space is plentiful until a process has thousands of stores, or runs under `ulimit -v`.
// Then each reservation gets a smaller share than it wants, so that there is always room for more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace backstop::rt {

class Reservation {
 public:
  // Sizes and offsets are multiples of this, which every system's page size divides.
  static constexpr uint64_t alignment = 65536;

  static constexpr uint64_t round_up(uint64_t bytes) {
    return (bytes + alignment - 1) & ~(alignment - 1);
  }

  // Whether there are so many that the system's limit on mappings comes into sight.
  static bool is_crowded();

  // The lower of `ulimit -v` and `ulimit -d`, in bytes.
  static uint64_t process_limit();

  // What a reservation may hold when it is handed on.
  enum class Contents : uint64_t { nothing, used_slots, first_named };

  // A name that no other contents have had.
  static Contents name_contents();
  // Gives back to the system those that were handed on with them.
  static void forget(Contents contents);

  struct Request {
    uint64_t least;
    uint64_t wanted;
    std::optional<uint64_t> ideal = std::nullopt;
    // The host has named `wanted`, so under `ulimit -v` it has planned for that much.
    bool is_chosen = false;
    // If it gets one with these, that is as far committed as it was handed on.
    Contents contents = Contents::nothing;
  };

  // Takes `ideal` bytes, if given, or else `wanted` or fewer: as its share and the system allow.
  // Throws ResourceError unless it gets `least`.
  explicit Reservation(const Request& request);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  std::byte* base() const { return base_; }
  uint64_t size() const { return size_; }
  uint64_t committed() const { return committed_; }
  bool contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_) < size_;
  }

  // Ends it, and leaves the first `bytes`, which are committed, as they are.
  void hand_on(Contents contents, uint64_t bytes) noexcept;

  // Makes at least the first `bytes` accessible. False if they do not fit or the system refuses.
  [[nodiscard]] bool commit(uint64_t bytes) noexcept;
  // Makes all of a new reservation accessible, without the system's promise of memory for it. Such
  // a range merges with its neighbours, and so does not count against the limit on mappings.
  [[nodiscard]] bool commit_all() noexcept;

  // Makes the first `bytes` of a committed range inaccessible again.
  [[nodiscard]] bool protect(uint64_t bytes) const noexcept;

  // Says whether the pages from `begin` to `end` should be huge ones.
  void advise_huge_pages(uint64_t begin, uint64_t end, bool are_wanted) const noexcept;

  // Zeroes a committed range, which need not be aligned, and gives its whole pages back.
  void discard(uint64_t offset, uint64_t bytes) const noexcept;
  // Gives the pages from `offset` on back. False if the system refuses.
  [[nodiscard]] bool shed_from(uint64_t offset) const noexcept;

 private:
  void reserve_share(uint64_t least, uint64_t wanted);

  std::byte* base_ = nullptr;
  uint64_t size_;
  uint64_t committed_ = 0;
};

}  // namespace backstop::rt
