#include "posix/tree/node.h"

#include <fcntl.h>

#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// About what a node, its name and their places in the folder take.
constexpr uint64_t node_bytes = 640;
// No volume of the host has this number.
constexpr dev_t memory_device = 0x7FFF'0000;
constexpr blksize_t block_size = 4096;

timespec now() {
  timespec time{};
  ::clock_gettime(CLOCK_REALTIME, &time);
  return time;
}

void set_time(timespec& time, const timespec& wanted) {
  if (wanted.tv_nsec != UTIME_OMIT) {
    time = wanted.tv_nsec == UTIME_NOW ? now() : wanted;
  }
}

bool is_valid(const timespec& time) {
  constexpr long nanoseconds_per_second = 1'000'000'000;
  return time.tv_nsec == UTIME_OMIT || time.tv_nsec == UTIME_NOW ||
         (time.tv_nsec >= 0 && time.tv_nsec < nanoseconds_per_second);
}

}  // namespace

Node::Node(std::shared_ptr<Volume> volume, mode_t mode) : charge_(std::move(volume), node_bytes) {
  status_.st_dev = memory_device;
  status_.st_ino = charge_.volume()->take_inode();
  status_.st_mode = mode;
  status_.st_blksize = block_size;
  status_.st_atim = status_.st_mtim = status_.st_ctim = now();
}

Descriptor Node::open(int /*flags*/) {
  fail(ENXIO);
}

void Node::check_access(int mode) const {
  constexpr unsigned bits_per_class = 3;
  const mode_t granted = status_.st_mode | (status_.st_mode >> bits_per_class) |
                         (status_.st_mode >> (2 * bits_per_class));
  require((mode & ~granted) == 0, EACCES);
}

void Node::set_mode(mode_t mode) {
  status_.st_mode = (status_.st_mode & S_IFMT) | (mode & ALLPERMS);
  status_.st_ctim = now();
}

void Node::set_times(const FileTimes& times) {
  require(is_valid(times.front()) && is_valid(times.back()), EINVAL);
  set_time(status_.st_atim, times.front());
  set_time(status_.st_mtim, times.back());
  status_.st_ctim = now();
}

void Node::note_change() {
  status_.st_mtim = status_.st_ctim = now();
}

SymbolicLink::SymbolicLink(std::shared_ptr<Volume> volume, std::string target)
    : Node(std::move(volume), S_IFLNK | ACCESSPERMS), target_(std::move(target)) {
  charge().add(target_.size());
}

Descriptor SymbolicLink::open(int /*flags*/) {
  fail(ELOOP);
}

struct stat SymbolicLink::status() const {
  struct stat status = Node::status();
  status.st_size = std::ssize(target_);
  status.st_blocks = 1;
  return status;
}

OpenNode::OpenNode(std::shared_ptr<Node> node, int flags)
    : File(Access::read_write), node_(std::move(node)), flags_(flags & status_flags) {}

int64_t OpenNode::seek(int64_t offset, int whence) {
  int64_t base = 0;
  if (whence != SEEK_SET) {
    base = whence == SEEK_CUR ? position_ : status().st_size;
  }
  int64_t position = 0;
  require(!__builtin_add_overflow(base, offset, &position) && position >= 0, EINVAL);
  position_ = position;
  return position_;
}

void OpenNode::set_flags(int flags) {
  flags_ = (flags_ & ~changeable_flags) | (flags & changeable_flags);
}

}  // namespace backstop::posix
